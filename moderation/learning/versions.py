"""The live version, loading its model, and pruning old ones."""

from contextlib import suppress
from pathlib import Path
from threading import Lock

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers import artifacts
from classifiers.classifier import Classifier
from classifiers.recipes import FAST
from moderation.accounts import audit
from moderation.common.errors import NotReady, Refused
from moderation.common.rows import Lookup
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.learning import folders
from moderation.learning.models import ModelVersion, RetrainPlan

RESCORE = {"again": True}  # the parameters of a scoring job that also redoes recent posts

# A live version is never pruned, so that time is empty.
_LIVE = Lookup(
    ModelVersion, "id folder recipe digests thresholds data is_live pruned_at", "is_live"
)
_loading = Lock()
_in_memory: dict[tuple[Path, bool], Classifier] = {}


def live_version() -> ModelVersion | None:
    return _LIVE.first()


def require_live_version() -> ModelVersion:
    if version := live_version():
        return version
    raise NotReady(_("There is no model yet. Import labelled posts, then train one."))


def version_numbered(number: int | None) -> ModelVersion:
    """Without a number, the live one."""
    if number is None:
        return require_live_version()
    if version := ModelVersion.objects.filter(pk=number).first():
        return version
    raise Refused(f"There is no version {number}.")


def classifier_of(version: ModelVersion) -> Classifier:
    require_files(version)
    return _loaded(version, fast=False)


def fast_classifier_of(version: ModelVersion) -> Classifier:
    return _loaded(version, fast=True)


def _loaded(version: ModelVersion, *, fast: bool) -> Classifier:
    """Only one version's models stay in memory."""
    key = (version.path, fast and version.recipe != FAST)
    with _loading:
        if key not in _in_memory:
            for other in [each for each in _in_memory if each[0] != version.path]:
                del _in_memory[other]
            _in_memory[key] = artifacts.load(folders.fetched(version, fast=fast))
            for pruned in ModelVersion.objects.exclude(pruned_at=None).only("folder"):
                folders.forget(pruned)
        return _in_memory[key]


def require_files(version: ModelVersion) -> None:
    if version.pruned_at:
        message = _("Version %(number)s has been pruned, so it can no longer score posts.")
        raise Refused(message % {"number": version.pk})


def _lock() -> None:
    list(ModelVersion.objects.select_for_update(no_key=True).order_by("pk").values("pk"))


def promote(*, version: ModelVersion) -> None:
    """Make a version live. Workers pick it up with their next batch."""
    require_files(version)
    for fast in (False, True):
        folders.fetched(version, fast=fast)
    with transaction.atomic():
        _lock()
        require_files(ModelVersion.objects.only("pruned_at").get(pk=version.pk))
        ModelVersion.objects.filter(is_live=True).update(is_live=False)
        ModelVersion.objects.filter(pk=version.pk).update(is_live=True, promoted_at=timezone.now())
        audit.record(gettext_noop("Made a model live"), version.pk)


def request_rescoring() -> Job:
    return jobs.enqueue(Job.Kind.SCORE, params=RESCORE)


def previous_version() -> ModelVersion | None:
    """The one to roll back to: the last that was live before the live one."""
    earlier = ModelVersion.objects.filter(is_live=False, pruned_at=None).exclude(promoted_at=None)
    return earlier.order_by("-promoted_at", "-pk").first()


def prune() -> None:
    """Delete the folders of all but the newest versions, the live one and the one before it.

    A version with no gate was made by a release that promised to keep it, so it stays.
    """
    with transaction.atomic():
        _lock()
        whole = ModelVersion.objects.filter(pruned_at=None).order_by("-pk")
        kept = list(whole.values_list("pk", flat=True)[: RetrainPlan.current().keep])
        kept += [previous.pk] if (previous := previous_version()) else []
        old = whole.filter(is_live=False).exclude(pk__in=kept).exclude(gate={})
        old.update(pruned_at=timezone.now())
    for version in ModelVersion.objects.exclude(pruned_at=None).order_by("-pruned_at")[:20]:
        with suppress(OSError):  # what stays is tried again next time
            folders.delete(version)
