import os
import signal
import time
from argparse import ArgumentParser
from collections.abc import Callable
from http.client import HTTPConnection
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone

from moderation.accounts.services import create_first_admin
from moderation.common import commands
from moderation.common.errors import Refused
from moderation.exchange import sample
from moderation.jobs import workers
from moderation.jobs.models import Queue
from moderation.site import ports
from moderation.site.processes import Supervisor

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_START_LIMIT = 120  # seconds


class Command(commands.Command):
    help = "Run the web server, the workers and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--sample", action="store_true", help="load it, if the home is empty")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        ports.check_free(host, port)
        if os.geteuid() == 0:
            self.note("Ghirbal is running as root. It needs no privileges: prefer another user.")
        if host not in ("127.0.0.1", "localhost", "::1") and not os.environ.get("GHIRBAL_HOSTS"):
            self.note("Other machines are refused until GHIRBAL_HOSTS names this one.")
        for number in _STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, signal.default_int_handler)
        supervisor = Supervisor()
        try:
            if options["sample"]:
                sample.set_up(watch=self.note)
            self._start(supervisor, host, port)
            supervisor.keep_running()
        except KeyboardInterrupt:
            pass
        finally:
            for number in _STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            supervisor.stop()
            # Otherwise the next command would leave its scoring to a worker that is gone.
            for command, pid in supervisor.pids().items():
                workers.forget(command[-1], pid)
        self.note("Ghirbal has stopped.")

    def _start(self, supervisor: Supervisor, host: str, port: int) -> None:
        started = timezone.now()
        if created := create_first_admin():
            self._say(f"Username: {created[0].username}\nPassword: {created[1]}")
            self._say("Keep this password: it is shown only once.")
        supervisor.start("web", "--bind", ports.address(host, port))
        for queue in Queue.values:
            supervisor.start("worker", queue)
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        # The workers too, so that the first page does not report them missing.
        _wait(supervisor, lambda: not workers.unserved_queues(since=started))
        connection.close()
        _wait(supervisor, lambda: _answers(local, port))
        supervisor.start("scheduler")
        self._say(f"Ghirbal is ready at http://{ports.address(local, port)}/")
        self._say(f"Its data is in {settings.HOME}. Ctrl-C stops it.")

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _answers(host: str, port: int) -> bool:
    client = HTTPConnection(host, port, timeout=5)
    try:
        client.request("GET", "/healthz", headers={"Host": "localhost"})
        return client.getresponse().status == 200
    except OSError:
        return False
    finally:
        client.close()


def _wait(supervisor: Supervisor, ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _START_LIMIT
    while not ready():
        if stopped := supervisor.stopped():
            raise Refused(f"`ghirbal {' '.join(stopped[0])}` could not start.")
        if time.monotonic() > deadline:
            raise Refused(f"Ghirbal did not become ready in {_START_LIMIT} seconds.")
        time.sleep(0.05)
