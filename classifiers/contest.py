"""Whether a new model is worse than an old one, on texts that neither has seen."""

from typing import TypedDict

import numpy as np

from classifiers.data import Ints, Task
from classifiers.evaluation import macro_f1, redrawn

MARGIN = 0.01  # of macro-F1
SURE = 0.8  # the share of resamples in which it must lose by the margin
LEAST = 10  # texts in each of two classes, or the task has no say


class Match(TypedDict):
    n: int
    old: float
    new: float
    interval: list[float]  # of the new one's lead
    has_say: bool
    is_worse: bool


def match(task: Task, truth: Ints, old: Ints, new: Ints) -> Match:
    """A paired bootstrap: both models are scored on each resample of the same texts."""
    shape = (len(task.classes),) * 3
    cells = np.ravel_multi_index((truth, old, new), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    again = redrawn(counts)
    lead = macro_f1(again.sum(axis=-2)) - macro_f1(again.sum(axis=-1))
    has_say = bool((counts.sum(axis=(1, 2)) >= LEAST).sum() >= 2)
    return {
        "n": len(truth),
        "old": float(macro_f1(counts.sum(axis=2))),
        "new": float(macro_f1(counts.sum(axis=1))),
        "interval": np.quantile(lead, [0.025, 0.975]).tolist(),
        "has_say": has_say,
        "is_worse": has_say and bool((lead < -MARGIN).mean() >= SURE),
    }
