"""Scores posts with the live model, and routes the flagged ones to moderators."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from moderation.common import bulk
from moderation.jobs import services as jobs
from moderation.jobs import workers
from moderation.jobs.models import Job, Queue
from moderation.jobs.runner import Result, Run
from moderation.learning import evaluation, predictions
from moderation.learning.models import ModelVersion
from moderation.learning.versions import RESCORE, live_version
from moderation.posts import leases, pacing
from moderation.posts.models import Post
from moderation.review import policy, queue, routing

BACKLOG = 1000  # posts that wait, from which the policy may have the worker hurry
RECENT = timedelta(days=30)
_RETRY_AFTER = timedelta(seconds=30)
# A new post waits for the batch before it, so a slow model gets small ones.
_BATCH_SECONDS, _FIRST_BATCH, _LEAST_BATCH = 1, 128, 16


def _fresh() -> QuerySet[Post]:
    return Post.objects.filter(awaits_scoring=True).order_by("pk")


def _stale(since: datetime) -> QuerySet[Post]:
    """Undecided posts, recent or in the queue, that were last scored before this time."""
    recent = Q(queue_item=None, received_at__gte=since - RECENT, is_current=True)
    undecided = Post.objects.filter(recent | Q(queue_item__state__in=queue.OPEN))
    return undecided.filter(prediction__scored_at__lt=since).order_by("-pk")


def _batch(posts: QuerySet[Post], size: int) -> list[predictions.Unscored]:
    return list(posts.values_list("pk", "text", "source")[:size])


@transaction.atomic
def _claim(run: Run, size: int) -> list[predictions.Unscored]:
    """New posts that no other running job has. A claim ends with its job."""
    running = Job.objects.filter(kind=Job.Kind.SCORE, state=Job.State.RUNNING).order_by("pk")
    posts = _fresh()
    for pk, claimed in running.select_for_update(no_key=True).values_list("pk", "claimed"):
        posts = posts.exclude(pk__range=claimed) if claimed and pk != run.job.pk else posts
    batch = _batch(posts, size)
    run.row.update(claimed=[batch[0][0], batch[-1][0]] if batch else [])
    return batch


def _call_for_help(run: Run) -> None:
    active = Job.objects.active().filter(kind=Job.Kind.SCORE).count()
    if not run.job.attached and workers.alive().filter(queue=Queue.SCORING).count() > active:
        jobs.enqueue(Job.Kind.SCORE)


def score(
    version: ModelVersion, batch: Sequence[predictions.Unscored], *, behind: bool = False
) -> int:
    """Give these posts their final scores, and route them. Returns how many there were."""
    terms = policy.current()
    special, hurried = terms.thresholds_by_source(), behind and terms.hurry
    records = predictions.predict(version, batch, special, hurried=hurried)
    with transaction.atomic():
        leases.lock(*records)
        if not ModelVersion.objects.filter(pk=version.pk, is_live=True).exists():
            return 0  # its scores would replace those of the version that has replaced it
        # A post may have been erased while the model ran.
        kept = list(Post.objects.filter(pk__in=bulk.among(records)).values_list("pk", flat=True))
        first = predictions.store(version=version, records={pk: records[pk] for pk in kept})
        routing.route(post_ids=kept, first=first, terms=terms)
    return len(kept)


def score_backlog(run: Run) -> Result:
    """New posts in the order they came. Then, if the job asks for it, stale ones, newest first."""
    # A waiting job serves later requests too, so what counts is when it started.
    stale = _stale(run.job.started_at or timezone.now())
    stale = left = stale if run.job.params == RESCORE else stale.none()
    total, done, size = _fresh().count() + stale.count(), 0, _FIRST_BATCH
    while version := live_version():
        if fresh := _claim(run, size):
            if len(fresh) == size:
                _call_for_help(run)
        elif older := _batch(left, size):
            left = stale.filter(pk__lt=older[-1][0])
        else:
            evaluation.refresh(version)
            break
        batch, started = fresh or older, time.monotonic()
        run.report(gettext_noop("Scoring posts"), done / max(total, done + len(batch)))
        behind = max(total - done, _fresh()[:BACKLOG].count()) >= BACKLOG
        with nullcontext() if fresh else pacing.giving_way():
            done += score(version, batch, behind=behind)
        fitting = len(batch) * _BATCH_SECONDS / (time.monotonic() - started)
        size = (
            max(min(round(fitting), 4 * size, pacing.bulk_size()), _LEAST_BATCH)
            if len(batch) == size
            else size
        )
        run.make_way()
    return {"scored": done}


def catch_up() -> None:
    """Start scoring if posts are waiting and no job covers them, as after a crash."""
    runs = Job.objects.filter(kind=Job.Kind.SCORE).order_by("-pk")
    last = runs.first()
    if last and last.state != Job.State.DONE:
        resting = last.finished_at and last.finished_at > timezone.now() - _RETRY_AFTER
        if last.is_active or resting:
            return
    if not live_version():
        return
    if last and last.state == Job.State.FAILED and last.params == RESCORE:
        jobs.enqueue(Job.Kind.SCORE, params=RESCORE)
    elif _fresh().exists():
        jobs.enqueue(Job.Kind.SCORE)
