"""Which queues have a worker."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from moderation.jobs.heartbeat import beating
from moderation.jobs.models import Queue, Worker

SCHEDULER = "scheduler"  # it checks in as a worker does
GONE_AFTER = timedelta(seconds=15)


def _name(queue: str, pid: int) -> str:
    return f"{queue}@{socket.gethostname()}:{pid}"


def forget(queue: str, pid: int) -> None:
    """For a worker on this machine that is known to have stopped."""
    Worker.objects.filter(name=_name(queue, pid)).delete()


@contextmanager
def present(queue: str, device: str = "") -> Iterator[None]:
    name = _name(queue, os.getpid())

    def check_in() -> None:
        Worker.objects.update_or_create(
            name=name, defaults={"queue": queue, "device": device, "seen_at": timezone.now()}
        )

    check_in()
    try:
        with beating(check_in):
            yield
    finally:
        forget(queue, os.getpid())


def alive(*, since: datetime | None = None) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=since or timezone.now() - GONE_AFTER).order_by("name")


def device_of(queue: Queue) -> str:
    """That of a worker on this queue, or nothing if there is none."""
    return alive().filter(queue=queue).values_list("device", flat=True).first() or ""


def unserved_queues(*, since: datetime | None = None) -> list[Queue]:
    served = set(alive(since=since).values_list("queue", flat=True))
    return [queue for queue in Queue if queue not in served]
