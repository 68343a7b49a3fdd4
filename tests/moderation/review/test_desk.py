from datetime import timedelta

import pytest
from django.utils import timezone

from moderation.posts.models import Lease
from moderation.review import queue, remarks, routing
from moderation.review.models import Decision, Note, QueueItem
from moderation.review.policy import Terms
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

CAMPAIGN = "قاطعوا هذه الصحيفة الكاذبة فكل من يكتب فيها خائن مأجور لا ضمير له"


@pytest.fixture(autouse=True)
def no_sample(database_and_home):
    set_policy()


@pytest.fixture
def desk(signed_in, moderator):
    return signed_in(moderator)


def answer(client, page, choice, holding=None, **more):
    form = {"shown": page.context["turns"][0]["shown"], "choice": choice, **more}
    headers = {} if holding is None else {"X-Holding": ",".join(str(p.pk) for p in holding)}
    return client.post("/review/", form, headers=headers, follow=True)


def in_order():
    return [item.post for item in QueueItem.objects.order_by("-priority")]


def test_the_order_counts_severity_score_reports_and_age():
    mild, rude, reported = flagged("أول", 0.6), flagged("ثان", 0.95), flagged("ثالث", 0.6)
    hateful = give_scores(add_post("رابع"), offensive=0.8, hate=0.7)
    remarks.report(post_id=reported.pk)
    assert in_order() == [hateful, reported, rude, mild]
    QueueItem.objects.filter(pk=mild.pk).update(created_at=timezone.now() - timedelta(days=1))
    routing.route(post_ids=[mild.pk], terms=Terms())
    assert in_order()[0] == mild


def test_a_long_queue_is_counted_only_so_far(desk, monkeypatch):
    monkeypatch.setattr(queue, "_COUNT_LIMIT", 2)
    for text in ("يا غبي", "يا حمار", "يا تافه"):
        flagged(text)
    assert 'id="waiting">2+<' in desk.get("/review/").text


def test_filters_by_task_source_and_score(desk):
    mild, other = flagged("أول", 0.6), flagged("ثان", 0.9, source="other")
    hateful = give_scores(add_post("ثالث"), offensive=0.8, hate=0.7)
    asked = [{"task": "hate"}, {"source": other.source_id}, {"most": 70}, {"least": 85}]
    assert [on_desk(desk.get("/review/", q)) for q in asked] == [
        [hateful],
        [other],
        [mild],
        [other],
    ]
    assert "No posts match" in desk.get("/review/", {"least": "x"}).text


def test_two_people_get_different_hands_and_keep_them(desk, signed_in, colleague):
    posts = [flagged(f"نص {n}", 0.9 - n / 100) for n in range(5)]
    clients = [desk, signed_in(colleague)]
    assert [on_desk(client.get("/review/")) for client in clients * 2] == [
        posts[:2],
        posts[2:4],
    ] * 2


def test_held_is_not_done_and_a_lease_expires(desk, signed_in, colleague):
    post = flagged("نص")
    signed_in(colleague).get("/review/")
    assert "Colleagues hold the rest" in desk.get("/review/").text
    Lease.objects.update(expires_at=timezone.now())
    assert on_desk(desk.get("/review/")) == [post]


def test_a_reply_tops_up_the_hand_and_names_what_was_lost(desk, signed_in, colleague):
    posts = [flagged(f"نص {n}", 0.9 - n / 100) for n in range(6)]
    reply = answer(desk, desk.get("/review/"), "keep", holding=[posts[1]])
    assert on_desk(reply) == [posts[2]] and "<html" not in reply.text
    Lease.objects.update(expires_at=timezone.now())
    signed_in(colleague).get("/review/")
    reply = answer(desk, reply, "keep", holding=[posts[1]])
    assert (reply.context["lost"], on_desk(reply)) == ([posts[1].pk], posts[3:5])


def test_a_skipped_post_can_come_back(desk):
    post = flagged("نص")
    assert "You skipped what is left" in answer(desk, desk.get("/review/"), "skip").text
    assert on_desk(desk.post("/review/", {"choice": "unskip"}, follow=True)) == [post]


def test_a_resent_form_counts_once(desk):
    flagged("نص")
    page = desk.get("/review/")
    again = [answer(desk, page, "offensive", note="ملاحظة").text for _ in range(2)][1]
    assert "The queue is clear" in again and "in the meantime" not in again
    assert Decision.objects.count() == Note.objects.count() == 1


