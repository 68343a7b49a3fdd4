"""From raw scores to probabilities. Given several members' scores, this also stacks them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from classifiers.data import Floats, Ints

_NEVER = -50.0  # the logit of a class that had no examples


@dataclass(frozen=True)
class Calibrator:
    weights: Floats  # a row for each raw score, and a last row of biases; a column for each class

    @classmethod
    def fit(cls, raw: Floats, labels: Ints, classes: int) -> Self:
        """`raw` must come from models that did not learn from these texts."""
        from sklearn.linear_model import LogisticRegression  # scoring does not need it

        # A small training set gives small margins; scaling makes the penalty mean the same.
        # Uncentred, a rare class's nearly constant score would keep the solver from converging.
        centre, scale = raw.mean(axis=0), np.maximum(raw.std(axis=0), 1e-6)
        fitted = LogisticRegression(max_iter=1000).fit((raw - centre) / scale, labels)
        slopes = fitted.coef_.T / scale[:, None]
        learned = np.vstack([slopes, fitted.intercept_ - centre @ slopes])
        if len(fitted.classes_) == 2:
            learned = np.column_stack([np.zeros(len(learned)), learned])
        weights = np.zeros((len(learned), classes))
        weights[-1] = _NEVER
        weights[:, fitted.classes_] = learned
        return cls(weights)

    def logits(self, raw: Floats) -> Floats:
        """A binary task's first column is zero."""
        logits: Floats = raw @ self.weights[:-1] + self.weights[-1]
        return logits

    def __call__(self, raw: Floats) -> Floats:
        return softmax(self.logits(raw))


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
