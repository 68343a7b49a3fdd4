"""Queueing, cancelling and recovering jobs."""

import logging
from datetime import timedelta
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from moderation.accounts.models import User
from moderation.jobs import broker, outbox
from moderation.jobs.models import QUEUE_OF, Job, Queue, Worker

logger = logging.getLogger(__name__)

STALE_AFTER = timedelta(seconds=40)
RESEND_AFTER = timedelta(seconds=30)
MAX_ATTEMPTS = 3


def create(kind: Job.Kind, **fields: Any) -> Job:
    language = translation.get_language() or "en"
    return Job.objects.create(kind=kind, queue=QUEUE_OF[kind], language=language, **fields)


@transaction.atomic
def enqueue(
    kind: Job.Kind, *, params: dict[str, Any] | None = None, user: User | None = None
) -> Job:
    """Ask a worker for something. If the same request is waiting already, that job serves."""
    waiting = Job.objects.awaiting_worker().filter(kind=kind)
    job = next((job for job in waiting if job.params == (params or {})), None)
    if job is None:
        job = create(kind, params=params or {}, created_by=user)
        transaction.on_commit(lambda: send(job))
    return job


def send(job: Job) -> None:
    try:
        broker.prepare()
        task = "moderation.jobs.tasks.run_job"
        pool: Any = current_app.pool
        with pool.acquire(block=True) as connection:
            # Otherwise it would try for as long as the broker is down, and the caller would wait.
            connection.ensure_connection(max_retries=0)
            current_app.send_task(
                task, [job.pk], queue=job.queue, retry=False, connection=connection
            )
    except Exception as error:  # each transport has its own; the row is safe, and is sent again
        logger.warning("Could not reach the broker for job %s: %s", job.pk, error)
    else:
        Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())


def send_next(queue: str) -> None:
    """Wake the oldest waiting job, whose message may have come while the queue was busy."""
    if job := Job.objects.awaiting_worker().filter(queue=queue).first():
        send(job)


def cancel(*, job: Job) -> None:
    row = Job.objects.filter(pk=job.pk).exclude(kind=Job.Kind.RELABEL)  # it must not stop halfway
    row.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, finished_at=timezone.now())
    row.filter(state=Job.State.RUNNING).update(cancel_requested=True)


def recover_stale() -> None:
    """Queue again the jobs whose process died. Every job is safe to repeat."""
    now = timezone.now()
    stale = Job.objects.active().filter(
        Q(state=Job.State.RUNNING) | Q(attached=True), heartbeat_at__lt=now - STALE_AFTER
    )
    for job in stale:
        row = stale.filter(pk=job.pk)
        if job.cancel_requested:
            row.update(state=Job.State.CANCELLED, finished_at=now)
        elif job.attached or job.attempts >= MAX_ATTEMPTS:
            with translation.override(job.language):
                error = _("The process that ran this job stopped before it finished.")
            row.update(state=Job.State.FAILED, error=error, finished_at=now)
        else:
            row.update(state=Job.State.QUEUED, sent_at=None, progress=0, step="")


def sweep() -> None:
    recover_stale()
    now = timezone.now()
    busy = Job.objects.filter(state=Job.State.RUNNING).exclude(queue=Queue.SCORING).values("queue")
    undelivered = Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER)
    for job in Job.objects.awaiting_worker().filter(undelivered).exclude(queue__in=busy):
        send(job)
    Job.objects.filter(kind=Job.Kind.SCORE, finished_at__lt=now - timedelta(days=7)).delete()
    Worker.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()
    outbox.prune()
    broker.prune()