def test_undo_brings_the_post_back_first(desk):
    posts = [flagged(f"نص {n}", 0.6 + n / 100) for n in range(3)]
    last = answer(desk, desk.get("/review/"), "spam").context["last"]
    flagged("أعلى", 0.99)
    page = desk.post(f"/decisions/{last.pk}/undo/", {"next": "/review/"}, follow=True)
    assert on_desk(page)[0] == posts[2]


def test_a_decision_records_the_scores_that_were_shown(desk):
    post = flagged("نص", 0.9)
    page = desk.get("/review/")
    give_scores(post, offensive=0.6)
    answer(desk, page, "keep")
    assert Decision.objects.get().scores == {"offensive": 0.9}


def test_a_campaign_is_one_decision_one_label_and_one_undo(desk, signed_in, colleague):
    copies = [flagged(text) for text in (CAMPAIGN, CAMPAIGN + " ", f"{CAMPAIGN} أبدا", CAMPAIGN)]
    apart = [flagged("قاطعوا هذه الصحيفة", 0.6), flagged(CAMPAIGN, 0.55, source="other")]
    page = desk.get("/review/")
    assert "One decision for 4" in page.text and f"{CAMPAIGN} أبدا" in page.text
    assert on_desk(signed_in(colleague).get("/review/")) == apart[1:]
    late = flagged(f"{CAMPAIGN} إطلاقا")
    last = answer(desk, page, "offensive").context["last"]
    assert [state_of(post)[0] for post in [*copies, late]] == ["removed"] * 4 + ["waiting"]
    assert sum(bool(labels_of(post)) for post in copies) == 1
    desk.post(f"/decisions/{last.pk}/undo/")
    assert {(*state_of(post), *labels_of(post)) for post in copies} == {("waiting", "publish")}


def test_posts_with_no_words_are_not_a_group():
    for link in ("https://a.example", "https://b.example"):
        give_scores(add_post(link), offensive=0.1, cannot_judge=True)
    assert len(set(QueueItem.objects.values_list("group"))) == 2


def test_a_post_comes_with_its_surroundings(desk, colleague):
    earlier = flagged("أنت حمار كبير", author="سامي", thread="7")
    choose(earlier, colleague, "offensive")
    choose(flagged("رأيت حمار الحقل", author="سامي", source="other"), colleague, "wrong")
    post = add_post("يا حمار كبير", author="سامي", thread="7", article="أسعار الخبز")
    give_scores(post, offensive=0.9, spans=[(3, 7, 2.0)])
    reply = add_post("لا تشتم", thread="7")
    remarks.note(post_id=post.pk, user=colleague, text="راقبه")
    page = desk.get("/review/")
    around = page.context["turns"][0]["around"]
    assert (around.before, around.after) == ([earlier], [reply])
    assert (around.author.removed, around.author.kept) == (1, 0)
    assert (around.similar.removed, around.similar.kept, around.similar.posts[0]) == (1, 1, earlier)
    assert "راقبه" in page.text and "أسعار الخبز" in page.text and "<mark>حمار</mark>" in page.text


def test_a_missed_post_can_be_removed_from_its_page(desk):
    post = give_scores(add_post("نص"), offensive=0.1)
    shown = desk.get(f"/review/{post.pk}/").context["turn"]["shown"]
    desk.post(f"/review/{post.pk}/", {"shown": shown, "choice": "offensive"})
    assert (post.decisions.get().picked, state_of(post)) == ("browsed", ("removed", "remove"))


def test_an_escalated_post_waits_for_a_lead(desk, signed_in, lead):
    post, button = flagged("نص"), 'value="escalate"'
    page = desk.get("/review/")
    assert button in page.text
    answer(desk, page, "escalate")
    assert desk.get(f"/review/{post.pk}/").status_code == 302
    page = signed_in(lead).get("/review/escalated/")
    assert on_desk(page) == [post] and button not in page.text


def test_comfort_is_each_persons_own(desk, signed_in, colleague):
    desk.post("/comfort/", {"theme": "dark", "text_size": "large", "masks": "on"})
    assert 'class="dark large masks"' in desk.get("/review/").text
    assert 'class=" "' in signed_in(colleague).get("/review/").text
