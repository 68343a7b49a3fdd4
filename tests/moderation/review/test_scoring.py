"""With a real model."""

import pytest

from moderation.jobs.models import Job
from moderation.learning.models import Prediction
from moderation.learning.versions import request_rescoring
from moderation.posts.models import Post, Source
from moderation.review import scoring
from moderation.review.models import QueueItem
from moderation.review.policy import Line
from tests import tiny
from tests.moderation.helpers import (
    add_post,
    caller,
    choose,
    command,
    retrain,
    set_policy,
    state_of,
    work,
)

INSULT = "اسكت يا حمار يا غبي"

pytestmark = pytest.mark.usefixtures("version")


def scored(text, **fields):
    post = add_post(text, **fields)
    scoring.catch_up()
    work()
    return Post.objects.get(pk=post.pk)


def test_the_queue_holds_the_flagged_posts_and_the_sample_and_nothing_is_left_to_score():
    queued = set(Post.objects.filter(queue_item__state="waiting"))
    sampled = set(Post.objects.filter(queue_item__picked="audit"))
    assert queued == set(Post.objects.filter(prediction__flagged=True)) | sampled
    assert 0 < len(sampled) < 20
    scoring.catch_up()
    assert not Job.objects.active().exists()


def test_a_rescore_does_not_reopen_a_decided_post(moderator):
    choose(post := scored(INSULT), moderator, "keep")
    retrain()
    assert state_of(post) == ("kept", "publish")


def test_an_edit_replaces_its_post_in_the_queue():
    post = scored(INSULT)
    edited = scored(f"{INSULT} جدا", id=post.external_id)
    assert (state_of(post)[0], state_of(edited)[0]) == (None, "waiting")


def test_a_source_may_have_its_own_threshold():
    calm = scored("صباح الخير يا أصدقاء", source="strict")
    set_policy(lines=[Line("offensive", calm.source_id, review_at=0.0001)])
    posts = [scored("مساء الخير يا أصدقاء", source=name) for name in ("strict", "other")]
    assert [state_of(post)[0] for post in posts] == ["waiting", None]
    assert [post.prediction.flagged for post in posts] == [True, False]


@pytest.mark.parametrize("form", [{"use": "own"}, {"use": "auxiliary", "reviewed": "on"}])
def test_a_source_can_be_taken_out_of_the_queue(signed_in, admin, form):
    signed_in(admin).post(f"/sources/{Source.objects.get().pk}/", form)
    work()
    assert not QueueItem.objects.exists()


def test_in_a_backlog_the_policy_may_let_clearly_harmless_posts_skip_the_ensemble(monkeypatch):
    small = [f"--set={k}={v}" for k, v in tiny.changes("ensemble", None).items()]
    command("train", "--recipe=ensemble", "--promote", "--set=drop_members=no", *small)

    def rescored(backlog, **terms):
        monkeypatch.setattr(scoring, "BACKLOG", backlog)
        set_policy(**terms)
        request_rescoring()
        work()
        return Prediction.objects.in_bulk()

    for usual in (rescored(601, hurry=True), rescored(1)):
        assert all("bilstm" in each.votes for each in usual.values())
    hurried = rescored(1, hurry=True)
    skipped = {pk for pk, each in hurried.items() if list(each.votes) == ["fast"]}
    assert 0 < len(skipped) < 600 and not any(hurried[pk].flagged for pk in skipped)
    assert all(hurried[pk].flags == usual[pk].flags for pk in hurried.keys() - skipped)
    assert any(each.spans.get("offensive") for each in hurried.values())
    call = caller("site", "submit")
    Source.objects.update(name="site", kind="feed")
    for pk, recipe in ((min(skipped), "fast"), (min(hurried.keys() - skipped), "ensemble")):
        known = Post.objects.values("external_id", "text").get(pk=pk)
        model = call("post", "posts", {"source": "site", **known})[1]["model"]
        assert model["final"] and model["recipe"] == recipe
