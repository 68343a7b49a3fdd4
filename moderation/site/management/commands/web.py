import logging
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.urls import reverse
from gunicorn.app.base import BaseApplication
from gunicorn.util import parse_address

from moderation.common import commands
from moderation.common.errors import Refused
from moderation.site import ports, precedence


def _plan_for_short_queries(connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    """PostgreSQL takes longer to start helpers, or to compile, than a page's query takes.

    With less memory, a search for a common word would have to read whole blocks of posts. And at
    the default cost of a random read, a spinning disk's, two filters read every post.
    """
    if connection.vendor == "postgresql":
        settings = ["max_parallel_workers_per_gather = 0", "jit = off"]
        settings += ["work_mem = '32MB'", "random_page_cost = 1.1"]
        connection.connection.execute(";".join(f"SET {each}" for each in settings))


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        errors = logging.getLogger("gunicorn.error")  # through Ghirbal's format, which hides keys
        errors.handlers, errors.propagate = [], True
        reverse("home")  # imports the views once, before the fork
        connection_created.connect(precedence.go_first)
        connection_created.connect(_plan_for_short_queries)
        return get_wsgi_application()


class Command(commands.Command):
    help = "Run only the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000")
        parser.add_argument("--workers", type=int, default=2, help="processes; one a core")

    def handle(self, *, bind: str, **options: Any) -> None:
        try:
            place = parse_address(bind)
        except RuntimeError as error:
            raise Refused(str(error)) from error
        # With a socket each, Linux deals the connections out evenly. On a shared one, the process
        # that wakes first keeps most of them.
        is_dealt = sys.platform == "linux" and isinstance(place, tuple)
        if is_dealt:
            ports.check_free(*place)  # or a second Ghirbal would get a share of them
        connections.close_all()  # a connection must not cross a fork
        Server(
            bind=bind,
            workers=max(options["workers"], 1),
            threads=4,
            reuse_port=is_dealt,
            preload_app=True,
            graceful_timeout=2,
            loglevel="warning",
            control_socket_disable=True,
        ).run()
