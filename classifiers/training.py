"""Trains a recipe. Calibration and thresholds see only out-of-fold or dev scores."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from classifiers.classifier import Classifier, Head, raw_scores
from classifiers.data import (
    UNKNOWN,
    Dataset,
    Floats,
    Ints,
    Mask,
    Progress,
    Task,
    TrainingSet,
    no_progress,
    part,
)
from classifiers.ensemble.calibration import Calibrator
from classifiers.ensemble.thresholds import tune_threshold
from classifiers.errors import NotEnoughLabels
from classifiers.evaluation import Report, report
from classifiers.fitting import Fitted, fit
from classifiers.recipes import DEFAULT_RECIPE, RECIPES, Member, Recipe
from classifiers.splits import assign_folds, groups_of, learnable, with_enough_dev
from classifiers.tuning.search import fit_best
from classifiers.workspace import Workspace


def train(
    data: Dataset,
    recipe: Recipe = RECIPES[DEFAULT_RECIPE],
    *,
    seed: int = 0,
    tune_on: Mapping[Task, Mask] | None = None,
    dev: Dataset | None = None,
    workspace: Workspace | None = None,
    progress: Progress = no_progress,
) -> Classifier:
    """Learn every task that has enough labels, and leave out the others.

    `tune_on` marks, for a task, the texts that resemble what the classifier will meet. Only they
    set its calibration and threshold. By default all do.

    A recipe without folds, or with a search, uses `dev`. If that is absent or too small, a fifth
    of the `tune_on` texts join it.
    """
    groups = groups_of(data)
    data = data.only(learnable(data, groups))
    tunes = {t: (own != UNKNOWN) & (tune_on or {}).get(t, True) for t, own in data.labels.items()}
    workspace, nothing = workspace or Workspace(), Dataset([], {}).only(data.labels)
    whole = split = TrainingSet(data.texts, data.labels, nothing, workspace)
    if not recipe.folds or recipe.search.search_minutes:
        kept, dev = with_enough_dev(data, (dev or nothing).only(data.labels), tunes, seed)
        split = TrainingSet(kept.texts, kept.labels, dev, workspace)

    fitted: dict[str, Fitted] = {}
    for index, (name, member) in enumerate(recipe.members.items()):
        own = part(progress, index / len(recipe.members), (index + 1) / len(recipe.members))
        if not recipe.folds:
            fitted[name] = fit_best(member, split, recipe.search, seed, own)
            continue
        findings = {}
        if recipe.search.search_minutes:
            best = fit_best(member, split, recipe.search, seed, part(own, 0, 0.8))
            member, findings, own = best.member, best.findings, part(own, 0.8, 1)
        final = _fit_folds(member, whole, groups, recipe.folds, seed, own)
        fitted[name] = replace(final, findings=findings | final.findings)

    heads, reports = {}, {}
    for task, labels in (whole if recipe.folds else split.dev).labels.items():
        rows = tunes[task] if recipe.folds else labels != UNKNOWN
        raw = {name: each.held_out[task][rows] for name, each in fitted.items()}
        heads[task], reports[task.key] = _tune(task, raw, labels[rows])
    return Classifier(
        recipe.name,
        seed,
        {name: (each.member.model, each.model) for name, each in fitted.items()},
        heads,
        reports,
        trained_on=np.unique(groups if recipe.folds else groups_of(split)),
        tuned_on=np.unique(groups_of(split.dev)),
        findings={name: each.findings for name, each in fitted.items() if each.findings},
    )


def _fit_folds(
    member: Member, data: TrainingSet, groups: Ints, count: int, seed: int, progress: Progress
) -> Fitted:
    """A model of all the texts, with their out-of-fold scores."""
    folds = assign_folds(data, groups, count, seed)
    steps = [part(progress, i / (count + 1), (i + 1) / (count + 1)) for i in range(count + 1)]
    held_out: dict[Task, Floats] = {t: np.zeros((len(groups), t.width)) for t in data.labels}
    for fold in range(count):
        others = data.subset(folds != fold)
        own = replace(data, texts=others.texts, labels=others.labels)
        model = fit(member, own, seed, steps[fold]).model
        for task, scores in raw_scores(model, data.subset(folds == fold).texts).items():
            held_out[task][folds == fold] = scores
    return replace(fit(member, data, seed, steps[-1]), held_out=held_out)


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
