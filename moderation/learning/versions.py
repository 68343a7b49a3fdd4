"""The live version, and loading its model."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from classifiers import artifacts
from classifiers.classifier import Classifier
from moderation.common.errors import Refused
from moderation.learning.models import ModelVersion


def live_version() -> ModelVersion | None:
    return ModelVersion.objects.filter(is_live=True).first()


def require_live_version() -> ModelVersion:
    if version := live_version():
        return version
    raise Refused(_("There is no model yet. Import labelled posts, then train one."))


def classifier_of(version: ModelVersion) -> Classifier:
    return _loader(version.path)(version.path)


def fast_classifier_of(version: ModelVersion) -> Classifier:
    return _loader(version.path)(version.fast_path)


@lru_cache(maxsize=1)
def _loader(version_folder: Path) -> Callable[[Path], Classifier]:
    """Only one version's models stay in memory."""
    return cache(artifacts.load)


def promote(*, version: ModelVersion) -> None:
    """Make a version live. Workers pick it up with their next batch."""
    for folder in {version.path, version.fast_path}:
        artifacts.check(folder)
    with transaction.atomic():
        list(ModelVersion.objects.select_for_update(no_key=True).order_by("pk").values("pk"))
        ModelVersion.objects.filter(is_live=True).update(is_live=False)
        ModelVersion.objects.filter(pk=version.pk).update(is_live=True)
