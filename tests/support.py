import csv
import os
import shutil
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from benchmarks import servers

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "moderation" / "exchange" / "sample.tsv"
PASSWORD = "a long test password"


def sample_rows():
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def require(*names, path=None):
    """A program's path. Without it a test is skipped, but in CI it fails."""
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


@contextmanager
def backed(home, *, wanted=True):
    """Gives the home a PostgreSQL and a Redis of its own, as `home.backing`."""
    if wanted:
        require("initdb", path=servers.SEARCHED), require("redis-server")
    with servers.stack(home.variables) if wanted else nullcontext(()) as home.backing:
        yield home
