"""Trains a recipe. Stacking, calibration and thresholds see only out-of-fold or dev scores."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from classifiers.classifier import Classifier, Head
from classifiers.data import (
    UNKNOWN,
    Dataset,
    Ints,
    Mask,
    Progress,
    Task,
    no_progress,
    part,
)
from classifiers.ensemble.calibration import Calibrator
from classifiers.ensemble.stacking import Contribution, Raw, Stacking, inputs
from classifiers.ensemble.thresholds import tune_threshold
from classifiers.errors import NotEnoughLabels
from classifiers.evaluation import Report, report
from classifiers.fitting import Fitted
from classifiers.plans import Material, OnDev, OnFolds
from classifiers.recipes import FAST, RECIPES, Recipe
from classifiers.splits import groups_of, learnable
from classifiers.wild.disguises import Mender
from classifiers.wild.lessons import lessons
from classifiers.wild.passages import Passages
from classifiers.workspace import Workspace

_MOST_LESSONS = 6000


def train(
    data: Dataset,
    recipe: Recipe = RECIPES[FAST],
    *,
    seed: int = 0,
    tune_on: Mapping[Task, Mask] | None = None,
    dev: Dataset | None = None,
    held_out: Iterable[int] = (),
    workspace: Workspace | None = None,
    progress: Progress = no_progress,
    announce: Callable[[str], None] = lambda member: None,
) -> Classifier:
    """Learn every task that has enough labels, and leave out the others.

    `tune_on` marks, for a task, the texts that resemble what the classifier will meet. Only they
    set its calibration and threshold. By default all do.

    A recipe without folds, or with a search, uses `dev`. If that is absent or too small, or must
    stack several members, a fifth of the `tune_on` texts join it.

    `held_out` has the fingerprints of texts that neither a built-in lesson nor a training text,
    once its disguise is undone, may repeat.
    """
    groups = groups_of(data)
    data = data.only(learnable(data, groups))
    tunes = {t: (own != UNKNOWN) & (tune_on or {}).get(t, True) for t, own in data.labels.items()}
    dev = (dev or Dataset([], {})).only(data.labels)
    barred = np.append(np.fromiter(held_out, np.int64), groups_of(dev))
    mender = Mender.fit(data.texts) if recipe.guards else None
    count = min(round(recipe.guards.lessons * len(groups)), _MOST_LESSONS) if recipe.guards else 0
    written = lessons(list(data.labels), count, seed)
    written = written.subset(~np.isin(groups_of(written), np.append(barred, groups)))
    workspace = workspace or Workspace()
    given = Material(data, groups, tunes, dev, barred, written, mender, workspace, seed)
    plan = OnFolds.of(given, recipe) if recipe.folds else OnDev.of(given, recipe)

    fitted, efforts = {}, np.cumsum([0, *(member.effort for member in recipe.members.values())])
    for index, (name, member) in enumerate(recipe.members.items()):
        announce(name)
        fitted[name] = plan.fit(member, part(progress, *(efforts[index : index + 2] / efforts[-1])))

    heads, reports, contributions = _stack(recipe, fitted, plan.labels)
    members = {name: fitted[name] for name in next(iter(heads.values())).voters}
    return Classifier(
        recipe.name,
        seed,
        {name: (each.member.model, each.model) for name, each in members.items()},
        heads,
        reports,
        trained_on=np.union1d(plan.trained_on, groups_of(written)),
        tuned_on=np.unique(plan.tuned_on),
        findings={name: each.findings for name, each in members.items() if each.findings},
        contributions=contributions,
        mender=mender,
        passages=Passages(next(iter(members))) if recipe.guards else None,
    )


def _stack(
    recipe: Recipe, fitted: Mapping[str, Fitted], labels: Mapping[Task, Ints]
) -> tuple[dict[Task, Head], dict[str, Report], dict[str, Contribution]]:
    names = list(fitted)
    keep = names[:1] if recipe.guards and recipe.guards.drop_members else names
    raw = {name: each.held_out for name, each in fitted.items()}
    contributions = Stacking(raw, labels).choose(keep)
    raw = {n: own for n, own in raw.items() if n not in contributions or contributions[n]["kept"]}
    heads, reports = {}, {}
    for task, own in labels.items():
        helpers = Stacking(raw, labels).helpers(task) if recipe.guards else ()
        heads[task], reports[task.key] = _tune(task, helpers, raw, own)
    return heads, reports, contributions


def _tune(task: Task, helpers: tuple[Task, ...], raw: Raw, labels: Ints) -> tuple[Head, Report]:
    rows = labels != UNKNOWN
    labels, classes = labels[rows], len(task.classes)
    if len(np.unique(labels)) < 2:
        raise NotEnoughLabels(f"The texts that tune {task.key} must hold two classes.")
    together = inputs(raw, [task, *helpers])[rows]
    stack = Calibrator.fit(together, labels, classes)
    voters = {name: Calibrator.fit(own[task][rows], labels, classes) for name, own in raw.items()}
    probabilities = stack(together)
    threshold = tune_threshold(probabilities[:, 1], labels == 1) if task.is_binary else None
    head = Head(stack, voters, threshold, helpers)
    return head, report(task, labels, head.verdicts(probabilities))
