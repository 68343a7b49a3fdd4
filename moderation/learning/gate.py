"""The gate that a new version must pass to go live by itself."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy as np
from django.utils.translation import gettext as _

from classifiers import contest
from classifiers.classifier import Classifier, Predictions
from classifiers.data import UNKNOWN, Dataset
from classifiers.errors import UnreadableModel
from classifiers.splits import groups_of
from moderation.labels.models import Task
from moderation.learning import versions
from moderation.learning.dataset import Summary
from moderation.learning.models import ModelVersion

Reason = Literal["first", "sample", "unreadable", "as_good", "worse", "lost_task", "too_few"]
_PASSING = ("first", "sample", "unreadable", "as_good")
_RESERVED = 3  # one dev post in this many is kept from tuning


class Outcome(TypedDict):
    passed: bool
    reason: Reason
    against: int | None  # the version that was live
    tasks: list[str]  # those that the reason is about
    matches: dict[str, contest.Match]


def unreserved(dev: Dataset) -> Dataset:
    """The dev posts that may tune a model. A post's side never changes."""
    return dev.subset(groups_of(dev) % _RESERVED != 0)


def exemption(data: Summary) -> Reason | None:
    """Why a model of this data needs no contest, if it needs none."""
    live = versions.live_version()
    if live is None:
        return "first"
    came_with_sample = live.knows_only_sample and not ModelVersion.objects.filter(pk__lt=live.pk)
    if came_with_sample or (live.used_sample and not data["sample_posts"]):
        return "sample"
    return None


def judge(new: Classifier, data: Summary, dev: Dataset, predicted: Predictions) -> Outcome:
    """`predicted` is the new model's on `dev`."""
    live = versions.live_version()

    def outcome(reason: Reason, tasks: list[str], matches: dict[str, contest.Match]) -> Outcome:
        against = live.pk if live else None
        passed = reason in _PASSING
        return Outcome(passed=passed, reason=reason, against=against, tasks=tasks, matches=matches)

    if (exempt := exemption(data)) or live is None:
        return outcome(exempt or "first", [], {})
    try:
        old = versions.classifier_of(live)
    except UnreadableModel:
        return outcome("unreadable", [], {})
    seen = np.concatenate([own for each in (old, new) for own in (each.trained_on, each.tuned_on)])
    fresh = ~np.isin(groups_of(dev), seen)
    theirs, matches = old.predict(dev.subset(fresh).texts).verdicts, {}
    for task in (task for task in new.heads if task in old.heads):
        truth = dev.labels[task][fresh]
        known = truth != UNKNOWN
        if known.any() and data["tasks"][task.key]["tuned_on"] != "reviewed":
            ours = predicted.verdicts[task][fresh]
            matches[task.key] = contest.match(task, truth[known], theirs[task][known], ours[known])
    if worse := [key for key, match in matches.items() if match["is_worse"]]:
        return outcome("worse", worse, matches)
    if lost := [task.key for task in old.heads if task not in new.heads]:
        return outcome("lost_task", lost, matches)
    judged = [key for key, match in matches.items() if match["is_near"]]
    return outcome("as_good" if judged else "too_few", judged, matches)


def explain(outcome: Mapping[str, Any]) -> str:
    """The outcome as a sentence. A version from before the gate has none."""
    if not outcome:
        return ""
    sentences = {
        "first": _("It is the first model, so it needed no contest."),
        "sample": _("It replaces a model of the sample, so it needed no contest."),
        "unreadable": _("Version %(live)s could not be loaded, so there was no contest."),
        "as_good": _("It did at least about as well as version %(live)s on: %(tasks)s."),
        "worse": _("It did worse than version %(live)s on: %(tasks)s."),
        "lost_task": _("Version %(live)s knows tasks that this one could not learn: %(tasks)s."),
        "too_few": _(
            "Too few development posts are new to both it and version %(live)s to compare them. "
            "Label more random posts."
        ),
    }
    tasks = " · ".join(str(task) for task in Task.objects.filter(key__in=outcome["tasks"]))
    return sentences[outcome["reason"]] % {"live": outcome["against"], "tasks": tasks}
