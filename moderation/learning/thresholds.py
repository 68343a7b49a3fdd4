"""The thresholds that flag live posts, and what another would do on dev. Test is never read."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.classifier import Predictions
from classifiers.data import Dataset, Ints
from classifiers.evaluation import Estimate, estimates
from moderation.accounts import audit
from moderation.common.errors import Refused
from moderation.common.remembering import remembered
from moderation.learning import versions
from moderation.learning.models import ModelVersion, OperatingThreshold
from moderation.posts.models import Post, Source

STEPS = 100  # a threshold is a whole percentage
DAYS = 7
_RECENT = 5000  # the most posts that the daily rate is taken from
_LEAST_FLAGS = 10  # a precision from fewer is luck


def operating() -> dict[str, float]:
    """Those that an admin has set, by task. The others follow the live version's."""
    with connection.cursor() as cursor:  # every request to score asks
        cursor.execute("SELECT task_id, value FROM learning_operatingthreshold")
        return dict(cursor.fetchall())


def set_threshold(*, task: str, value: float | None, precision: float | None = None) -> float:
    """To a value, to what reaches a precision on dev, or with neither to the live version's own.

    Returns the threshold in use. Stored predictions follow only when they are scored again.
    """
    live = versions.live_version()
    if live is None or task not in live.thresholds:
        raise Refused(_("The live model has no threshold for “%(task)s”.") % {"task": task})
    if precision is not None:
        if not 0 < precision <= 1:
            raise Refused("A precision is a share, such as 0.95.")
        value = for_precision(live, task, precision) / STEPS
    if value is None:
        OperatingThreshold.objects.filter(task=task).delete()
    elif 0 < value < 1:
        defaults = {"value": value, "set_by": audit.person()}
        OperatingThreshold.objects.update_or_create(task_id=task, defaults=defaults)
    else:
        raise Refused("A threshold must be above 0 and below 1.")
    audit.record(gettext_noop("Set a threshold"), task, at=value)
    return float(value or live.thresholds[task])


def histograms(dev: Dataset, predicted: Predictions) -> dict[str, list[list[int]]]:
    """By binary task with both answers in dev: how many "no" and "yes" posts have each score."""
    found = {}
    for task, probabilities in predicted.probabilities.items():
        scores = np.where(predicted.cannot_judge, 0, probabilities[:, 1])
        steps = np.minimum(scores * STEPS, STEPS - 1).astype(int)
        rows = [np.bincount(steps[dev.labels[task] == i], minlength=STEPS) for i in (0, 1)]
        if task.is_binary and all(row.any() for row in rows):
            found[task.key] = [row.tolist() for row in rows]
    return found


@dataclass(frozen=True)
class Trial:
    percent: int
    confusion: list[list[int]]
    figures: dict[str, Estimate | None]


def _confusion(version: ModelVersion, task: str, percent: int) -> Ints:
    if task not in version.on_dev:
        raise Refused(
            _("This version was not scored on development posts of both kinds for this task.")
        )
    return np.add.reduceat(np.array(version.on_dev[task]), [0, percent], axis=1)


def trial(version: ModelVersion, task: str, percent: int) -> Trial:
    confusion = _confusion(version, task, percent)
    return Trial(percent, confusion.tolist(), estimates(confusion))


def for_precision(version: ModelVersion, task: str, precision: float) -> int:
    """The lowest threshold, so the highest recall, at which dev has this precision."""
    for percent in range(1, STEPS):
        wrong, right = _confusion(version, task, percent)[:, 1]
        if wrong + right >= _LEAST_FLAGS and right / (wrong + right) >= precision:
            return percent
    raise Refused(
        _("No threshold reaches that precision and still flags %(least)s development posts.")
        % {"least": _LEAST_FLAGS}
    )


def flagged_a_day(version: ModelVersion, task: str, tried: Trial) -> float | None:
    """Of the reviewed sources' posts of the last days. None if there are none.

    Where this version did not score them, it is taken to flag the same share as of dev.
    """
    count, scores = remembered(_recent_scores, version.pk, task)
    if not count:
        return None
    if scores:
        share = (np.array(scores) >= tried.percent / STEPS).mean()
    else:
        share = np.array(tried.confusion)[:, 1].sum() / np.sum(tried.confusion)
    return float(share * count / DAYS)


def _recent_scores(version: int, task: str) -> tuple[int, list[float]]:
    """The number of recent posts, and the scores that this version gave the newest."""
    now = timezone.now()
    days = (now - timedelta(days=DAYS), now)
    is_recent = Q(posted_at__range=days) | Q(posted_at=None, received_at__range=days)
    recent = Post.objects.filter(is_recent, source__use=Source.Use.OWN, source__reviewed=True)
    newest = recent.filter(prediction__version=version).order_by("-prediction__pk")[:_RECENT]
    scores = newest.values_list("prediction__scores", flat=True)
    return recent.count(), [own.get(task, 0) for own in scores]
