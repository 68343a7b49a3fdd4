import pytest

from moderation.accounts.models import AuditEntry
from moderation.common.errors import Refused
from moderation.learning import thresholds
from moderation.review import policy, remarks
from moderation.review.decisions import undo
from moderation.review.forms import PolicyForms
from moderation.review.models import Decision, QueueItem, Rule
from moderation.review.policy import Line, Terms, WordList
from tests.moderation.helpers import (
    add_post,
    choose,
    flagged,
    give_scores,
    labels_of,
    on_desk,
    set_policy,
    state_of,
)

REMOVES = [Line("offensive", remove_at=0.95)]


def test_by_default_nothing_is_removed_or_held():
    assert state_of(give_scores(add_post("نص"), offensive=1, hate=1)) == ("waiting", "publish")


def test_only_a_first_score_removes_and_that_is_no_label():
    set_policy(lines=REMOVES)
    sure, later = flagged("أول", 0.96), give_scores(flagged("ثان", 0.9), offensive=0.99)
    assert (state_of(sure), state_of(later)) == (("removed", "remove"), ("waiting", "publish"))
    assert (sure.decisions.get().user, sure.decisions.get().reason) == (None, "offensive")
    assert labels_of(sure) == {}
    assert state_of(give_scores(sure, offensive=0.1)) == ("removed", "remove")


def test_a_sources_line_replaces_the_general_removal():
    set_policy(lines=[*REMOVES, Line("offensive", add_post("نص", source="mild").source_id)])
    assert state_of(flagged("أول", 0.99, source="mild"))[0] == "waiting"


def test_a_moderator_can_reverse_an_automatic_removal_and_undo_that(moderator):
    set_policy(lines=REMOVES)
    decision = choose(post := flagged("نص", 0.99), moderator, "wrong")
    assert state_of(post) == ("kept", "publish")
    undo(decision=decision, user=moderator)
    assert state_of(post) == ("removed", "remove")


def test_a_post_is_held_until_it_is_decided_or_cleared(moderator):
    set_policy(hold=True)
    held, cleared, seen = flagged("أول"), flagged("ثان"), flagged("ثالث", 0.1)
    assert state_of(held) == ("waiting", "hold")
    decision = choose(held, moderator, "keep")
    assert state_of(held) == ("kept", "publish")
    undo(decision=decision, user=moderator)
    assert state_of(held) == ("waiting", "hold")
    assert state_of(give_scores(cleared, offensive=0.1)) == (None, "publish")
    assert state_of(give_scores(seen, offensive=0.9)) == ("waiting", "publish")


def test_reports_queue_a_post_but_never_hold_it_and_a_reader_counts_once():
    set_policy(hold=True, reports=2)
    post = flagged("نص", 0.1)
    for _ in range(2):
        remarks.report(post_id=post.pk, reporter="a")
    assert state_of(post) == (None, "publish")
    remarks.report(post_id=post.pk, reporter="b")
    assert state_of(post) == ("waiting", "publish")


def test_an_edit_does_not_shake_off_a_removal(moderator):
    set_policy()
    choose(flagged("يا غبي", id="1"), moderator, "offensive")
    assert state_of(flagged("يا غ.ب.ي", 0.1, id="1")) == ("waiting", "hold")


@pytest.mark.parametrize(("review", "state"), [(True, "waiting"), (False, None)])
def test_where_unjudged_posts_go(review, state):
    set_policy(review_unjudged=review, lines=REMOVES)
    assert state_of(give_scores(add_post("ya 7mar"), offensive=0.99, cannot_judge=True))[0] == state


def test_a_task_can_be_left_unreviewed_and_a_class_reviewed():
    set_policy(severity={"vulgar": 0}, lines=[Line("topic:sect", review_at=0.7)])
    assert state_of(give_scores(add_post("أول"), vulgar=0.9))[0] is None
    classes = {"topic": {"sect": 0.8, "none": 0.2}}
    assert state_of(give_scores(add_post("ثان"), vulgar=0.1, classes=classes))[0] == "waiting"


def test_a_likely_threat_comes_first_and_raises_a_banner(signed_in, moderator, annotator):
    give_scores(add_post("أول"), offensive=1, hate=1)
    threat, client = give_scores(add_post("ثان"), violent=0.85), signed_in(moderator)
    assert "Likely threats waiting: 1" in client.get("/status/").text
    assert "Likely threats" not in signed_in(annotator).get("/status/").text
    assert on_desk(client.get("/review/"))[0] == threat


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("هذا خائن", True),
        ("وللخائنِ عقاب", True),
        ("فبالخـــائن", True),
        ("ياخائن", True),
        ("وعميل الأعداء هنا", True),
        ("عميل البنك", False),
        ("الخزائن مملوءة", False),
    ],
)
def test_word_lists_understand_prefixes_and_phrases(text, found):
    set_policy(word_lists=[WordList("watch", ["خائن", "عميل الاعداء"])])
    assert (state_of(flagged(text, 0.1))[0] == "waiting") == found


