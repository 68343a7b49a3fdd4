"""Large homes, for the benchmarks of speed."""

import csv
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import servers
from benchmarks.corpora import unlabelled_texts
from benchmarks.harness import Home

PASSWORD = "a password for the benchmark"
DATABASES = ("SQLite", "PostgreSQL")
_DECIDE = """
import uuid
from moderation.review.decisions import decide_many
user, posts = User.objects.get(), Post.objects.filter(source__name="feed").order_by("pk")
ids = list(posts.values_list("pk", flat=True))[::10]
for start in range(0, len(ids), 500):
    choice = ["keep", "keep", "spam"][start // 500 % 3]
    decide_many(post_ids=ids[start : start + 500], user=user, choice=choice, token=uuid.uuid4())
"""


def tweets(corpora: Path, count: int, seed: int = 0) -> list[str]:
    """Distinct real tweets. Past their number, the first half of one and the rest of another."""
    real, chance = (
        sorted({text.strip() for text in unlabelled_texts(corpora)} - {""}),
        random.Random(seed),
    )
    chance.shuffle(real)
    found, split = dict.fromkeys(real), [text.split() for text in real]
    while len(found) < count:
        one, other = chance.choices(split, k=2)
        found[" ".join(one[: len(one) // 2 + 1] + other[len(other) // 2 :])] = None
    return list(islice(found, count))


def write_posts(path: Path, texts: list[str], *, labelled: bool = True) -> Path:
    """Every fifth post has a label, which says nothing of its text."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "offensive"])
        for n, text in enumerate(texts):
            writer.writerow([n, text, "" if n % 5 or not labelled else "no" if n % 50 else "yes"])
    return path


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def cost(home: Home, *arguments: str | Path, refused: bool = False) -> Cost:
    """Of one command, from start to exit."""
    # A child's peak counts its parent's memory at the fork, so a small one starts it.
    spawn = "import os, subprocess, sys; p = subprocess.Popen(sys.argv[1:], stdout=-3)"
    report = "_, status, usage = os.wait4(p.pid, 0); print(status, usage.ru_maxrss)"
    python, start = home.program.with_name("python"), time.perf_counter()
    command = [python, "-c", f"{spawn}; {report}", home.program, *arguments]
    done = subprocess.run(command, env=home.environment, capture_output=True, text=True, check=True)
    status, peak = map(int, done.stdout.split())
    if bool(status) != refused or "Traceback" in done.stderr:
        raise RuntimeError(done.stderr)
    return Cost(time.perf_counter() - start, peak / 2**20)


@contextmanager
def empty(path: Path, database: str) -> Iterator[Home]:
    """With one person, `all`, who holds every role."""
    with ExitStack() as running:
        home = Home(path)
        if database != "SQLite":
            running.enter_context(servers.stack(home.variables, durable=True))
        roles = [f"--role={role}" for role in ("admin", "lead", "adjudicator")]
        home.run("add_user", "all", *roles, "--password-stdin", stdin=PASSWORD)
        yield home


def fill(home: Home, corpora: Path, file: Path) -> dict[str, Cost]:
    """A `fast` model of OSACT4, the file's posts with their scores, and a decision on a tenth."""
    home.run("add_corpus", "osact4", "--from", corpora / "osact4")
    home.run("train", "--recipe=fast")
    home.run("shell", "-c", "ModelVersion.objects.update(is_live=False)")  # so that it only imports
    costs = {"import": cost(home, "import_posts", file, "--source", "feed")}
    costs["score"] = cost(home, "promote", "1")
    home.run("shell", "-c", _DECIDE)
    return costs
