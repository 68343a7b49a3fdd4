"""Runs a job: in a worker, or in the command that asked for it."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.db import IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone, translation
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext as _

from classifiers.errors import ClassifierError
from moderation.accounts import audit
from moderation.common import bulk
from moderation.common.errors import Refused
from moderation.jobs import services, workers
from moderation.jobs.heartbeat import beating
from moderation.jobs.models import QUEUE_OF, Job, Queue

logger = logging.getLogger(__name__)

Result = dict[str, Any]
Watch = Callable[[str], None]

_REPORT_EVERY = 0.3  # seconds
_POLLING_GAP = 0.025  # the longest pause of a SQLite writer that has waited under 0.1 seconds


class Cancelled(Exception):
    pass


class Run:
    """What a job's code holds while it runs."""

    def __init__(self, job: Job, watch: Watch | None = None) -> None:
        self.job = job
        self.following: list[tuple[Job.Kind, Result]] = []
        self._watch = watch
        self._log: list[Result] = []
        self._step, self._started_at, self._reported_at = ("", ""), time.monotonic(), 0.0
        # Matches nothing once the job has been given up for dead and claimed again.
        self.row = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)

    def report(self, step: str, progress: float, detail: str = "") -> None:
        """Say how far the whole job is. Raises `Cancelled` if it should stop."""
        now, changes = time.monotonic(), {"step": step, "progress": progress}
        if (step, detail) != self._step:
            self._step = step, detail
            self._log.append(
                {"seconds": int(now - self._started_at), "step": step, "detail": detail}
            )
            changes["log"] = self._log
            if self._watch:
                self._watch(f"{step} {detail}".strip() + "…")
        elif now - self._reported_at < _REPORT_EVERY:
            return
        self._reported_at = now
        if not self.row.filter(cancel_requested=False).update(**changes):
            raise Cancelled

    def make_way(self) -> None:
        """Call between bulk transactions: SQLite has no line of writers, who poll for a gap."""
        if connection.vendor != "sqlite":
            bulk.refresh_statistics()
        elif workers.unserved_queues() != list(Queue):
            time.sleep(_POLLING_GAP)

    def follow_with(self, kind: Job.Kind, params: Result | None = None) -> None:
        """Queue the next job. A command's is held for `run_here`, as there may be no worker."""
        if self.job.attached:
            self.following.append((kind, params or {}))
        else:
            services.enqueue(kind, params=params)


Work = Callable[[Run], Result]
_handlers: dict[Job.Kind, Work] = {}


def handles(kind: Job.Kind) -> Callable[[Work], Work]:
    """Register, from an app's `tasks.py`, the code behind a kind of job."""

    def register(work: Work) -> Work:
        _handlers[kind] = work
        return work

    return register


def _handler(kind: str) -> Work:
    autodiscover_modules("tasks")
    return _handlers[Job.Kind(kind)]


def claim(job_id: int) -> Job | None:
    """Take a waiting job, unless someone else has, or its queue is busy."""
    now = timezone.now()
    try:
        with transaction.atomic():
            taken = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
                state=Job.State.RUNNING,
                attempts=F("attempts") + 1,
                started_at=now,
                heartbeat_at=now,
            )
    except IntegrityError:
        return None
    return Job.objects.get(pk=job_id) if taken else None


def run_queued(job_id: int) -> None:
    """In a worker. The outcome goes to the job's row."""
    if job := claim(job_id):
        try:
            _execute(Run(job), _handler(job.kind))
        except Cancelled:
            pass
        except (Refused, ClassifierError):
            logger.warning("Job %s was refused. Its page says why.", job.pk)
        except Exception:
            logger.exception("Job %s failed.", job.pk)


def run_here(
    kind: Job.Kind, *, params: Result | None = None, work: Work | None = None, watch: Watch
) -> Result:
    """In a command: take a turn on the queue, do the work, and raise its failure, if any.

    A job that follows is left to its worker or, if there is none, done here too.
    """
    job = services.create(kind, params=params or {}, attached=True, heartbeat_at=timezone.now())
    try:
        run = Run(_wait_for_turn(job, watch), watch)
        result = _execute(run, work or _handler(kind))
    except Cancelled:
        raise Refused(_("The job was cancelled.")) from None
    finally:
        services.cancel(job=job)  # if it never started
    for following in run.following:
        run_or_hand_over(*following, watch=watch)
    return result


def run_or_hand_over(kind: Job.Kind, params: Result, *, watch: Watch) -> None:
    """In a command: leave the work to its worker or, if there is none, do it here."""
    if QUEUE_OF[kind] in workers.unserved_queues():
        run_here(kind, params=params, watch=watch)
    else:
        services.enqueue(kind, params=params)


def _wait_for_turn(job: Job, watch: Watch) -> Job:
    told = False
    while True:
        services.recover_stale()
        if claimed := claim(job.pk):
            return claimed
        if not Job.objects.active().filter(pk=job.pk).update(heartbeat_at=timezone.now()):
            raise Cancelled
        if not told:
            watch("Waiting for an earlier job to finish…")
            told = True
        time.sleep(0.5)


def _execute(run: Run, work: Work) -> Result:
    outcome: Result = {"state": Job.State.CANCELLED}
    try:
        with (
            beating(lambda: run.row.update(heartbeat_at=timezone.now())),
            translation.override(run.job.language),
            audit.acting(),
        ):
            audit.act_as(run.job.created_by)
            result = work(run)
        outcome = {"state": Job.State.DONE, "result": result, "progress": 1, "step": ""}
        return result
    except Cancelled:
        raise
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError) and not connection.in_atomic_block:
            connection.close()
            if not run.job.attached and run.job.attempts < services.MAX_ATTEMPTS:
                outcome = {"state": Job.State.QUEUED, "sent_at": None, "finished_at": None}
                raise
        expected = isinstance(error, Refused | ClassifierError | OSError)
        text = str(error) if expected else f"{type(error).__name__}: {error}"
        outcome = {"state": Job.State.FAILED, "error": text}
        raise
    finally:
        run.row.update(**{"finished_at": timezone.now(), **outcome})
        services.send_next(run.job.queue)
