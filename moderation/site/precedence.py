"""Lets people's saves go before bulk work, at SQLite's one write lock.

SQLite has no line of writers. They poll, ever less often, so one who has waited loses to a job that
has just come back. The web server's connections poll every millisecond instead.
"""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper


def go_first(connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    """A receiver of `connection_created`."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA busy_timeout=1")
        if _insist not in connection.execute_wrappers:
            connection.execute_wrappers.append(_insist)


def _insist(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    deadline = time.monotonic() + context["connection"].settings_dict["OPTIONS"]["timeout"]
    while True:
        try:
            return execute(sql, params, many, context)
        except OperationalError as error:
            code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
            if code != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
