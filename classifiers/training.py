"""Trains a recipe. Calibration and thresholds see only out-of-fold scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifiers import models
from classifiers.classifier import Classifier, Head, raw_scores
from classifiers.data import UNKNOWN, Dataset, Floats, Ints, Mask, Progress, Task, no_progress
from classifiers.ensemble.calibration import Calibrator
from classifiers.ensemble.thresholds import tune_threshold
from classifiers.errors import NotEnoughLabels
from classifiers.evaluation import Report, report
from classifiers.models.contract import Model
from classifiers.recipes import DEFAULT_RECIPE, RECIPES, Member, Recipe
from classifiers.text.normalize import fingerprints

MIN_PER_CLASS = 10


def can_learn(counts: Sequence[int], least: int = MIN_PER_CLASS) -> bool:
    """Whether a task whose classes have these numbers of distinct texts can be trained."""
    return sum(count >= least for count in counts) >= 2


def class_counts(task: Task, labels: Ints, groups: Ints) -> list[int]:
    """The number of distinct texts in each class; `groups` holds their fingerprints."""
    return [len(np.unique(groups[labels == index])) for index in range(len(task.classes))]


def train(
    data: Dataset,
    recipe: Recipe = RECIPES[DEFAULT_RECIPE],
    *,
    seed: int = 0,
    tune_on: Mapping[Task, Mask] | None = None,
    progress: Progress = no_progress,
) -> Classifier:
    """Learn every task that has enough labels, and leave out the others.

    `tune_on` marks, for a task, the texts that resemble what the classifier will meet. Only they
    set its calibration and threshold. By default all do.
    """
    groups = np.array(fingerprints(data.texts), dtype=np.int64)
    counts = {task: class_counts(task, labels, groups) for task, labels in data.labels.items()}
    data = Dataset(data.texts, {t: data.labels[t] for t in counts if can_learn(counts[t])})
    if not data.labels:
        found = {task.key: dict(zip(task.classes, n, strict=True)) for task, n in counts.items()}
        raise NotEnoughLabels(
            f"A task needs {MIN_PER_CLASS} different texts in each of two classes. Found: {found}."
        )

    fits, done = len(recipe.members) * (recipe.folds + 1), 0

    def fit(member: Member, part: Dataset) -> Model:
        nonlocal done
        model = models.build(member.model, member.settings)
        model.fit(part, seed=seed, progress=lambda share: progress((done + share) / fits))
        done += 1
        return model

    folds = assign_folds(data, groups, recipe.folds, seed)
    held_out: dict[Task, dict[str, Floats]] = {
        task: {name: np.zeros((len(groups), task.width)) for name in recipe.members}
        for task in data.labels
    }
    members = {}
    for name, member in recipe.members.items():
        for fold in range(recipe.folds):
            model = fit(member, data.subset(folds != fold))
            for task, scores in raw_scores(model, data.subset(folds == fold).texts).items():
                held_out[task][name][folds == fold] = scores
        members[name] = (member.model, fit(member, data))

    heads, reports = {}, {}
    for task, labels in data.labels.items():
        rows = (labels != UNKNOWN) & (tune_on or {}).get(task, True)
        raw = {name: scores[rows] for name, scores in held_out[task].items()}
        heads[task], reports[task.key] = _tune(task, raw, labels[rows])
    return Classifier(recipe.name, seed, members, heads, reports, np.unique(groups))


def assign_folds(data: Dataset, groups: Ints, folds: int, seed: int) -> Ints:
    """Duplicates share a fold, and each combination of labels is spread evenly."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    shuffle = np.random.default_rng(seed).permutation(len(first))
    order = np.lexsort([shuffle, *(labels[first] for labels in data.labels.values())])
    fold_of = np.empty(len(first), np.int64)
    fold_of[order] = np.arange(len(first)) % folds
    return fold_of[group_of]


def _tune(task: Task, raw: Mapping[str, Floats], labels: Ints) -> tuple[Head, Report]:
    if len(np.unique(labels)) < 2:
        raise NotEnoughLabels(f"The texts that tune {task.key} must hold two classes.")
    together = np.hstack(list(raw.values()))
    stack = Calibrator.fit(together, labels, len(task.classes))
    voters = {name: Calibrator.fit(own, labels, len(task.classes)) for name, own in raw.items()}
    probabilities = stack(together)
    threshold = tune_threshold(probabilities[:, 1], labels == 1) if task.is_binary else None
    head = Head(stack, voters, threshold)
    return head, report(task, labels, head.verdicts(probabilities))
