"""A version's verdicts against gold labels."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from classifiers.classifier import Classifier
from classifiers.evaluation import Report, report
from moderation.common.errors import Refused
from moderation.labels.models import GoldLabel, GoldSet, Label
from moderation.learning.models import Evaluation, ModelVersion
from moderation.learning.versions import classifier_of
from moderation.posts.models import Source, Split


@dataclass(frozen=True)
class Outcome:
    report: Report
    trained_on: int
    tuned_on: int
    cells: list[list[list[tuple[int, float]]]]


def compare(
    classifier: Classifier, labels: QuerySet[Label] | QuerySet[GoldLabel]
) -> dict[str, Outcome]:
    """For each task that the classifier knows and these labels cover."""
    rows: dict[int, int] = {}
    texts, prints = [], []
    truths = defaultdict(list)
    fields = ("post", "post__text", "post__fingerprint", "task", "value")
    for post_id, text, fingerprint, key, value in labels.values_list(*fields).iterator():
        if post_id not in rows:
            rows[post_id] = len(rows)
            texts.append(text)
            prints.append(fingerprint)
        truths[key].append((rows[post_id], value))
    predictions = classifier.predict(texts)
    post_ids = np.array(list(rows))
    trained = np.isin(np.array(prints, np.int64), classifier.trained_on)
    tuned = np.isin(np.array(prints, np.int64), classifier.tuned_on) & ~trained

    outcomes = {}
    for task in classifier.heads:
        if not truths[task.key]:
            continue
        at = np.array([row for row, _value in truths[task.key]])
        truth = np.array([task.classes.index(value) for _row, value in truths[task.key]])
        verdicts, probabilities = (
            predictions.verdicts[task][at],
            predictions.probabilities[task][at],
        )
        sureness = probabilities[np.arange(len(at)), verdicts]
        scores = (probabilities[:, 1] if task.is_binary else sureness).round(4)
        cells: list[list[list[tuple[int, float]]]] = [
            [[] for _v in task.classes] for _t in task.classes
        ]
        for i in np.argsort(-sureness, kind="stable"):
            cells[truth[i]][verdicts[i]].append((int(post_ids[at[i]]), float(scores[i])))
        seen = int(trained[at].sum()), int(tuned[at].sum())
        outcomes[task.key] = Outcome(report(task, truth, verdicts), *seen, cells)
    return outcomes


def on_source(*, version: ModelVersion, source: Source, split: str) -> dict[str, Outcome]:
    """Against the source's gold labels or, for posts that are not gold, its resolved ones."""
    gold = GoldLabel.objects.filter(gold_set__source=source)
    resolved = Label.objects.filter(post__source=source, post__split=split)
    labels = gold if split == Split.TEST and gold.exists() else resolved
    if not labels.exists():
        splits = Label.objects.filter(post__source=source).values_list("post__split", flat=True)
        raise Refused(
            f"{source} has no labelled posts in its {split} split. "
            f"Splits with labels: {', '.join(sorted(splits.distinct())) or _('none yet')}."
        )
    if outcomes := compare(classifier_of(version), labels):
        return outcomes
    raise Refused(f"Version {version.pk} is trained for none of the tasks labelled in {source}.")


def refresh(version: ModelVersion) -> None:
    """Evaluate on each gold set that is new to this version, or has changed since."""
    done = set(version.evaluations.values_list("gold_set", "gold_revision"))
    for gold_set in GoldSet.objects.all():
        if (gold_set.pk, gold_set.revision) in done:
            continue
        labels = gold_set.labels.filter(task__in=version.metrics)
        Evaluation.objects.bulk_create(
            [
                Evaluation(
                    version=version,
                    gold_set=gold_set,
                    gold_revision=gold_set.revision,
                    task_id=key,
                    report=outcome.report,
                    trained_on=outcome.trained_on + outcome.tuned_on,
                    cells=outcome.cells,
                )
                for key, outcome in compare(classifier_of(version), labels).items()
            ],
            update_conflicts=True,
            unique_fields=["version", "gold_set", "task"],
            update_fields=["gold_revision", "report", "trained_on", "cells", "created_at"],
        )


def gold_sets() -> list[GoldSet]:
    """The one nearest to the team's own posts comes first."""
    uses = Source.Use.values

    def distance(gold_set: GoldSet) -> tuple[bool, int, int]:
        source = gold_set.source
        is_sample = bool(source and source.kind == Source.Kind.SAMPLE)
        return is_sample, uses.index(source.use) if source else 0, gold_set.pk

    return sorted(GoldSet.objects.select_related("source"), key=distance)


def results(version: ModelVersion, gold_set: GoldSet) -> list[Evaluation]:
    found = version.evaluations.filter(gold_set=gold_set).select_related("task", "gold_set")
    return list(found.defer("cells").order_by("task__position"))


def headline(version: ModelVersion) -> list[Evaluation]:
    """The results on the nearest gold set that has any."""
    return next(filter(None, (results(version, gold_set) for gold_set in gold_sets())), [])
