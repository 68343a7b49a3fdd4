"""The two ways to get scores that no weight has learned from: on dev, or out of fold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from classifiers.data import (
    OWN,
    UNKNOWN,
    Dataset,
    Ints,
    Mask,
    Progress,
    Task,
    TrainingSet,
    part,
)
from classifiers.fitting import Fitted, fit_folds
from classifiers.recipes import Member, Recipe, Search
from classifiers.splits import groups_of, tuning_folds, with_enough_dev
from classifiers.tuning.search import fit_best
from classifiers.wild.disguises import Mender
from classifiers.wild.letters import Runs
from classifiers.workspace import Workspace


@dataclass(frozen=True)
class Material:
    """Everything that a training may use."""

    data: Dataset
    groups: Ints
    tunes: Mapping[Task, Mask]
    dev: Dataset
    held_out: Ints
    lessons: Dataset
    mender: Mender | None
    workspace: Workspace
    seed: int

    def training_set(self, data: Dataset, dev: Dataset, shared: Mask) -> TrainingSet:
        whole = self._unmasked(data).followed_by(self.lessons)
        return TrainingSet(
            whole.texts,
            whole.labels,
            self._mended(dev),
            self.workspace,
            corpus=data.texts,
            shared=whole.subset(np.append(shared, np.ones(len(self.lessons.texts), bool))),
            origins=whole.origins,
        )

    def _unmasked(self, data: Dataset) -> Dataset:
        """Mended. A text that then turns out to repeat a held-out one is emptied."""
        mended = self._mended(data)
        leaks = np.array([a != b for a, b in zip(data.texts, mended.texts, strict=True)], bool)
        leaks[leaks] = np.isin(groups_of(mended.subset(leaks)), self.held_out)
        texts = ["" if leak else text for text, leak in zip(mended.texts, leaks, strict=True)]
        labels = {task: np.where(leaks, UNKNOWN, own) for task, own in data.labels.items()}
        return replace(data, texts=texts, labels=labels)

    def _mended(self, data: Dataset) -> Dataset:
        return replace(data, texts=self.mender.mended(Runs.of(data.texts))) if self.mender else data


@dataclass(frozen=True)
class OnDev:
    data: TrainingSet
    search: Search
    seed: int
    labels: Mapping[Task, Ints]  # of the held-out scores' rows
    trained_on: Ints
    tuned_on: Ints

    @classmethod
    def of(cls, given: Material, recipe: Recipe) -> Self:
        kept, dev = with_enough_dev(
            given.data, given.dev, given.tunes, given.seed, always=len(recipe.members) > 1
        )
        data = given.training_set(kept, dev, kept.sources != OWN)
        return cls(data, recipe.search, given.seed, dev.labels, groups_of(kept), groups_of(dev))

    def fit(self, member: Member, progress: Progress) -> Fitted:
        return fit_best(member, self.data, self.search, self.seed, progress)


@dataclass(frozen=True)
class OnFolds:
    data: TrainingSet
    folds: Ints
    search: OnDev | None
    seed: int
    labels: Mapping[Task, Ints]
    trained_on: Ints
    tuned_on: Ints

    @classmethod
    def of(cls, given: Material, recipe: Recipe) -> Self:
        folds = tuning_folds(given.data, given.groups, given.tunes, recipe.folds, given.seed)
        data = given.training_set(given.data, Dataset([], {}).only(given.tunes), folds < 0)
        extra = (0, len(given.lessons.texts))
        labels = {
            task: np.where(np.pad(rows & (folds >= 0), extra), data.labels[task], UNKNOWN)
            for task, rows in given.tunes.items()
        }
        search = OnDev.of(given, recipe) if recipe.search.search_minutes else None
        tuned_on = search.tuned_on if search else np.empty(0, np.int64)
        folds = np.pad(folds, extra, constant_values=-1)
        return cls(data, folds, search, given.seed, labels, given.groups, tuned_on)

    def fit(self, member: Member, progress: Progress) -> Fitted:
        if not self.search:
            return fit_folds(member, self.data, self.folds, self.seed, progress)
        best = self.search.fit(member, part(progress, 0, 0.8))
        final = fit_folds(best.member, self.data, self.folds, self.seed, part(progress, 0.8, 1))
        return replace(final, findings=best.findings | final.findings)
