"""Stored predictions: making them, writing them, and reading them for a page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from classifiers import cascade
from classifiers.classifier import Classifier
from classifiers.explanations import explain
from moderation.common import bulk
from moderation.labels.models import Task
from moderation.learning import thresholds
from moderation.learning.models import ModelVersion, Prediction
from moderation.learning.versions import classifier_of, fast_classifier_of
from moderation.posts.models import Post, Source

Unscored = tuple[int, str, int]  # a post's id, its text, and its source's id
Scored = dict[str, Any]  # a `classifiers.classifier.Record`, and `spans`


def predict(
    version: ModelVersion,
    batch: Sequence[Unscored],
    special: Mapping[int, Mapping[str, float]],
    *,
    hurried: bool = False,
) -> dict[int, Scored]:
    """`special` has the thresholds, by source, that replace the usual ones.

    Posts that only help training are often most of all, so the fast model scores those. Flags
    are explained where moderators will see them.
    """
    sources = Source.objects.values_list("pk", "use", "reviewed")
    kinds = {
        pk: (use == Source.Use.AUXILIARY, use == Source.Use.OWN and reviewed)
        for pk, use, reviewed in sources
    }
    groups: dict[tuple[bool, bool, int], dict[int, str]] = defaultdict(dict)
    for pk, text, source in batch:
        groups[*kinds.get(source, (False, False)), source if source in special else 0][pk] = text
    records: dict[int, Scored] = {}
    for (helping, reviewed, source), texts in groups.items():
        classifier = (fast_classifier_of if helping else classifier_of)(version)
        classifier = classifier.with_thresholds(
            {**thresholds.operating(), **special.get(source, {})}
        )
        quick = fast_classifier_of(version) if hurried and len(classifier.members) > 1 else None
        found = scored(classifier, list(texts.values()), explained=reviewed, quick=quick)
        records.update(zip(texts, found, strict=True))
    return records


def at_once(
    version: ModelVersion,
    texts: Sequence[str],
    *,
    explained: bool = False,
    special: Mapping[str, float] | None = None,
) -> list[Scored]:
    """For the web process, which loads only the fast model."""
    classifier = fast_classifier_of(version).with_thresholds(
        {**thresholds.operating(), **(special or {})}
    )
    return scored(classifier, texts, explained=explained)


def scored(
    classifier: Classifier,
    texts: Sequence[str],
    *,
    explained: bool,
    quick: Classifier | None = None,
) -> list[Scored]:
    """Only a flag is explained. A `quick` model does that, and settles the clearly harmless."""
    found = cascade.records(quick, classifier, texts) if quick else None
    records: list[Scored] = [
        {**own, "spans": {}} for own in found or classifier.predict(texts).records()
    ]
    rows = [i for i, record in enumerate(records) if explained and any(record["flags"].values())]
    explanations = explain(quick or classifier, [texts[i] for i in rows])
    for row, spans in zip(rows, explanations, strict=True):
        records[row]["spans"] = {key: spans[key] for key in spans if records[row]["flags"][key]}
    return records


def columns_of(record: Scored) -> Scored:
    """The fields of a `Prediction` that a record decides."""
    return {
        "flagged": any(record["flags"].values()),
        "top_score": 0 if record["cannot_judge"] else max(record["scores"].values(), default=0),
        **record,
    }


def store(*, version: ModelVersion, records: Mapping[int, Scored]) -> set[int]:
    """Make these the posts' current predictions. Returns the posts that had none."""
    posts = Post.objects.filter(pk__in=bulk.among(records))
    before = list(posts.values_list("pk", "prediction", "awaits_scoring"))
    now = timezone.now()
    rows = [
        {"post_id": post_id, "version_id": version.pk, "scored_at": now, **columns_of(record)}
        for post_id, record in records.items()
    ]
    bulk.insert(Prediction, rows, or_update=["post_id"])
    # By id alone. PostgreSQL expects no post to be waiting, and would compare each with each id.
    waiting = [pk for pk, _had, awaits in before if awaits]
    Post.objects.filter(pk__in=bulk.among(waiting)).update(awaits_scoring=False)
    return {pk for pk, had, _awaits in before if had is None}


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
