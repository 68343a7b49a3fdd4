"""A training run: gather, train, save, measure against gold, promote."""

import shutil
from uuid import uuid4

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers import artifacts
from classifiers.recipes import DEFAULT_RECIPE, RECIPES
from classifiers.training import train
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


def request_training(*, user: User, target: str = "") -> Job:
    """Hand a retrain to the worker, unless one is under way."""
    if job := Job.objects.active().filter(kind=Job.Kind.TRAIN).first():
        return job
    return jobs.enqueue(Job.Kind.TRAIN, params=_checked(DEFAULT_RECIPE, target, 0), user=user)


def train_here(
    *, recipe: str = DEFAULT_RECIPE, target: str = "", seed: int = 0, watch: Watch
) -> ModelVersion:
    result = run_here(Job.Kind.TRAIN, params=_checked(recipe, target, seed), watch=watch)
    return ModelVersion.objects.get(pk=result["version"])


def _checked(recipe: str, target: str, seed: int) -> Result:
    """A job's parameters. A run that cannot work is refused before anything is stored."""
    if recipe not in RECIPES:
        raise Refused(f"There is no recipe named {recipe}. Recipes: {', '.join(RECIPES)}.")
    if not 0 <= seed <= MAX_SEED:
        raise Refused(f"The seed must be from 0 to {MAX_SEED}.")
    dataset.gather(target=_target(target))
    return {"recipe": recipe, "target": target, "seed": seed}


def _target(name: str) -> Source | None:
    source = source_named(name) if name else None
    if source and source.use == Source.Use.TEST_ONLY:
        raise Refused(
            _("“%(name)s” is only for testing, so nothing is tuned on it.") % {"name": name}
        )
    return source


def run_training(run: Run) -> Result:
    params = {"recipe": DEFAULT_RECIPE, "target": "", "seed": 0} | run.job.params
    run.report(gettext_noop("Gathering the labels"), 0)
    data = dataset.gather(target=_target(params["target"]))
    step = gettext_noop("Training")
    run.report(step, 0.05)
    classifier = train(
        data.dataset,
        RECIPES[params["recipe"]],
        seed=params["seed"],
        tune_on=data.tune_on,
        progress=lambda share: run.report(step, 0.05 + 0.85 * share),
    )
    run.report(gettext_noop("Comparing with gold"), 0.9)
    version = ModelVersion(
        folder=f"{timezone.now():%Y%m%d-%H%M%S}-{uuid4().hex[:8]}",
        data_fingerprint=data.fingerprint,
        data=data.summary,
        thresholds={t.key: h.threshold for t, h in classifier.heads.items() if t.is_binary},
        metrics=classifier.out_of_fold,
        created_by=run.job.created_by,
        **params,
    )
    artifacts.save(classifier, version.path)
    try:
        version.save()
    except BaseException:
        shutil.rmtree(version.path)
        raise
    evaluation.refresh(version)
    versions.promote(version=version)
    run.follow_with(Job.Kind.SCORE)
    return {"version": version.pk}
