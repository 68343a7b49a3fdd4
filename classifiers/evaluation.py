"""Metrics. Confusion matrices have a row for each true class and a column for each verdict."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from classifiers.data import UNKNOWN, Floats, Ints, Mask, Task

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


class Estimate(NamedTuple):
    """A figure, and its 95% bootstrap interval over the texts."""

    value: float
    low: float
    high: float


def redrawn(counts: Ints, times: int = _RESAMPLES) -> Ints:
    """A stack of bootstrap resamples. Resampling texts is the same as redrawing their counts."""
    n = int(counts.sum())
    drawn = np.random.default_rng(0).multinomial(n, counts.ravel() / n, times)
    return drawn.reshape(-1, *counts.shape)


def estimate(figure: Callable[[Ints], Floats], counts: Ints, again: Ints) -> Estimate | None:
    """None where the figure is a share of nothing."""
    with np.errstate(invalid="ignore"):
        value, others = float(figure(counts)), figure(again)
    return None if np.isnan(value) else Estimate(value, *np.nanquantile(others, [0.025, 0.975]))


def share(hits: int, count: int) -> Estimate | None:
    """With Wilson's interval: a bootstrap would be sure that what it never saw cannot happen."""
    if not count:
        return None
    z2 = 1.96**2
    middle = (hits + z2 / 2) / (count + z2)
    reach = (z2 * (hits * (count - hits) / count + z2 / 4)) ** 0.5 / (count + z2)
    return Estimate(hits / count, max(middle - reach, 0), min(middle + reach, 1))


def estimates(matrix: Ints, of: int | None = None) -> dict[str, Estimate | None]:
    """Figures of the whole matrix, and of the class `of`, which for two classes is the second."""
    figures: dict[str, Callable[[Ints], Floats]] = {
        "macro_f1": macro_f1,
        "accuracy": lambda m: m.trace(axis1=-2, axis2=-1) / n,
    }
    n, at = matrix.sum(), 1 if of is None else of
    if of is not None or len(matrix) == 2:

        def given(m: Ints) -> Any:
            return m[..., at].sum(axis=-1)

        def real(m: Ints) -> Any:
            return m[..., at, :].sum(axis=-1)

        figures |= {
            "precision": lambda m: m[..., at, at] / given(m),
            "recall": lambda m: m[..., at, at] / real(m),
            "specificity": lambda m: 1 - (given(m) - m[..., at, at]) / (n - real(m)),
            "f1": lambda m: 2 * m[..., at, at] / (given(m) + real(m)),
        }
    again = redrawn(matrix)
    return {name: estimate(figure, matrix, again) for name, figure in figures.items()}


def confusion(task: Task, truth: Ints, verdicts: Ints) -> Ints:
    k = len(task.classes)
    return np.bincount(truth.astype(np.int64) * k + verdicts, minlength=k * k).reshape(k, k)


def macro_f1(matrix: NDArray[Any]) -> Floats:
    """The mean F1 of the classes that occur, for one matrix or a stack of them."""
    hits = np.diagonal(matrix, axis1=-2, axis2=-1)
    sizes = matrix.sum(axis=-1) + matrix.sum(axis=-2)
    mean: Floats = (2 * hits / np.maximum(sizes, 1)).sum(axis=-1) / (sizes > 0).sum(axis=-1)
    return mean


def average_precision(scores: Floats, positive: Mask) -> float:
    """The mean, over the positive texts, of the precision of flagging from that text's score up."""
    own = np.sort(scores[positive])
    flagged = len(scores) - np.searchsorted(np.sort(scores), own)
    return float(np.mean((len(own) - np.searchsorted(own, own)) / flagged)) if len(own) else 0.0


def merit(scores: Mapping[Task, Floats], labels: Mapping[Task, Ints]) -> float:
    """One figure to compare models by: average precision, with each class weighted by its size.

    It needs no threshold, and on a dev set it is much steadier than macro-F1.
    """
    total = weight = 0.0
    for task in (task for task in scores if task in labels):
        known = labels[task] != UNKNOWN
        for column, index in zip(scores[task][known].T, task.scored_classes, strict=True):
            positive = labels[task][known] == index
            total += positive.sum() * average_precision(column, positive)
            weight += positive.sum()
    return float(total / max(weight, 1))


def report(task: Task, truth: Ints, verdicts: Ints) -> Report:
    """How well `verdicts` match `truth`, with a 95% bootstrap interval over the texts."""
    n = len(truth)
    if not n:
        raise ValueError("A report needs at least one labelled text.")
    matrix = confusion(task, truth, verdicts)

    def shares(totals: Ints) -> list[float | None]:
        return [float(matrix[i, i] / total) if total else None for i, total in enumerate(totals)]

    return {
        "n": n,
        "classes": list(task.classes),
        "confusion": matrix.tolist(),
        "macro_f1": float(macro_f1(matrix)),
        "macro_f1_interval": np.quantile(macro_f1(redrawn(matrix)), [0.025, 0.975]).tolist(),
        "accuracy": float(matrix.trace() / n),
        "precision": shares(matrix.sum(axis=0)),
        "recall": shares(matrix.sum(axis=1)),
    }
