"""Stored predictions: which posts need one, writing them, and reading them for a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from classifiers.classifier import Record
from moderation.common import bulk
from moderation.labels.models import Task
from moderation.learning.models import ModelVersion, Prediction
from moderation.learning.versions import classifier_of, fast_classifier_of
from moderation.posts.models import Post, Source

Unscored = tuple[int, str, int]  # a post's id, its text, and its source's id


def _outdated(version: ModelVersion) -> QuerySet[Prediction]:
    others = ModelVersion.objects.exclude(pk=version.pk).values_list("pk", flat=True)
    return Prediction.objects.filter(version__in=list(others))  # "not equal" cannot use the index


def backlog(version: ModelVersion) -> int:
    fresh = Post.objects.filter(awaits_scoring=True).count()
    return fresh + _outdated(version).filter(post__awaits_scoring=False).count()


def next_batch(version: ModelVersion, size: int) -> list[Unscored]:
    """New posts in the order they came, then other versions' posts, newest first."""
    fresh = Post.objects.filter(awaits_scoring=True).order_by("pk")
    outdated = _outdated(version).order_by("-version", "-post")
    return list(fresh.values_list("pk", "text", "source")[:size]) or list(
        outdated.values_list("post", "post__text", "post__source")[:size]
    )


def predict(version: ModelVersion, batch: Sequence[Unscored]) -> dict[int, Record]:
    """Posts that only help training are often most of all, so the fast model scores those."""
    auxiliary = set(Source.objects.filter(use=Source.Use.AUXILIARY).values_list("pk", flat=True))
    records: dict[int, Record] = {}
    for load, helping in ((classifier_of, False), (fast_classifier_of, True)):
        if texts := {pk: text for pk, text, source in batch if (source in auxiliary) == helping}:
            found = load(version).predict(list(texts.values())).records()
            records.update(zip(texts, found, strict=True))
    return records


def store(*, version: ModelVersion, records: Mapping[int, Record]) -> dict[int, float]:
    """Make these the posts' current predictions. Returns the top score of each flagged post."""
    now = timezone.now()
    rows: list[dict[str, Any]] = [
        {
            "post_id": post_id,
            "version_id": version.pk,
            "flagged": any(record["flags"].values()),
            "top_score": max(record["scores"].values(), default=0),
            "scored_at": now,
            **record,
        }
        for post_id, record in records.items()
    ]
    bulk.insert(Prediction, rows, or_update=True)
    Post.objects.filter(pk__in=records, awaits_scoring=True).update(awaits_scoring=False)
    return {row["post_id"]: row["top_score"] for row in rows if row["flagged"]}


@dataclass(frozen=True)
class Opinion:
    """What the model says about one task."""

    task: Task
    score: float
    flagged: bool = False
    verdict: str = ""  # the likeliest class of a multi-class task


def opinions(post: Post, tasks: Sequence[Task]) -> list[Opinion]:
    prediction: Prediction | None = getattr(post, "prediction", None)
    if prediction is None:
        return []
    found = []
    for task in tasks:
        if task.key in prediction.scores:
            found.append(Opinion(task, prediction.scores[task.key], prediction.flags[task.key]))
        elif task.key in prediction.classes and (
            task.parent_id is None or prediction.flags.get(task.parent_id)
        ):
            value, score = max(prediction.classes[task.key].items(), key=lambda pair: pair[1])
            found.append(Opinion(task, score, verdict=task.class_name(value)))
    return found
