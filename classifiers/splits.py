"""Which tasks can be learned, and which texts are held out to tune them."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifiers.data import OWN, UNKNOWN, Dataset, Ints, Mask, Task
from classifiers.errors import NotEnoughLabels
from classifiers.text.normalize import fingerprints

MIN_PER_CLASS = 10
# A dev set will do if every task has the first in two classes, and some task has the second.
DEV_PER_CLASS, AMPLE_PER_CLASS = 5, 25
_DEV_FOLDS = 5  # otherwise one of this many folds of the training texts joins it


def can_learn(counts: Sequence[int], least: int = MIN_PER_CLASS) -> bool:
    """Whether a task whose classes have these numbers of distinct texts can be trained."""
    return sum(count >= least for count in counts) >= 2


def class_counts(task: Task, labels: Ints, groups: Ints) -> list[int]:
    """The number of distinct texts in each class; `groups` holds their fingerprints."""
    return [len(np.unique(groups[labels == index])) for index in range(len(task.classes))]


def groups_of(data: Dataset) -> Ints:
    return np.array(fingerprints(data.texts), np.int64)


def learnable(data: Dataset, groups: Ints) -> list[Task]:
    counts = {task: class_counts(task, labels, groups) for task, labels in data.labels.items()}
    if tasks := [task for task in counts if can_learn(counts[task])]:
        return tasks
    found = {task.key: dict(zip(task.classes, n, strict=True)) for task, n in counts.items()}
    raise NotEnoughLabels(
        f"A task needs {MIN_PER_CLASS} different texts in each of two classes. Found: {found}."
    )


def assign_folds(data: Dataset, groups: Ints, folds: int, seed: int) -> Ints:
    """Duplicates share a fold, and each combination of labels is spread evenly."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    shuffle = np.random.default_rng(seed).permutation(len(first))
    order = np.lexsort([shuffle, *(labels[first] for labels in data.labels.values())])
    fold_of = np.empty(len(first), np.int64)
    fold_of[order] = np.arange(len(first)) % folds
    return fold_of[group_of]


def tuning_folds(
    data: Dataset, groups: Ints, tunes: Mapping[Task, Mask], count: int, seed: int
) -> Ints:
    """Each text's fold, or -1 for one that always trains, since no task needs its score.

    Where own texts exist, a task that other sources must tune holds out only a fifth of theirs.
    """
    own, held = data.sources == OWN, np.zeros(len(groups), bool)
    some = own | (assign_folds(data, groups, _DEV_FOLDS, seed + 1) == 0)
    for task, rows in tunes.items():
        counts = class_counts(task, data.labels[task][rows & some], groups[rows & some])
        held |= rows & some if own.any() and can_learn(counts) else rows
    held = np.isin(groups, groups[held])
    folds = np.full(len(groups), -1)
    folds[held] = assign_folds(data.subset(held), groups[held], count, seed)
    return folds


def with_enough_dev(
    data: Dataset, dev: Dataset, tunes: Mapping[Task, Mask], seed: int, *, always: bool = False
) -> tuple[Dataset, Dataset]:
    """Training and dev texts that share no duplicate. `tunes` marks those that may move to dev.

    A task that still has one class in dev is left out of both.
    """
    groups, dev_groups = groups_of(data), groups_of(dev)
    counts = {task: class_counts(task, labels, dev_groups) for task, labels in dev.labels.items()}
    ample = not always and any(can_learn(each, AMPLE_PER_CLASS) for each in counts.values())
    moved = np.zeros(len(groups), bool)
    for task in data.labels:
        if not (ample and can_learn(counts[task], DEV_PER_CLASS)):
            moved |= tunes[task]
    if moved.any():
        moved[moved] = assign_folds(data.subset(moved), groups[moved], _DEV_FOLDS, seed) == 0
    labels = {
        task: np.concatenate([dev.labels[task], np.where(tunes[task], own, UNKNOWN)[moved]])
        for task, own in data.labels.items()
    }
    tasks = [task for task, own in labels.items() if len(np.unique(own[own != UNKNOWN])) > 1]
    if not tasks:
        raise NotEnoughLabels("The texts that tune a task must hold two classes.")
    kept = ~np.isin(groups, np.concatenate([dev_groups, groups[moved]]))
    texts = [*dev.texts, *data.subset(moved).texts]
    return data.subset(kept).only(tasks), Dataset(texts, labels).only(tasks)
