"""Scores posts with the live model, and routes the flagged ones to moderators."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from moderation.common.batches import BATCH
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.learning import evaluation, predictions
from moderation.learning.versions import live_version
from moderation.posts.models import Post
from moderation.review import queue

_RETRY_AFTER = timedelta(minutes=2)


def score_backlog(run: Run) -> Result:
    version = live_version()
    total, done = predictions.backlog(version) if version else 0, 0
    while version and (batch := predictions.next_batch(version, BATCH)):
        run.report(gettext_noop("Scoring posts"), done / max(total, done + len(batch)))
        records = predictions.predict(version, batch)
        with transaction.atomic():
            # A post may have been erased while the model ran.
            left = set(Post.objects.filter(pk__in=records).values_list("pk", flat=True))
            scored = {pk: record for pk, record in records.items() if pk in left}
            queue.route(scored=left, flagged=predictions.store(version=version, records=scored))
        done += len(left)
        run.make_way()
        version = live_version()
    if version:
        evaluation.refresh(version)
    return {"scored": done}


def catch_up() -> None:
    """Start scoring if posts are waiting and no job covers them, as after a crash."""
    version = live_version()
    last = Job.objects.filter(kind=Job.Kind.SCORE).order_by("-pk").first()
    if last and last.state != Job.State.DONE:
        resting = last.finished_at and last.finished_at > timezone.now() - _RETRY_AFTER
        if last.is_active or resting:
            return
    if version and predictions.next_batch(version, 1):
        jobs.enqueue(Job.Kind.SCORE)
