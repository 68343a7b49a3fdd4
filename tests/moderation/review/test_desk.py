import pytest
from django.utils import timezone

from moderation.jobs.models import Job
from moderation.posts.models import Lease, Post, Source
from moderation.review import scoring
from moderation.review.models import Decision, QueueItem
from tests.moderation.helpers import add_post, choose, retrain, work

INSULT = "اسكت يا حمار يا غبي"

pytestmark = pytest.mark.usefixtures("version")


def answer(client, desk, choice):
    form = {"shown": desk.context["shown"], "state": "waiting", "choice": choice}
    return client.post(f"/review/{desk.context['post'].pk}/decide/", form, follow=True)


def score():
    scoring.catch_up()
    work()


@pytest.fixture
def only_post():
    QueueItem.objects.all().delete()
    post = add_post(INSULT)
    score()
    return post


def test_the_queue_holds_the_flagged_posts_likeliest_first(signed_in, moderator):
    flagged = Post.objects.filter(prediction__flagged=True)
    assert set(Post.objects.filter(queue_item__state="waiting")) == set(flagged)
    first = signed_in(moderator).get("/review/").context["post"]
    assert first == flagged.order_by("-prediction__top_score", "pk").first()


def test_two_people_get_different_posts_and_keep_them(signed_in, moderator, colleague):
    clients = [signed_in(moderator), signed_in(colleague)]
    first, second, *again = [client.get("/review/").context["post"] for client in clients * 2]
    assert first != second and again == [first, second]


def test_held_is_not_done_and_a_lease_expires(signed_in, moderator, colleague, only_post):
    signed_in(colleague).get("/review/")
    assert "Colleagues hold the rest" in signed_in(moderator).get("/review/").text
    Lease.objects.update(expires_at=timezone.now())
    assert signed_in(moderator).get("/review/").context["post"] == only_post


def test_a_skipped_post_can_come_back(signed_in, moderator, only_post):
    client = signed_in(moderator)
    assert "You skipped what is left" in answer(client, client.get("/review/"), "skip").text
    assert client.post("/review/unskip/", follow=True).context["post"] == only_post


def test_a_resent_form_counts_once(signed_in, moderator, only_post):
    client = signed_in(moderator)
    desk = client.get("/review/")
    pages = [answer(client, desk, "offensive").text for _ in range(2)]
    assert "The queue is clear" in pages[1] and "in the meantime" not in pages[1]
    assert Decision.objects.count() == 1


def test_a_decision_records_what_was_shown_despite_a_retrain(signed_in, moderator, version):
    client = signed_in(moderator)
    desk = client.get("/review/")
    retrain("--seed", "1")
    answer(client, desk, "keep")
    decision = Decision.objects.get()
    assert (decision.version, decision.scores) == (version, desk.context["post"].prediction.scores)


def test_a_rescore_does_not_reopen_a_decided_post(moderator, only_post):
    choose(only_post, moderator, "keep")
    retrain()
    assert QueueItem.objects.get(post=only_post).state == "kept"


def test_an_edit_replaces_its_post_in_the_queue(only_post):
    edited = add_post(f"{INSULT} جدا", id=only_post.external_id)
    score()
    assert [item.post for item in QueueItem.objects.all()] == [edited]


def test_a_missed_post_can_be_removed_from_its_page(signed_in, moderator):
    client, post = signed_in(moderator), Post.objects.filter(prediction__flagged=False).first()
    answer(client, client.get(f"/review/{post.pk}/"), "offensive")
    assert post.decisions.get().picked == "browsed"


@pytest.mark.parametrize("form", [{"use": "own"}, {"use": "auxiliary", "reviewed": "on"}])
def test_a_source_can_be_taken_out_of_the_queue(signed_in, admin, form):
    signed_in(admin).post(f"/sources/{Source.objects.get().pk}/", form)
    work()
    assert not QueueItem.objects.exists()


def test_catching_up_starts_no_job_when_all_is_scored():
    scoring.catch_up()
    assert not Job.objects.active().exists()


def test_an_escalated_post_cannot_be_escalated_again(signed_in, moderator, only_post):
    client, button = signed_in(moderator), 'value="escalate"'
    desk = client.get("/review/")
    assert button in desk.text
    answer(client, desk, "escalate")
    for path in ("/review/escalated/", f"/review/{only_post.pk}/"):
        page = client.get(path)
        assert page.context["post"] == only_post and button not in page.text
