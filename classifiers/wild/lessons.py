"""Model-written, model-labelled examples of what public corpora teach badly.

In those corpora a group is seldom named except to attack it, so a model learns that the name is
the attack. Here every group appears equally in hostile and in harmless sentences.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from classifiers.data import NO, WRITTEN, YES, Dataset, Task

_SLOT = re.compile(r"\{(\w+)\}")


@cache
def _book() -> dict[str, Any]:
    with Path(__file__).with_name("lessons.toml").open("rb") as file:
        return tomllib.load(file)


def lessons(tasks: Sequence[Task], count: int, seed: int) -> Dataset:
    """About `count` texts, labelled for those of the tasks that are offensive and hate."""
    book, random = _book(), Random(seed)
    groups = [line.split("|") for line in book["groups"]]
    slots = {name: lines.strip().splitlines() for name, lines in book["slots"].items()}
    slots |= {name: words.split() for name, words in book["words"].items()}

    def fill(frame: str, group: list[str]) -> str:
        def one(slot: re.Match[str]) -> str:
            forms = {"group": random.choice(group[1:]), "member": group[0]}
            return forms.get(slot[1]) or fill(random.choice(slots[slot[1]]), group)

        return _SLOT.sub(one, frame)

    found: dict[str, dict[str, Any]] = {}
    for kind in book["kinds"]:
        frames = kind["frames"].strip().splitlines()
        for _ in range(round(count * kind["share"])):
            found[fill(random.choice(frames), random.choice(groups))] = kind
    labels = {
        task: [YES if kind[task.key] else NO for kind in found.values()]
        for task in tasks
        if task.is_binary and task.key in ("offensive", "hate")
    }
    return Dataset.of(list(found) if labels else [], labels).only(tasks).all_from(WRITTEN)
