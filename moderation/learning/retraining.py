"""Asking for a training: by hand, on a schedule, or once enough labels have come."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.recipes import RECIPES, Recipe, default_recipe
from moderation.accounts import audit
from moderation.accounts.models import User
from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job, Queue
from moderation.jobs.runner import Result, Watch, run_here
from moderation.jobs.workers import device_of
from moderation.labels.models import Annotation
from moderation.learning import dataset, versions
from moderation.learning.models import ModelVersion, RetrainPlan
from moderation.posts.models import Source
from moderation.posts.services import source_named

MAX_SEED = 2**31 - 1

Settings = Mapping[str, Any]


def under_way() -> Job | None:
    return Job.objects.active().filter(kind=Job.Kind.TRAIN).first()


def workers_recipe() -> str:
    """What a retrain that names no recipe will use."""
    return default_recipe(device_of(Queue.TRAINING) or "cpu")


def repeating(version: ModelVersion | None) -> dict[str, Any]:
    """The recipe and settings that retrain a version. One that nobody chose gives way."""
    if version and version.recipe_chosen:
        return {"recipe": version.recipe, "settings": version.settings}
    return {"recipe": "", "settings": {}}


def next_recipe(version: ModelVersion | None) -> str:
    """The name of the recipe that retraining this version will use."""
    return repeating(version)["recipe"] or workers_recipe()


def request_training(
    *,
    user: User | None,
    recipe: str = "",
    settings: Settings | None = None,
    target: str = "",
    seed: int = 0,
    force: bool = False,
) -> Job:
    """Hand a retrain to the worker, unless one is under way.

    The job checks the settings, since that loads libraries which the web process does without.
    """
    if job := under_way():
        return job
    recipe = recipe or (workers_recipe() if settings else "")
    params = _checked(recipe, settings or {}, target, seed) | ({"force": True} if force else {})
    with transaction.atomic():
        RetrainPlan.current(locked=True)
        if job := under_way():
            return job
        audit.record(gettext_noop("Started a retrain"), recipe)
        return jobs.enqueue(Job.Kind.TRAIN, params=params, user=user)


def train_here(
    *,
    recipe: str = "",
    settings: Settings | None = None,
    target: str = "",
    seed: int = 0,
    watch: Watch,
    **switches: bool,
) -> Result:
    """`switches` are `force`, `promote` and `stopgap`, as `training.run_training` reads them."""
    if settings:
        recipe = recipe or default_recipe()
        settings = recipe_named(recipe).typed(settings)
    params = _checked(recipe, settings or {}, target, seed) | switches
    return run_here(Job.Kind.TRAIN, params=params, watch=watch)


def _checked(recipe: str, settings: Settings, target: str, seed: int) -> Result:
    """A job's parameters. A run that cannot work is refused before anything is stored."""
    if recipe:
        recipe_named(recipe)
    if not 0 <= seed <= MAX_SEED:
        raise Refused(f"The seed must be from 0 to {MAX_SEED}.")
    dataset.gather(target=target_named(target))
    return {"recipe": recipe, "settings": dict(settings), "target": target, "seed": seed}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise Refused(f"There is no recipe named {name}. Recipes: {', '.join(RECIPES)}.")
    return RECIPES[name]


def target_named(name: str) -> Source | None:
    source = source_named(name) if name else None
    if source and source.use == Source.Use.TEST_ONLY:
        raise Refused(
            _("“%(name)s” is only for testing, so nothing is tuned on it.") % {"name": name}
        )
    return source


def restart_count() -> None:
    """Count new labels, and wait for the schedule, from now."""
    latest = Annotation.objects.aggregate(pk=Max("pk"))["pk"] or 0
    plan = RetrainPlan.objects.filter(pk=RetrainPlan.current().pk)
    plan.update(last_annotation=latest, counted_from=timezone.now())


def new_labels(plan: RetrainPlan, at_most: int) -> int:
    """The posts that have been labelled since the last training."""
    new = Annotation.objects.standing().filter(pk__gt=plan.last_annotation)
    return new.values("post").distinct()[:at_most].count()


def next_run(plan: RetrainPlan) -> datetime | None:
    """The first scheduled time after the count restarted. It is in the past when one is due."""
    if not plan.every:
        return None
    since = timezone.localtime(plan.counted_from)
    first = since.replace(hour=plan.hour, minute=0, second=0, microsecond=0)
    times = (first + timedelta(days=days) for days in range(8))
    daily = plan.every == RetrainPlan.Every.DAY
    return next(at for at in times if at > since and (daily or at.weekday() == plan.weekday))


def retrain_if_due() -> Job | None:
    """The job reports a refusal, so that an admin can see why the schedule trains nothing."""
    with transaction.atomic():
        plan = RetrainPlan.current(locked=True)
        on_time = (at := next_run(plan)) is not None and at <= timezone.now()
        enough = plan.after_labels and new_labels(plan, plan.after_labels) >= plan.after_labels
        if not (on_time or enough) or under_way():
            return None
        restart_count()
        live = versions.live_version()
        params = repeating(live) | {"target": live.target if live else ""}
        return jobs.enqueue(Job.Kind.TRAIN, params=params)
