"""A training run: gather, train, save, measure against gold, promote."""

import shutil
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

import numpy as np
from django import conf
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers import artifacts
from classifiers.classifier import Classifier
from classifiers.recipes import DEFAULT_RECIPE, FAST, RECIPES, Recipe
from classifiers.splits import groups_of
from classifiers.training import train
from classifiers.workspace import Workspace
from moderation.accounts.models import User
from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run, Watch, run_here
from moderation.learning import dataset, evaluation, versions
from moderation.learning.models import ModelVersion
from moderation.posts.models import Source
from moderation.posts.services import source_named

MAX_SEED = 2**31 - 1


Settings = Mapping[str, Any]


def under_way() -> Job | None:
    return Job.objects.active().filter(kind=Job.Kind.TRAIN).first()


def request_training(
    *, user: User, recipe: str = DEFAULT_RECIPE, settings: Settings | None = None, target: str = ""
) -> Job:
    """Hand a retrain to the worker, unless one is under way.

    The job checks the settings, since that loads libraries which the web process does without.
    """
    if job := under_way():
        return job
    params = _checked(recipe, settings or {}, target, 0)
    return jobs.enqueue(Job.Kind.TRAIN, params=params, user=user)


def train_here(
    *,
    recipe: str = DEFAULT_RECIPE,
    settings: Settings | None = None,
    target: str = "",
    seed: int = 0,
    watch: Watch,
) -> ModelVersion:
    typed = _recipe(recipe).with_settings(**(settings or {})).stated
    params = _checked(recipe, {name: typed[name] for name in settings or {}}, target, seed)
    result = run_here(Job.Kind.TRAIN, params=params, watch=watch)
    return ModelVersion.objects.get(pk=result["version"])


def _checked(recipe: str, settings: Settings, target: str, seed: int) -> Result:
    """A job's parameters. A run that cannot work is refused before anything is stored."""
    stated = _recipe(recipe).stated
    if not 0 <= seed <= MAX_SEED:
        raise Refused(f"The seed must be from 0 to {MAX_SEED}.")
    dataset.gather(target=_target(target))
    changes = {name: value for name, value in settings.items() if stated.get(name) != value}
    return {"recipe": recipe, "settings": changes, "target": target, "seed": seed}


def _recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise Refused(f"There is no recipe named {name}. Recipes: {', '.join(RECIPES)}.")
    return RECIPES[name]


def _target(name: str) -> Source | None:
    source = source_named(name) if name else None
    if source and source.use == Source.Use.TEST_ONLY:
        raise Refused(
            _("“%(name)s” is only for testing, so nothing is tuned on it.") % {"name": name}
        )
    return source


def run_training(run: Run) -> Result:
    params = {"recipe": DEFAULT_RECIPE, "settings": {}, "target": "", "seed": 0} | run.job.params
    recipe = _recipe(params["recipe"]).with_settings(**params["settings"])
    run.report(gettext_noop("Gathering the labels"), 0)
    data = dataset.gather(target=_target(params["target"]))
    step = gettext_noop("Training")

    def trained(recipe: Recipe, start: float, end: float) -> Classifier:
        run.report(step, start)
        return train(
            data.dataset,
            recipe,
            seed=params["seed"],
            tune_on=data.tune_on,
            dev=data.dev,
            workspace=Workspace(data.unlabelled, conf.settings.HOME / "vectors"),
            progress=lambda share: run.report(step, start + (end - start) * share),
        )

    classifier = trained(recipe, 0.05, 0.88)
    fast = None if recipe.name == FAST else trained(RECIPES[FAST], 0.88, 0.9)
    run.report(gettext_noop("Comparing with gold"), 0.9)
    learned = np.isin(groups_of(data.dataset), classifier.trained_on)
    data.summary["moved_to_dev"] = int((~learned).sum())
    version = ModelVersion(
        folder=f"{timezone.now():%Y%m%d-%H%M%S}-{uuid4().hex[:8]}",
        data_fingerprint=data.fingerprint,
        data=data.summary,
        thresholds={t.key: h.threshold for t, h in classifier.heads.items() if t.is_binary},
        metrics=classifier.out_of_fold,
        findings=classifier.findings,
        created_by=run.job.created_by,
        **params,
    )
    artifacts.save(classifier, version.path)
    try:
        if fast:
            artifacts.save(fast, version.fast_path)
        version.save()
    except BaseException:
        shutil.rmtree(version.path)
        raise
    del classifier  # an encoder is large, and what is measured is the copy on disk
    evaluation.refresh(version)
    versions.promote(version=version)
    run.follow_with(Job.Kind.SCORE)
    return {"version": version.pk}
