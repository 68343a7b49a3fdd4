"""Which queues have a worker."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from moderation.jobs.heartbeat import beating
from moderation.jobs.models import Queue, Worker

GONE_AFTER = timedelta(seconds=15)


def _name(queue: str, pid: int) -> str:
    return f"{queue}@{socket.gethostname()}:{pid}"


def forget(queue: str, pid: int) -> None:
    """For a worker on this machine that is known to have stopped."""
    Worker.objects.filter(name=_name(queue, pid)).delete()


@contextmanager
def present(queue: str) -> Iterator[None]:
    name = _name(queue, os.getpid())

    def check_in() -> None:
        Worker.objects.update_or_create(
            name=name, defaults={"queue": queue, "seen_at": timezone.now()}
        )

    check_in()
    try:
        with beating(check_in):
            yield
    finally:
        forget(queue, os.getpid())


def unserved_queues(*, since: datetime | None = None) -> list[Queue]:
    alive = Worker.objects.filter(seen_at__gte=since or timezone.now() - GONE_AFTER)
    served = set(alive.values_list("queue", flat=True))
    return [queue for queue in Queue if queue not in served]
