from collections import Counter

import pytest
from django.core.management import CommandError

from moderation.exchange import sample
from moderation.labels.models import Annotation, GoldSet
from moderation.learning.versions import live_version
from moderation.posts.models import Post
from moderation.review.decisions import undo
from moderation.review.models import Decision, QueueItem
from tests.moderation.helpers import add_post, choose, command, quiet, retrain
from tests.support import SAMPLE, sample_rows


def test_it_covers_five_dialects():
    assert set(Counter(row["dialect"] for row in sample_rows()).values()) == {120}


def test_it_fills_the_queue_and_says_what_it_is(signed_in, admin, version):
    assert QueueItem.objects.count() > 150
    page = signed_in(admin).get(f"/posts/{Post.objects.first().pk}/").text
    assert all(s in page for s in ("knows only the sample", "Model-written", "Model-labelled"))


def test_it_stays_out_of_a_home_that_has_posts():
    add_post("نص")
    sample.set_up(watch=quiet)
    assert Post.objects.count() == 1


def test_a_first_start_that_was_cut_short_resumes():
    sample.load(watch=quiet)
    sample.set_up(watch=quiet)
    assert Post.objects.count() == 600 and live_version()


def test_it_drops_out_once_real_labels_suffice(signed_in, admin, version):
    add_post("منشور حقيقي", split="train", labels={"offensive": "no"})
    retrain()
    assert "still leans on the sample" in signed_in(admin).get("/").text
    command("import_posts", SAMPLE, "--source", "feed")
    retrain()
    assert list(live_version().data["sources"]) == ["feed"]
    assert "sample-banner" not in signed_in(admin).get("/").text


def test_one_click_removes_it_for_good_and_nothing_else(signed_in, admin, moderator, version):
    undo(decision=choose(Post.objects.first(), moderator, "hate"), user=moderator)
    own = add_post("نص")
    choose(own, moderator, "offensive")
    client = signed_in(admin)
    client.post("/sources/remove-sample/")
    sample.set_up(watch=quiet)
    assert list(Post.objects.all()) == [own]
    assert [model.objects.count() for model in (Decision, Annotation, GoldSet)] == [1, 1, 0]
    assert "knows only the sample" in client.get("/model/").text


def test_real_posts_cannot_be_put_where_that_click_would_take_them(version):
    with pytest.raises(CommandError, match="built-in sample"):
        command("import_posts", SAMPLE, "--source", "sample")
