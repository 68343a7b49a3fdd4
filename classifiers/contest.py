"""Whether a new model is worse than an old one, on texts that neither has seen."""

from typing import TypedDict

import numpy as np

from classifiers.data import Ints, Task
from classifiers.evaluation import macro_f1, redrawn
from classifiers.splits import can_learn

MARGIN = 0.01  # of macro-F1
SURE = 0.8  # the share of resamples in which it must lose by the margin
LEAST, LEAST_PER_CLASS = 50, 10  # texts, and in each of two classes, or the task has no say
NEAR, SURE_NEAR = 0.05, 0.9  # finding no loss proves little, unless a large one is ruled out


class Match(TypedDict):
    n: int
    old: float
    new: float
    interval: list[float]  # of the new one's lead
    has_say: bool
    is_worse: bool
    is_near: bool  # or better


def match(task: Task, truth: Ints, old: Ints, new: Ints) -> Match:
    """A paired bootstrap: both models are scored on each resample of the same texts."""
    shape = (len(task.classes),) * 3
    cells = np.ravel_multi_index((truth, old, new), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    again = redrawn(counts)
    lead = macro_f1(again.sum(axis=-2)) - macro_f1(again.sum(axis=-1))
    has_say = len(truth) >= LEAST and can_learn(counts.sum(axis=(1, 2)).tolist(), LEAST_PER_CLASS)
    return {
        "n": len(truth),
        "old": float(macro_f1(counts.sum(axis=2))),
        "new": float(macro_f1(counts.sum(axis=1))),
        "interval": np.quantile(lead, [0.025, 0.975]).tolist(),
        "has_say": has_say,
        "is_worse": has_say and bool((lead < -MARGIN).mean() >= SURE),
        "is_near": has_say and bool((lead > -NEAR).mean() >= SURE_NEAR),
    }
