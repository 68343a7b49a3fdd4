"""Chooses what each task's stacker reads, and says what each member adds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from classifiers.data import UNKNOWN, Floats, Ints, Task
from classifiers.ensemble.calibration import Calibrator
from classifiers.evaluation import average_precision
from classifiers.splits import MIN_PER_CLASS

Raw = Mapping[str, Mapping[Task, Floats]]  # member: task: raw scores

_FOLDS = 5
_WORTH = 2.0  # nats of cross-validated log-likelihood; a smaller gain is likely luck


class Contribution(TypedDict):
    kept: bool
    alone: dict[str, float]  # by binary task, its average precision
    adds: dict[str, float]  # the stack's average precision, less that of the stack without it


def inputs(raw: Raw, tasks: Sequence[Task]) -> Floats:
    return np.hstack([own[task] for task in tasks for own in raw.values()])


@dataclass(frozen=True)
class Stacking:
    raw: Raw  # out of fold or on dev
    labels: Mapping[Task, Ints]  # unknown where a text does not tune the task

    @property
    def _judges(self) -> list[Task]:
        """The tasks with enough of both answers to compare two stackers on."""
        return [
            task
            for task, own in self.labels.items()
            if task.is_binary and min((own == 0).sum(), (own == 1).sum()) >= MIN_PER_CLASS
        ]

    def _trial(self, members: Sequence[str], task: Task, *helpers: Task) -> tuple[float, float]:
        """The cross-validated log-likelihood and average precision of one stacker."""
        known = self.labels[task] != UNKNOWN
        truth = self.labels[task][known]
        raw = inputs({name: self.raw[name] for name in members}, [task, *helpers])[known]
        folds, odds = np.argsort(np.argsort(truth, kind="stable")) % _FOLDS, np.empty(len(truth))
        for held in (folds == fold for fold in range(_FOLDS)):
            odds[held] = Calibrator.fit(raw[~held], truth[~held], 2)(raw[held])[:, 1]
        likelihood = np.log(np.where(truth, odds, 1 - odds).clip(1e-9)).sum()
        return float(likelihood), average_precision(odds, truth == 1)

    def choose(self, keep: Sequence[str]) -> dict[str, Contribution]:
        """Drops, weakest first, each member outside `keep` that the stack is as good without."""
        members, tasks, found = list(self.raw), self._judges, {}
        while len(members) > 1 and tasks:
            whole, gains = np.array([self._trial(members, task) for task in tasks]), {}
            for name in members:
                others = [other for other in members if other != name]
                gains[name] = whole - [self._trial(others, task) for task in tasks]
                adds = {
                    t.key: float(gain) for t, gain in zip(tasks, gains[name][:, 1], strict=True)
                }
                alone = {task.key: self._trial([name], task)[1] for task in tasks}
                found[name] = Contribution(kept=True, alone=alone, adds=adds)
            worth = {name: gains[name][:, 0].sum() for name in members if name not in keep}
            weakest = min(worth, key=worth.__getitem__, default=None)
            if weakest is None or worth[weakest] > 0:
                break
            members.remove(weakest)
            found[weakest]["kept"] = False
        return found

    def helpers(self, task: Task) -> tuple[Task, ...]:
        """The one other task, if any, whose scores help: a hateful post is an offensive one."""
        if task not in self._judges:
            return ()
        members = list(self.raw)
        options = {(): self._trial(members, task)[0] + _WORTH} | {
            (other,): self._trial(members, task, other)[0]
            for other in self.labels
            if other.is_binary and other != task
        }
        return max(options, key=options.__getitem__)