def test_a_word_list_can_remove_but_not_under_a_retired_rule():
    set_policy(word_lists=[WordList("ads", ["اشترك"], "spam")])
    assert flagged("اشترك الآن", 0.1).decisions.get().reason == "spam"
    Rule.objects.filter(key="spam").update(is_retired=True)
    assert state_of(flagged("اشترك اليوم", 0.1)) == ("waiting", "publish")


def test_the_sample_takes_unflagged_and_removed_posts_unmarked(signed_in, moderator):
    set_policy(audit_share=1, lines=REMOVES)
    calm, removed = flagged("أول", 0.1), flagged("ثان", 0.99)
    assert (state_of(calm), state_of(removed)) == (("waiting", "publish"), ("waiting", "remove"))
    page = signed_in(moderator).get("/review/")
    assert set(on_desk(page)) == {calm, removed}
    assert not any(word in page.text.lower() for word in ("audit", "sample", "automatic"))
    assert state_of(give_scores(calm, offensive=0.2))[0] == "waiting"


def test_the_sample_is_about_the_share_asked_for():
    set_policy(audit_share=0.25)
    for number in range(120):
        flagged(f"نص {number}", 0.1)
    assert 15 < QueueItem.objects.count() < 45


def page_form(**changes):
    forms = PolicyForms(None)
    parts = [forms.general, *dict(forms.tasks).values()]
    for formset in (forms.lines, forms.word_lists):
        parts += [formset.management_form, *formset]
    values = {field.html_name: field.value() for part in parts for field in part}
    return {name: v for name, v in values.items() if v is not None and v is not False} | changes


def test_a_preview_counts_the_change_and_saves_nothing(signed_in, admin, moderator):
    set_policy()
    posts = [flagged(f"نص {n}", score) for n, score in enumerate((0.4, 0.6, 0.96, 0.97))]
    choose(posts[3], moderator, "keep")
    form = page_form(**{"task-offensive-review_at": "30", "task-offensive-remove_at": "95"})
    preview = signed_in(admin).post("/policy/", form).context["preview"]
    rows = {name: counts for name, *counts in preview.rows}
    assert (preview.changed, rows["Published without review"]) == (3, [1, 0])
    assert rows["Removed automatically"] == [0, 2]
    assert rows["Removed automatically, though a moderator kept them"] == [0, 1]
    assert not (policy.current().lines or thresholds.operating())


def test_the_page_saves_and_audits_a_policy_and_shows_it_again_unchanged(signed_in, admin):
    source = flagged("نص").source
    changes = {
        "task-hate-review_at": "35.5",
        "task-hate-remove_at": "99",
        "line-0-signal": "offensive",
        "line-0-source": source.pk,
        "line-0-review_at": "70",
        "list-0-name": "watch",
        "list-0-words": "خائن، عميل\r\nخائن",
    }
    client = signed_in(admin)
    assert client.post("/policy/", page_form(save="", **changes)).status_code == 302
    assert policy.current() == Terms(
        lines=[Line("hate", remove_at=0.99), Line("offensive", source.pk, 0.7)],
        word_lists=[WordList("watch", ["خائن", "عميل"])],
    )
    assert thresholds.operating() == {"hate": 0.355}
    assert client.post("/policy/", page_form(save="")).status_code == 302
    logged = AuditEntry.objects.filter(user=admin).values_list("action", flat=True)
    assert sorted(logged) == ["Changed the policy", "Set a threshold"]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        (Terms(lines=[Line("vulgar", remove_at=0.9)]), "needs a rule"),
        (Terms(lines=[Line("hate", remove_at=0.009)]), "at least 50"),
        (Terms(lines=REMOVES * 2), "Two lines"),
        (Terms(word_lists=[WordList("x", ["..."])]), "holds no word"),
    ],
)
def test_a_policy_that_cannot_work_is_refused(terms, cause):
    with pytest.raises(Refused, match=cause):
        policy.save(terms=terms, review_at={})


def test_an_admins_rule_gets_a_key_and_its_decisions_keep_their_wording(
    signed_in, admin, moderator
):
    client, form = signed_in(admin), {"names_en": "Keep", "names_ar": "تشهير", "shortcut": "R"}
    assert "has that key already" in client.post("/rules/", form).text
    client.post("/rules/", form | {"shortcut": "D"})
    post = flagged("نص")
    assert 'value="keep_2" data-key="KeyD"' in signed_in(moderator).get("/review/").text
    choose(post, moderator, "keep_2")
    client.post("/rules/keep_2/", form | {"names_en": "Libel", "is_retired": "on"})
    assert str(Decision.objects.get()) == "Removed · Keep"
    with pytest.raises(Refused, match="no longer in use"):
        choose(flagged("آخر"), moderator, "keep_2")
