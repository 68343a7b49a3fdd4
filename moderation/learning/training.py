"""A training run: gather, train, save, measure, pass the gate, prune."""

from typing import Any
from uuid import uuid4

import numpy as np
from django import conf
from django.utils import timezone
from django.utils.translation import gettext_noop

from classifiers.classifier import Classifier
from classifiers.hardware import device_kind
from classifiers.recipes import FAST, RECIPES, Recipe, default_recipe
from classifiers.splits import groups_of
from classifiers.training import train
from classifiers.workspace import Workspace
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.learning import dataset, evaluation, folders, gate, retraining, thresholds, versions
from moderation.learning.dataset import TrainingData
from moderation.learning.models import ModelVersion, RetrainPlan


def run_training(run: Run) -> Result:
    """Besides what a version records, the job may have these switches.

    `force` trains though nothing has changed, and `promote` overrules the gate. `stopgap` says
    that the recipe was named only to have a model soon, so that retrains should not repeat it.
    """
    params = run.job.params
    asked: dict[str, Any] = {
        "recipe": params.get("recipe") or default_recipe(),
        "settings": params.get("settings", {}),
        "target": params.get("target", ""),
        "seed": params.get("seed", 0),
    }
    recipe = retraining.recipe_named(asked["recipe"]).with_settings(**asked["settings"])
    run.report(gettext_noop("Gathering the labels"), 0)
    retraining.restart_count()
    data = dataset.gather(target=retraining.target_named(asked["target"]))
    asked["data_fingerprint"] = data.fingerprint

    same = ModelVersion.objects.filter(pruned_at=None, **asked).order_by("is_live", "pk").last()
    erased_at = RetrainPlan.current().erased_at
    if same and not params.get("force") and not (erased_at and erased_at > same.created_at):
        version, passed = same, False
    else:
        chosen = bool(params.get("recipe")) and not params.get("stopgap")
        version = ModelVersion(recipe_chosen=chosen, created_by=run.job.created_by, **asked)
        _train(run, version, recipe, data)
        run.report(gettext_noop("Comparing with gold"), 0.97)
        evaluation.refresh(version)
        passed = version.gate["passed"]
    if (passed or params.get("promote")) and not version.is_live:
        versions.promote(version=version)
        run.follow_with(Job.Kind.SCORE, versions.RESCORE)
    versions.prune()
    return {"version": version.pk, "trained": version is not same}


def _train(run: Run, version: ModelVersion, recipe: Recipe, data: TrainingData) -> None:
    """Fill in the version, and store it with its files."""
    # Where there is no gate to keep posts for, a paper's recipe has all of dev, as in its paper.
    whole_dev = not recipe.guards and gate.exemption(data.summary)
    dev = data.dev if whole_dev else gate.unreserved(data.dev)
    step = gettext_noop("Training")

    def trained(recipe: Recipe, start: float, end: float) -> Classifier:
        members = [recipe.name]
        return train(
            data.dataset,
            recipe,
            seed=version.seed,
            tune_on=data.tune_on,
            dev=dev,
            held_out=data.held_out,
            workspace=Workspace(data.unlabelled, conf.settings.HOME / "vectors"),
            progress=lambda share: run.report(step, start + (end - start) * share, members[-1]),
            announce=members.append,
        )

    classifier = trained(recipe, 0.01, 0.9)
    fast = None if recipe.name == FAST else trained(RECIPES[FAST], 0.9, 0.95)
    run.report(gettext_noop("Comparing with the live model"), 0.95)
    on_dev = classifier.predict(data.dev.texts)
    learned = np.isin(groups_of(data.dataset), classifier.trained_on)
    version.folder = f"{timezone.now():%Y%m%d-%H%M%S}-{uuid4().hex[:8]}"
    version.data = {**data.summary, "moved_to_dev": int((~learned).sum())}
    version.thresholds = {t.key: h.threshold for t, h in classifier.heads.items() if t.is_binary}
    version.metrics, version.findings = classifier.out_of_fold, classifier.findings
    version.contributions, version.device = classifier.contributions, device_kind()
    version.on_dev = thresholds.histograms(data.dev, on_dev)
    version.gate = gate.judge(classifier, data.summary, data.dev, on_dev)
    folders.save(version, classifier, fast)
