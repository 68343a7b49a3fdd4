"""ESOTP's stacker: five kinds of classifier over yes-or-no votes, each tuned, then averaged."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from scipy.special import logit

from classifiers import estimators
from classifiers.data import Arrays, Floats, Mask
from classifiers.ensemble.calibration import Calibrator
from classifiers.packing import nest, under

_FOLDS = 5


def _grids(voters: int) -> dict[str, dict[str, list[Any]]]:
    return {
        "bernoulli": {"alpha": [1.0]},
        "lr": {"C": [0.01, 0.03, 0.1, 1.0], "intercept_scaling": [10.0]},
        "rbf": {"C": [0.1, 1.0], "gamma": [0.3 / voters, 1 / voters]},
        "knn": {"n_neighbors": [5, 15, 45]},
        "rf": {"n_estimators": [40], "max_depth": [2, 5], "criterion": ["gini", "entropy"]},
    }


@dataclass(frozen=True)
class Committee:
    """With no members, which is what too few examples give, it goes by the share of votes."""

    arrays: Arrays

    @classmethod
    def fit(cls, votes: Floats, positive: Mask, seed: int) -> tuple[Self, Floats, dict[str, Any]]:
        """Also returns each row's score from members that never saw it, and their settings."""
        from sklearn.metrics import log_loss
        from sklearn.model_selection import StratifiedKFold

        if min(positive.sum(), (~positive).sum()) < _FOLDS:
            return cls({}), cls({})(votes), {}
        folds = list(
            StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(votes, positive)
        )

        def trial(kind: str, settings: dict[str, Any]) -> tuple[Calibrator, Floats]:
            raw = np.empty((len(votes), 1))
            for learn, held in folds:
                fitted = estimators.fit(kind, votes[learn], positive[learn], seed, **settings)
                raw[held, 0] = estimators.score(fitted, votes[held])
            calibrator = Calibrator.fit(raw, positive.astype(int), 2)
            return calibrator, calibrator(raw)[:, 1]

        arrays: Arrays = {}
        held_out, chosen = [], {}
        for kind, grid in _grids(votes.shape[1]).items():
            trials = [(settings, *trial(kind, settings)) for settings in _combinations(grid)]
            chosen[kind], calibrator, odds = min(trials, key=lambda t: log_loss(positive, t[2]))
            fitted = estimators.fit(kind, votes, positive, seed, **chosen[kind])
            arrays |= nest(kind, fitted) | {f"calibrators/{kind}": calibrator.weights}
            held_out.append(odds)
        return cls(arrays), _mean_logit(held_out), chosen

    def __call__(self, votes: Floats) -> Floats:
        odds = [
            Calibrator(weights)(estimators.score(under(kind, self.arrays), votes)[:, None])[:, 1]
            for kind, weights in sorted(under("calibrators", self.arrays).items())
        ]
        return _mean_logit(odds or [(votes.sum(axis=1) + 0.5) / (votes.shape[1] + 1)])


def _mean_logit(odds: list[Floats]) -> Floats:
    scores: Floats = logit(np.mean(odds, axis=0).clip(1e-6, 1 - 1e-6))
    return scores


def _combinations(grid: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
