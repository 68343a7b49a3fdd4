"""Stored predictions: making them, writing them, and reading them for a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from classifiers.explanations import explain
from moderation.common import bulk
from moderation.labels.models import Task
from moderation.learning import thresholds
from moderation.learning.models import ModelVersion, Prediction
from moderation.learning.versions import classifier_of, fast_classifier_of
from moderation.posts.models import Post, Source

Unscored = tuple[int, str, int]  # a post's id, its text, and its source's id
Scored = dict[str, Any]  # a `classifiers.classifier.Record`, and `spans`


def predict(version: ModelVersion, batch: Sequence[Unscored]) -> dict[int, Scored]:
    """Posts that only help training are often most of all, so the fast model scores those.

    Of the others, the flagged ones are explained.
    """
    auxiliary = set(Source.objects.filter(use=Source.Use.AUXILIARY).values_list("pk", flat=True))
    records: dict[int, Scored] = {}
    for load, helping in ((classifier_of, False), (fast_classifier_of, True)):
        texts = {pk: text for pk, text, source in batch if (source in auxiliary) == helping}
        if not texts:
            continue
        classifier = load(version).with_thresholds(thresholds.operating())
        for pk, record in zip(
            texts, classifier.predict(list(texts.values())).records(), strict=True
        ):
            records[pk] = {**record, "spans": {}}
        flagged = [pk for pk in texts if not helping and any(records[pk]["flags"].values())]
        for pk, spans in zip(
            flagged, explain(classifier, [texts[pk] for pk in flagged]), strict=True
        ):
            records[pk]["spans"] = {key: spans[key] for key in spans if records[pk]["flags"][key]}
    return records


def store(*, version: ModelVersion, records: Mapping[int, Scored]) -> dict[int, float]:
    """Make these the posts' current predictions.

    Returns the urgency of those that a person should see: a flagged post's top score, or 0 for one
    that the model cannot judge.
    """
    now = timezone.now()
    rows: list[dict[str, Any]] = [
        {
            "post_id": post_id,
            "version_id": version.pk,
            "flagged": any(record["flags"].values()),
            "top_score": 0 if record["cannot_judge"] else max(record["scores"].values(), default=0),
            "scored_at": now,
            **record,
        }
        for post_id, record in records.items()
    ]
    bulk.insert(Prediction, rows, or_update=True)
    Post.objects.filter(pk__in=records, awaits_scoring=True).update(awaits_scoring=False)
    return {r["post_id"]: r["top_score"] for r in rows if r["flagged"] or r["cannot_judge"]}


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
