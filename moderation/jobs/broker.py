"""Care of the default broker, a SQLite file. Redis needs none of this."""

import sqlite3
from contextlib import closing
from functools import cache

from celery import current_app
from django.conf import settings
from filelock import FileLock

from moderation.jobs.models import Queue


@cache
def prepare() -> None:
    """Call before using the broker. Processes that create its tables at once would collide."""
    if not settings.BROKER_FILE:
        return
    # Slow to import, and most commands send nothing.
    from kombu.transport.sqlalchemy import Transport

    Transport.polling_interval = 0.2  # as an option it would reach SQLAlchemy, which rejects it
    with FileLock(settings.HOME / "broker.lock"):
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as file:
            file.execute("PRAGMA journal_mode=WAL")
        with current_app.connection_for_write() as connection:
            for queue in Queue.values:
                current_app.amqp.queues[queue](connection.default_channel).declare()


def prune() -> None:
    """Delete delivered messages, which this transport would keep for ever."""
    if settings.BROKER_FILE:
        prepare()
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as file, file:
            file.execute("DELETE FROM kombu_message WHERE NOT visible")
