"""What a classifier learns from: tasks, and texts that may lack a label for any of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.workspace import Workspace

Arrays = dict[str, NDArray[Any]]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

# Called with the share of the work that is done. Raising from it cancels the work.
Progress = Callable[[float], None]

NO, YES = BINARY = ("no", "yes")
UNKNOWN = -1
OWN, WRITTEN = 0, -1  # origins; an auxiliary source's is any number above 0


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

    @property
    def scored_classes(self) -> range:
        """The index of the class that each raw score speaks for."""
        return range(len(self.classes) - self.width, len(self.classes))


@dataclass(frozen=True)
class Dataset:
    texts: Sequence[str]
    labels: Mapping[Task, Ints]  # for each text, the index of its class, or UNKNOWN
    origins: Ints | None = field(default=None, kw_only=True)  # for each text; by default OWN

    @property
    def sources(self) -> Ints:
        return np.full(len(self.texts), OWN) if self.origins is None else self.origins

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

    def subset(self, rows: Mask) -> Self:
        texts = [self.texts[row] for row in np.flatnonzero(rows).tolist()]
        labels = {task: own[rows] for task, own in self.labels.items()}
        return replace(self, texts=texts, labels=labels, origins=self.sources[rows])

    def only(self, tasks: Iterable[Task]) -> Self:
        """With exactly these tasks. One that it lacks is unknown for every text."""
        unknown = np.full(len(self.texts), UNKNOWN, np.int16)
        return replace(self, labels={task: self.labels.get(task, unknown) for task in tasks})

    def all_from(self, origin: int) -> Self:
        return replace(self, origins=np.full(len(self.texts), origin))

    def followed_by(self, other: "Dataset") -> "Dataset":
        labels = {task: np.append(own, other.labels[task]) for task, own in self.labels.items()}
        origins = np.append(self.sources, other.sources)
        return Dataset([*self.texts, *other.texts], labels, origins=origins)


@dataclass(frozen=True)
class TrainingSet(Dataset):
    """What a model's `fit` gets. Its weights learn from these texts alone."""

    dev: Dataset  # the same tasks on other texts: for early stopping, pruning and stacking
    workspace: Workspace
    corpus: Sequence[str] | None = None  # for word vectors, in place of `texts`; has no labels
    shared: Dataset | None = None  # those of the texts that no fold holds out


def by_task(scores: Floats, tasks: Sequence[Task]) -> dict[Task, Floats]:
    """Split a matrix that has every task's raw scores side by side."""
    ends = accumulate(task.width for task in tasks)
    return {task: scores[:, end - task.width : end] for task, end in zip(tasks, ends, strict=True)}


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes the whole from `start` to `end`."""
    return lambda share: progress(end if share >= 1 else start + (end - start) * share)


def no_progress(share: float) -> None:
    """The default for callers that do not watch."""
