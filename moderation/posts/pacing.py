"""Bulk work gives way to people at a desk."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import psutil
from django.utils import timezone

from moderation.common.batches import BATCH
from moderation.posts.leases import DURATION
from moderation.posts.models import Lease

_FULL = 75  # percent of the machine's cores
_REST = 2  # times the length of the batch before it


def _desks_in_use() -> bool:
    leased_lately = timezone.now() + DURATION - timedelta(minutes=1)
    return Lease.objects.filter(expires_at__gt=leased_lately).exists()


def bulk_size() -> int:
    """The posts in one bulk transaction, whose locks people may have to wait for."""
    return BATCH // 4 if _desks_in_use() else BATCH


@contextmanager
def giving_way() -> Iterator[None]:
    """Around a batch that can wait. If the cores were full meanwhile, a rest follows.

    A low priority would not do: PostgreSQL does its share of the work in processes of its own.
    """
    started = time.monotonic()
    psutil.cpu_percent()  # starts the measurement
    yield
    if psutil.cpu_percent() > _FULL and _desks_in_use():
        time.sleep(_REST * (time.monotonic() - started))
