"""The gate, skipping, the schedule, pruning and rescoring."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from django.core.management import CommandError
from django.utils import timezone

from classifiers import models
from classifiers.recipes import RECIPES
from classifiers.text.normalize import fingerprints
from classifiers.vectors import homemade
from moderation.jobs.models import Job
from moderation.labels.models import Label
from moderation.labels.services import import_labels
from moderation.learning import retraining
from moderation.learning.models import ModelVersion, Prediction, RetrainPlan
from moderation.learning.versions import classifier_of, live_version
from moderation.posts.models import Post
from moderation.review.models import QueueItem
from tests import tiny
from tests.moderation.helpers import add_post, choose, command, retrain, work

PLAN = {"every": "", "weekday": 4, "hour": 3, "after_labels": "", "keep": 10}


def newest():
    return ModelVersion.objects.latest("pk")


def label_posts(count):
    for _ in range(count):
        number = "ب" + "تث" * Post.objects.count()
        add_post(f"منشور جديد {number}", split="train", labels={"offensive": "no"})


def test_the_gate_keeps_the_live_model_when_a_third_of_the_labels_flip(first, signed_in, admin):
    labels = list(Label.objects.filter(task="offensive", post__split="train").order_by("post"))
    flipped = Random(0).sample(labels, len(labels) // 3)
    other = {"yes": "no", "no": "yes"}
    import_labels(labels={x.post_id: {"offensive": other[x.value], "hate": "no"} for x in flipped})
    client = signed_in(admin)
    client.post("/model/retrain/")
    work()
    assert live_version() == first != newest()
    assert newest().gate["reason"] == "worse" and "offensive" in newest().gate["tasks"]
    assert set(Prediction.objects.values_list("version", flat=True)) == {first.pk}
    assert f"It did worse than version {first.pk} on: Offensive" in client.get("/model/").text

    page = client.post(f"/model/{newest().pk}/promote/", follow=True).text
    assert live_version() == newest() and f"Roll back to version {first.pk}" in page
    command("promote", first.pk)
    assert live_version() == first


def test_a_model_that_is_as_good_goes_live(first):
    label_posts(1)
    assert "at least about as well" in command("train", "--recipe=fast")
    match = live_version().gate["matches"]["offensive"]
    assert live_version() != first and match["n"] == Post.objects.filter(split="dev").count()


def test_the_gate_uses_no_post_that_tuned_either_model(first):
    command("train", "--recipe=lr")
    dev = set(Post.objects.filter(split="dev").values_list("fingerprint", flat=True))
    untouched = dev - set(classifier_of(newest()).tuned_on)
    assert 0 < newest().gate["matches"]["offensive"]["n"] == len(untouched) < len(dev)


def test_without_dev_posts_a_model_waits(first):
    Post.objects.filter(split="dev").delete()
    output = command("train", "--recipe=fast")
    assert "is not live" in output and "Too few development posts" in output
    assert live_version() == first
    assert "which is live" in command("train", "--recipe=fast", "--promote")


def test_a_model_that_lost_a_task_waits(first):
    Label.objects.filter(task="hate", post__split="train").delete()
    command("train", "--recipe=fast")
    assert (live_version(), newest().gate["reason"]) == (first, "lost_task")


def test_no_held_out_post_or_duplicate_reaches_any_weights(first, encoder, monkeypatch):
    for split in ("dev", "test"):
        for post in Post.objects.filter(split=split)[:10]:
            for use in ("own", "auxiliary"):
                copy = f"@someone {post.text.replace('ا', 'ـاَ')}."
                add_post(copy, source=use, use=use, split="train", labels={"offensive": "yes"})
    add_post("نمر سريع", split="test")
    add_post("ن.م.ر س.ر.ي.ع", split="train", labels={"offensive": "yes"})
    add_post("زرافة طويلة", source="probe", use="test_only", labels={"offensive": "no"})
    seen, build, vectors = [], models.build, homemade._train

    def watched(name, settings):
        model = build(name, settings)
        fit = model.fit
        model.fit = lambda data, **rest: (
            seen.extend([*data.texts, *data.shared.texts]) or fit(data, **rest)
        )
        return model

    monkeypatch.setattr(models, "build", watched)
    monkeypatch.setattr(
        homemade, "_train", lambda sizes, lines, p: seen.extend(lines) or vectors(sizes, lines, p)
    )
    small = (f"--set={key}={value}" for key, value in tiny.changes("ensemble", encoder).items())
    command("train", "--recipe=ensemble", *small)
    held_out = set(Post.objects.exclude(split="train").values_list("fingerprint", flat=True))
    assert (
        newest().data["left_out"] >= 40 and len(seen) > 6 * len(RECIPES["ensemble"].members) * 200
    )
    assert not held_out & {*fingerprints(seen), *classifier_of(newest()).trained_on}


def test_a_retrain_is_skipped_when_nothing_has_changed(first, signed_in, admin):
    assert f"Nothing has changed since version {first.pk}" in command("train", "--recipe=fast")
    client = signed_in(admin)
    client.post("/model/retrain/")
    work()
    assert newest() == first and "The last retrain was skipped" in client.get("/model/").text
    command("train", "--recipe=fast", "--force")
    assert newest() != first


def test_enough_new_labels_start_one_retrain(first, signed_in, admin):
    signed_in(admin).post("/model/schedule/", PLAN | {"after_labels": 3})
    label_posts(2)
    assert retraining.retrain_if_due() is None
    label_posts(1)
    assert retraining.retrain_if_due() and retraining.retrain_if_due() is None
    work()
    assert retraining.retrain_if_due() is None
    assert (newest().recipe, newest().data["posts"]) == ("fast", first.data["posts"] + 3)


def test_a_schedule_starts_one_retrain_however_many_it_missed(first, signed_in, admin):
    page = signed_in(admin).post("/model/schedule/", PLAN | {"every": "day"}, follow=True).text
    assert "Next retrain" in page and retraining.retrain_if_due() is None
    RetrainPlan.objects.update(counted_from=timezone.now() - timedelta(days=3))
    assert retraining.retrain_if_due()
    work()
    assert retraining.retrain_if_due() is None


@pytest.mark.parametrize(("every", "day"), [("day", 2), ("week", 8)])
def test_the_next_run_is_in_the_servers_time_zone(settings, every, day):
    settings.TIME_ZONE = "Asia/Riyadh"
    friday = datetime(2027, 1, 1, 0, 30, tzinfo=UTC)  # 03:30 there
    plan = RetrainPlan(every=every, weekday=4, hour=3, counted_from=friday)
    assert retraining.next_run(plan) == datetime(2027, 1, day, tzinfo=UTC)


@pytest.mark.parametrize("bad", [{"keep": 0}, {"hour": 24}, {"after_labels": "x"}, {"every": "x"}])
def test_a_bad_plan_is_refused(signed_in, admin, bad):
    assert "errorlist" in signed_in(admin).post("/model/schedule/", PLAN | bad).text


def test_pruning_keeps_the_newest_the_live_and_the_one_before(first, signed_in, admin):
    retrain()
    retrain()
    RetrainPlan.objects.update(keep=1)
    Post.objects.filter(split="dev").delete()
    for seed in (1, 2):
        command("train", "--recipe=fast", "--seed", seed)
    every = list(ModelVersion.objects.order_by("pk"))
    assert [v.path.exists() for v in every] == [False, True, True, False, True]
    assert [v.pruned_at is None for v in every] == [False, True, True, False, True]
    assert "macro-F1" in signed_in(admin).get(f"/model/{first.pk}/").text
    with pytest.raises(CommandError, match="has been pruned"):
        command("promote", first.pk)


def test_a_version_from_before_pruning_is_never_pruned(first):
    ModelVersion.objects.update(gate={})
    RetrainPlan.objects.update(keep=1)
    retrain()
    retrain()
    assert first.path.exists()


def test_only_recent_or_queued_undecided_posts_are_scored_again(first, moderator):
    decided, waiting = (item.post for item in QueueItem.objects.all()[:2])
    choose(decided, moderator, "keep")
    old = Post.objects.filter(queue_item=None).first()
    long_ago = timezone.now() - timedelta(days=31)
    Post.objects.filter(pk__in=[old.pk, waiting.pk]).update(received_at=long_ago)
    retrain()
    left = Prediction.objects.filter(version=first).values_list("post", flat=True)
    assert set(left) == {decided.pk, old.pk}


def test_a_job_knows_its_time_left():
    job = Job(state="running", progress=0.25, started_at=timezone.now() - timedelta(minutes=1))
    assert job.seconds_left == pytest.approx(180, abs=5)
    job.progress = 0.01
    assert job.seconds_left is None
