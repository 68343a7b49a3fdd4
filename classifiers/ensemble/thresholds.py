"""The probability above which a binary task flags a text."""

import numpy as np

from classifiers.data import Floats, Mask
from classifiers.evaluation import macro_f1

_LOGITS = np.linspace(-5, 5, 201)
_SMOOTHING = 0.25  # in logits


def tune_threshold(scores: Floats, positive: Mask) -> float:
    """The threshold with the best macro-F1.

    The curve is smoothed first: its highest single point owes more to luck than its broad peak.
    """
    candidates = 1 / (1 + np.exp(-_LOGITS))
    confusions = np.empty((len(candidates), 2, 2))
    for truth, group in enumerate((scores[~positive], scores[positive])):
        passed = np.searchsorted(np.sort(group), candidates)
        confusions[:, truth] = np.column_stack([passed, len(group) - passed])
    kernel = np.exp(-0.5 * ((_LOGITS[:, None] - _LOGITS) / _SMOOTHING) ** 2)
    smooth = kernel @ macro_f1(confusions) / kernel.sum(axis=1)
    # Among equals, the one nearest to even odds.
    return float(candidates[np.argmax(smooth - 1e-9 * np.abs(_LOGITS))])
