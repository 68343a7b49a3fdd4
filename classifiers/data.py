"""What a classifier learns from: tasks, and texts that may lack a label for any of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

# Called with the share of the work that is done. Raising from it cancels the work.
Progress = Callable[[float], None]

NO, YES = BINARY = ("no", "yes")
UNKNOWN = -1


@dataclass(frozen=True)
class Task:
    key: str
    classes: tuple[str, ...] = BINARY

    @property
    def is_binary(self) -> bool:
        return self.classes == BINARY

    @property
    def width(self) -> int:
        """How many raw scores a model gives a text: one for "yes", or one for each class."""
        return 1 if self.is_binary else len(self.classes)


@dataclass(frozen=True)
class Dataset:
    texts: Sequence[str]
    labels: Mapping[Task, Ints]  # for each text, the index of its class, or UNKNOWN

    @classmethod
    def of(cls, texts: Sequence[str], labels: Mapping[Task, Sequence[str | None]]) -> Self:
        """From class names, with None where a text has no label."""
        indexed = {}
        for task, names in labels.items():
            if len(names) != len(texts):
                raise ValueError(f"{task.key} has {len(names)} labels for {len(texts)} texts.")
            index = {None: UNKNOWN} | {name: i for i, name in enumerate(task.classes)}
            if strays := set(names) - set(index):
                raise ValueError(f"{task.key} takes {task.classes} or None, not {strays}.")
            indexed[task] = np.array([index[name] for name in names], dtype=np.int16)
        return cls(texts, indexed)

    def subset(self, rows: Mask) -> "Dataset":
        texts = [self.texts[row] for row in np.flatnonzero(rows).tolist()]
        return Dataset(texts, {task: labels[rows] for task, labels in self.labels.items()})


def no_progress(share: float) -> None:
    """The default for callers that do not watch."""
