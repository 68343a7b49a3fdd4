"""Metrics. Confusion matrices have a row for each true class and a column for each verdict."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats, Ints, Task

_RESAMPLES = 2000


class Report(TypedDict):
    n: int
    classes: list[str]
    confusion: list[list[int]]
    macro_f1: float
    macro_f1_interval: list[float]
    accuracy: float
    precision: list[float | None]  # for each class; None where nothing was given that class
    recall: list[float | None]  # None where the class has no examples


def macro_f1(confusion: NDArray[Any]) -> Floats:
    """The mean F1 of the classes that occur, for one matrix or a stack of them."""
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    sizes = confusion.sum(axis=-1) + confusion.sum(axis=-2)
    mean: Floats = (2 * hits / np.maximum(sizes, 1)).sum(axis=-1) / (sizes > 0).sum(axis=-1)
    return mean


def report(task: Task, truth: Ints, verdicts: Ints) -> Report:
    """How well `verdicts` match `truth`, with a 95% bootstrap interval over the texts."""
    n, k = len(truth), len(task.classes)
    if not n:
        raise ValueError("A report needs at least one labelled text.")
    cells = np.bincount(truth.astype(np.int64) * k + verdicts, minlength=k * k)
    confusion = cells.reshape(k, k)
    # Resampling texts is the same as redrawing the cells' counts.
    redrawn = np.random.default_rng(0).multinomial(n, cells / n, _RESAMPLES).reshape(-1, k, k)

    def shares(totals: Ints) -> list[float | None]:
        return [float(confusion[i, i] / total) if total else None for i, total in enumerate(totals)]

    return {
        "n": n,
        "classes": list(task.classes),
        "confusion": confusion.tolist(),
        "macro_f1": float(macro_f1(confusion)),
        "macro_f1_interval": np.quantile(macro_f1(redrawn), [0.025, 0.975]).tolist(),
        "accuracy": float(confusion.trace() / n),
        "precision": shares(confusion.sum(axis=0)),
        "recall": shares(confusion.sum(axis=1)),
    }
