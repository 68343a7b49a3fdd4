"""Figures and curves for a binary task, from each text's score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats, Ints, Mask
from classifiers.evaluation import Estimate, estimate, redrawn

_RESAMPLES = 500
_BINS = 10


@dataclass(frozen=True)
class Ranking:
    scores: Floats  # the distinct ones, falling
    counts: Ints  # how many texts have each: a row for "no", and a row for "yes"

    @classmethod
    def of(cls, scores: Floats, positive: Mask) -> Self:
        distinct, at = np.unique(-scores, return_inverse=True)
        rows = [np.bincount(at[own], minlength=len(distinct)) for own in (~positive, positive)]
        return cls(-distinct, np.array(rows))

    @property
    def has_both(self) -> bool:
        return bool(self.counts.sum(axis=1).all())

    def auc(self) -> Estimate | None:
        """The chance that a "yes" outscores a "no", with a tie counting half."""

        def area(counts: NDArray[Any]) -> Floats:
            no, yes = counts[..., 0, :], counts[..., 1, :]
            pairs = (no * (yes.cumsum(axis=-1) - yes / 2)).sum(axis=-1)
            found: Floats = pairs / (no.sum(axis=-1) * yes.sum(axis=-1))
            return found

        return self._estimate(area)

    def calibration_error(self) -> Estimate | None:
        """The mean gap between score and share of "yes", over ten bins of equal width."""

        def error(counts: NDArray[Any]) -> Floats:
            sizes = counts.sum(axis=-2)
            gaps = (counts[..., 1, :] - sizes * self.scores) @ self._bins()
            found: Floats = np.abs(gaps).sum(axis=-1) / sizes.sum(axis=-1)
            return found

        return self._estimate(error)

    def roc(self) -> Floats:
        """Rows of the share of false alarms, and recall."""
        flagged = self.counts.cumsum(axis=1)
        return np.vstack([[0, 0], (flagged / flagged[:, -1:]).T])

    def precision_recall(self) -> Floats:
        """Rows of recall and precision."""
        no, yes = self.counts.cumsum(axis=1)
        return np.column_stack([yes / yes[-1], yes / (no + yes)])

    def reliability(self) -> Floats:
        """For each bin that has texts: their mean score, their share of "yes", and their number."""
        sizes = self.counts.sum(axis=0)
        total, yes, count = np.array([sizes * self.scores, self.counts[1], sizes]) @ self._bins()
        used = count > 0
        return np.column_stack([total[used] / count[used], yes[used] / count[used], count[used]])

    def _bins(self) -> Floats:
        return np.eye(_BINS).take(np.minimum(self.scores * _BINS, _BINS - 1).astype(int), axis=0)

    def _estimate(self, figure: Callable[[NDArray[Any]], Floats]) -> Estimate | None:
        return estimate(figure, self.counts, redrawn(self.counts, _RESAMPLES))
