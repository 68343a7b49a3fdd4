"""Throwaway PostgreSQL and Redis servers on loopback. The end-to-end tests use them too."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import free_port, wait_for

_DEBIAN = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
SEARCHED = os.pathsep.join([*_DEBIAN, os.environ["PATH"]])


class PostgreSQL:
    def __init__(self, folder: str, options: str) -> None:
        self._folder, self.port = folder, free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self._options = f"{options} -h 127.0.0.1 -p {self.port} -k {folder}"
        self.url = f"postgresql://ghirbal@127.0.0.1:{self.port}/postgres"
        if self._user:
            shutil.chown(folder, self._user)
        self._run(
            "initdb", "-U", "ghirbal", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )

    def _run(self, program: str, *arguments: str) -> None:
        command = [shutil.which(program, path=SEARCHED) or program, "-D", "data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )

    def start(self) -> None:
        self._run("pg_ctl", "start", "-l", "log", "-o", self._options)

    def stop(self) -> None:
        """As a crash would."""
        self._run("pg_ctl", "stop", "-m", "immediate")


class Redis:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self) -> None:
        """Always empty."""
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listens(self.port))

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


@contextmanager
def postgresql(*, durable: bool = False, options: str = "") -> Iterator[PostgreSQL]:
    """A timing needs it `durable`. Otherwise it never waits for the disk."""
    with TemporaryDirectory() as folder:
        (server := PostgreSQL(folder, options + ("" if durable else " -F"))).start()
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def redis() -> Iterator[Redis]:
    (server := Redis()).start()
    try:
        yield server
    finally:
        server.stop()


@contextmanager
def stack(
    home_variables: dict[str, str], *, durable: bool = False
) -> Iterator[tuple[PostgreSQL, Redis]]:
    """Starts both, and points a home at them."""
    with postgresql(durable=durable) as database, redis() as broker:
        home_variables |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        yield database, broker


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
