"""Drives Ghirbal from outside, as its users do. The end-to-end tests use it too."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for(probe: Callable[[], T], seconds: float = 90, every: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing happened in {seconds} seconds.")
        time.sleep(every)
    return found


def timings(work: Callable[[], object], times: int = 21) -> list[float]:
    """In milliseconds."""
    found = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        found.append(1000 * (time.perf_counter() - start))
    return found


@dataclass
class Server:
    url: str
    process: "subprocess.Popen[bytes]"
    log: Path

    @property
    def output(self) -> str:
        return self.log.read_text()


@dataclass
class Home:
    path: Path
    variables: dict[str, str] = field(default_factory=dict)
    program: Path = field(default=Path(sys.executable).with_name("ghirbal"))

    @property
    def environment(self) -> dict[str, str]:
        theirs = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE", "PYTHONPATH")
        clean = {name: value for name, value in os.environ.items() if name not in theirs}
        return clean | {"GHIRBAL_HOME": str(self.path)} | self.variables

    def attempt(
        self, *arguments: str | Path, stdin: str = ""
    ) -> "subprocess.CompletedProcess[str]":
        command = [self.program, *arguments]
        return subprocess.run(
            command, env=self.environment, input=stdin, capture_output=True, text=True, check=False
        )

    def run(self, *arguments: str | Path, stdin: str = "") -> str:
        done = self.attempt(*arguments, stdin=stdin)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def ask(self, expression: str) -> list[Any]:
        """The list that an expression over the models gives."""
        code = f"import json; print(json.dumps(list({expression})))"
        return list(json.loads(self.run("shell", "--verbosity=0", "--command", code)))

    def timed(self, *arguments: str | Path) -> float:
        start = time.perf_counter()
        self.run(*arguments)
        return time.perf_counter() - start

    @contextmanager
    def serve(self, *arguments: str) -> Iterator[Server]:
        port, log = free_port(), self.path.with_suffix(".log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [self.program, "serve", "--port", str(port), *arguments],
                env=self.environment,
                cwd=self.path.parent,
                stdout=output,
                stderr=output,
            )
        server = Server(f"http://127.0.0.1:{port}", process, log)
        try:
            wait_for(lambda: "Ctrl-C" in server.output or process.poll() is not None)
            if process.poll() is not None:
                raise RuntimeError(server.output)
            yield server
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)


class Visitor:
    """Someone who has signed in, over plain HTTP."""

    def __init__(self, server: Server, username: str, password: str) -> None:
        self._url, self._cookies = server.url, CookieJar()
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self._cookies))
        self.get("/sign-in/")
        self.post("/sign-in/", username=username, password=password)

    def get(self, path: str, body: bytes | None = None, **headers: str) -> str:
        with self._opener.open(Request(self._url + path, body, headers), timeout=60) as response:
            return str(response.read().decode(errors="replace"))

    def _form(self, fields: dict[str, str]) -> bytes:
        token = next(cookie.value for cookie in self._cookies if cookie.name == "csrftoken")
        return urlencode({**fields, "csrfmiddlewaretoken": token}).encode()

    def post(self, path: str, **fields: str) -> str:
        return self.get(path, self._form(fields))

    def deck(self, path: str, holding: list[str], **fields: str) -> str:
        """As a desk's script asks for posts, with an answer if there are `fields`."""
        body = self._form(fields) if fields else None
        return self.get(path, body, **{"X-Holding": ",".join(holding)})


class Moderator:
    """Keeps a hand of posts at the review desk."""

    def __init__(self, visitor: Visitor, desk: str = "/review/") -> None:
        self._desk = desk
        self._visitor, self._hand = visitor, list[tuple[str, str, str]]()
        self._take(visitor.deck(self._desk, []))

    def _take(self, reply: str) -> None:
        turn = r'data-subject="(\d+)".*?data-post="(\d+)".*?name="shown" value="([^"]+)"'
        self._hand += re.findall(turn, reply, re.S)

    def decide(self, choice: str = "offensive") -> int | None:
        """Returns the post's id once it is saved. After a failure, the same post is tried again."""
        if not self._hand:
            self._take(self._visitor.deck(self._desk, []))
            return None
        (_subject, post, shown), *rest = self._hand
        reply = self._visitor.deck(
            self._desk, [each[0] for each in rest], shown=shown, choice=choice
        )
        self._hand = rest
        self._take(reply)
        return None if "was not saved" in reply else int(post)


class Caller:
    """A program with a key."""

    def __init__(self, server: Server, key: str) -> None:
        self._url, self._headers = f"{server.url}/api/v1/", {"Authorization": f"Bearer {key}"}
        self._opener = build_opener(ProxyHandler({}))

    def get(self, path: str, body: bytes | None = None) -> Any:
        with self._opener.open(Request(self._url + path, body, self._headers), timeout=60) as reply:
            return json.load(reply)

    def post(self, path: str, **fields: Any) -> Any:
        return self.get(path, json.dumps(fields).encode())
