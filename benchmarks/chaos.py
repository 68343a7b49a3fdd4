"""Kills Ghirbal's processes at random while posts arrive and people decide, then counts the losses.

python -m benchmarks.chaos
"""

import random
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import TypeVar

import psutil

from benchmarks import servers
from benchmarks.harness import Caller, Home, Moderator, Server, Visitor, wait_for
from benchmarks.tables import DOCS, Row, write

T = TypeVar("T")

_BATCH = 50
_PASSWORD = "a password for the benchmark"
_UNSETTLED = """[
    Post.objects.filter(awaits_scoring=True).count(), Job.objects.active().count()
]"""


@dataclass
class Losses:
    """What was acknowledged, and how much of it is missing or doubled afterwards."""

    posts: int
    decisions: int
    kills: Counter[str] = field(default_factory=Counter)
    unscored: int = 0
    lost_decisions: int = 0
    doubled_decisions: int = 0
    stuck_jobs: int = 0


def until_acknowledged(request: Callable[[], T]) -> T:
    """As a platform, or a desk's script, tries again."""
    deadline = time.monotonic() + 120
    while True:
        try:
            return request()
        except (OSError, HTTPException):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def kill(server: Server, *words: str) -> None:
    """`serve` starts it again."""
    for process in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if set(words) & set(process.cmdline()):
                process.kill()


def _restart(server: servers.PostgreSQL | servers.Redis) -> None:
    server.stop()
    time.sleep(1)
    server.start()


def run(
    home: Home,
    backing: Sequence[servers.PostgreSQL | servers.Redis],
    *,
    posts: int,
    kills: int,
    seed: int = 0,
) -> Losses:
    """`nb` is live, since with `fast` the web server would do the scoring itself."""
    chance, done = random.Random(seed), Event()
    key = home.run("add_key", "platform", "--scope=admin", "--per-minute=1000000").strip()
    home.run("add_user", "one", "--role=moderator", "--password-stdin", stdin=_PASSWORD)
    with home.serve("--sample") as server, ThreadPoolExecutor() as pool:
        home.run("train", "--recipe=nb", "--promote")
        api = Caller(server, key)
        words = " ".join(p["text"] for p in api.get("posts?limit=600")["results"]).split()
        texts = [" ".join(chance.choices(words, k=10)) for _ in range(posts)]
        faults: dict[str, Callable[[], None]] = {
            "scoring worker": partial(kill, server, "scoring"),
            "training worker": partial(kill, server, "training", "run_job"),
            "web server": partial(kill, server, "web"),
            **{type(each).__name__: partial(_restart, each) for each in backing},
        }
        order = [name for _ in range(kills) for name in chance.sample(list(faults), len(faults))]
        pauses = [chance.uniform(2, 6) for _ in range(kills)]

        def submit() -> list[int]:
            """Paced, so that posts are still arriving at the last kill."""
            accepted: list[int] = []
            for start in range(0, posts, _BATCH):
                some = [{"external_id": n, "text": texts[n]} for n in range(posts)[start:][:_BATCH]]
                reply = until_acknowledged(
                    partial(api.post, "posts/batch", source="site", posts=some)
                )
                accepted += [each["id"] for each in reply["results"]]
                done.wait(sum(pauses) * _BATCH / posts)
            return accepted

        def decide(visitor: Visitor) -> list[int]:
            moderator, decided = until_acknowledged(partial(Moderator, visitor)), list[int]()
            while not done.wait(0.05):
                decided += filter(None, [until_acknowledged(moderator.decide)])
            return decided

        visitor = Visitor(server, "one", _PASSWORD)
        submitting, deciding = pool.submit(submit), pool.submit(decide, visitor)
        try:
            for name, pause in zip(order, pauses, strict=False):
                with suppress(OSError, HTTPException):  # it is refused while one is under way
                    api.post("retrains", recipe="nb", force=True)
                time.sleep(pause)
                faults[name]()
        finally:
            done.set()
        accepted, decided = submitting.result(), deciding.result()
        with suppress(TimeoutError):
            wait_for(lambda: home.ask(_UNSETTLED) == [0, 0], 300, every=3)
        scored = set(home.ask("Prediction.objects.values_list('pk', flat=True)"))
        stored = Counter(home.ask("Decision.objects.values_list('post', flat=True)"))
        return Losses(
            len(set(accepted)),
            len(decided),
            Counter(order[:kills]),
            unscored=len(set(accepted) - scored),
            lost_decisions=len(set(decided) - stored.keys()),
            doubled_decisions=stored.total() - len(stored),
            stuck_jobs=home.ask(_UNSETTLED)[1],
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows: list[Row] = [
        ("Stack", "Killed", "Posts", "Unscored", "Decisions", "Lost", "Doubled", "Stuck jobs")
    ]
    for name in ("SQLite", "PostgreSQL and Redis"):
        with TemporaryDirectory() as scratch, ExitStack() as running:
            home = Home(Path(scratch, "home"))
            backing = (
                () if name == "SQLite" else running.enter_context(servers.stack(home.variables))
            )
            n = run(home, backing, **vars(options))
        killed = ", ".join(f"{what} {count}" for what, count in sorted(n.kills.items()))
        decisions = (f"{n.decisions:,}", n.lost_decisions, n.doubled_decisions)
        rows.append((name, killed, f"{n.posts:,}", n.unscored, *decisions, n.stuck_jobs))
    write("chaos", rows, DOCS / "deploying.md")


if __name__ == "__main__":
    main()
