import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from classifiers.evaluation import share
from moderation.common.errors import Refused
from moderation.review import appeals, remarks, rules
from moderation.review.decisions import undo
from moderation.review.models import Appeal, Tally
from moderation.review.policy import Line
from tests.moderation.helpers import choose, command, flagged, labels_of, set_policy, state_of


def appeal_against(post, by):
    return appeals.file(post_id=post.pk, text="لم أقصد", by=by)[0]


def test_an_appeal_is_decided_by_someone_else_once(moderator, colleague):
    decision = choose(post := flagged("نص"), moderator, "hate")
    appeal = appeal_against(post, moderator)
    assert appeal_against(post, colleague) == appeal
    with pytest.raises(Refused, match="someone else"):
        appeals.rule(appeal=appeal, user=moderator, choice="keep")
    with pytest.raises(Refused, match="an appeal"):
        undo(decision=decision, user=moderator)
    for _ in range(2):
        appeals.rule(appeal=appeal, user=colleague, choice="keep")
    assert (Appeal.objects.get().state, post.decisions.count()) == ("overturned", 2)
    assert (state_of(post), labels_of(post)) == (("kept", "publish"), {})
    with pytest.raises(Refused, match="has been decided"):
        appeal_against(post, moderator)


def test_a_removal_can_be_upheld_under_another_rule(moderator, colleague):
    choose(post := flagged("نص"), moderator, "hate")
    appeal = appeals.rule(
        appeal=appeal_against(post, moderator), user=colleague, choice="offensive"
    )
    assert (appeal.state, labels_of(post)) == ("upheld", {"offensive": "yes"})


def test_a_statement_gives_the_rule_the_automation_and_the_way_to_appeal(signed_in, moderator):
    set_policy(lines=[Line("offensive", remove_at=0.95)], appeal_texts={"en": "Write to us."})
    automatic, by_hand, client = flagged("أول", 0.99), flagged("ثان", 0.1), signed_in(moderator)
    remarks.report(post_id=by_hand.pk, reporter="reader-7")
    choose(by_hand, moderator, "hate")
    one, other = (client.get(f"/posts/{p.pk}/").context["statement"] for p in (automatic, by_hand))
    assert all(
        part in one["en"] for part in ("“Offensive”", "classifier", "automatically", "to us")
    )
    assert "reader's report" in other["en"] and "A person read it" in other["en"]
    assert "خطاب كراهية" in other["ar"] and "Your post" not in other["ar"]
    assert not any(name in other["en"] for name in ("reader-7", "moderator"))


@pytest.fixture
def day_of_work(moderator, colleague):
    """Three flagged posts and four others, all sampled."""
    set_policy(audit_share=1)
    cases = [(0.9, "hate"), (0.8, "offensive"), (0.7, "wrong")]
    cases += [(0.1, "offensive"), (0.1, "spam"), (0.1, "keep"), (0.1, "wrong")]
    posts = [flagged(f"نص {n}", score) for n, (score, _choice) in enumerate(cases)]
    undo(decision=choose(posts[0], moderator, "keep"), user=moderator)
    for post, (_score, choice) in zip(posts, cases, strict=True):
        choose(post, moderator, choice)
    appeals.rule(appeal=appeal_against(posts[4], moderator), user=colleague, choice="keep")
    flagged("ينتظر", 0.2)


def test_the_dashboard(signed_in, lead, day_of_work):
    Tally.objects.create(day=timezone.localdate() - timedelta(days=10), scored=9000, flagged=90)
    found = signed_in(lead).get("/dashboard/").context
    audit = found["audit"]
    assert (audit.precision, audit.missed, audit.pending) == (share(2, 3), share(1, 4), 1)
    assert (found["overruled"].value, found["undone"], found["overturned"]) == (1 / 3, 1, 1)
    assert (found["backlog"]["count"], found["drift"]["now"].value) == (1, 3 / 8)
    assert found["drift"]["moved"] and len(found["plots"]) == 5


def test_wilsons_interval_matches_the_textbook():
    assert [round(each, 4) for each in share(81, 263)[1:]] == [0.2553, 0.3662]
    assert [round(each, 4) for each in share(0, 20)[1:]] == [0, 0.1611]


def test_the_transparency_report_as_page_csv_and_command(signed_in, admin, day_of_work):
    rules.save(rule=None, names={"en": "=1+1"}, texts={}, task=None)
    client, today = signed_in(admin), timezone.localdate()
    response = client.get("/transparency/", {"first": today, "last": today, "csv": ""})
    text = b"".join(response.streaming_content).decode()
    assert (
        text == command("transparency", today) and text.startswith("\ufeff") and ",'=1+1," in text
    )
    found = {row["key"]: row["value"] for row in csv.DictReader(io.StringIO(text))}
    wanted = {
        "scored": 8,
        "removed": 4,
        "rule:offensive": 2,
        "noticed:model": 2,
        "noticed:staff": 2,
    }
    wanted |= {
        "decided:automatic": 0,
        "appeals": 1,
        "overturned": 1,
        "undone": 1,
        "precision": 66.7,
    }
    assert {key: found[key] for key in wanted} == {key: str(n) for key, n in wanted.items()}
    earlier = client.get("/transparency/", {"first": "2020-01-01", "last": "2020-12-31"})
    assert 'data-measure="removed">0' in earlier.text
    assert "no later than" in client.get("/transparency/", {"first": "2999-01-01"}).text


def test_a_posts_history_and_the_log_name_who_did_what(signed_in, admin, moderator, day_of_work):
    client = signed_in(admin)
    client.post(f"/people/{moderator.pk}/", {"roles": ["lead"], "is_active": "on"})
    [entry] = client.get("/log/", {"who": admin.pk}).context["page"]
    assert (str(entry), entry.detail["roles"]) == ("Changed a person", ["moderator", "lead"])
    assert len(client.get("/log/", {"of": "decisions"}).context["page"]) == 10
    history = client.get(f"/posts/{Appeal.objects.get().decision.post_id}/").context["history"]
    assert [kind for kind, _event in history] == ["decision", "appeal", "decision"]
