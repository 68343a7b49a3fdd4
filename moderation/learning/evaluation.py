"""A version's verdicts against gold labels."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.classifier import Classifier
from classifiers.curves import Ranking
from classifiers.data import Floats, Ints, Task
from classifiers.evaluation import Estimate, Report, average_precision, confusion, estimates, report
from moderation.accounts.models import User
from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.labels.models import GoldLabel, GoldSet, Label
from moderation.learning.models import Evaluation, ModelVersion
from moderation.learning.versions import classifier_of
from moderation.posts.models import Source, Split

Cells = list[list[list[tuple[int, float]]]]  # see `Evaluation.cells`


class Breakdown(TypedDict):
    sources: dict[str, list[list[int]]]  # a confusion matrix for each
    members: dict[str, dict[str, Any]]  # each one's figures by itself, if there are several
    cannot_judge: int


@dataclass(frozen=True)
class Outcome:
    report: Report
    trained_on: int
    tuned_on: int
    cells: Cells
    breakdown: Breakdown


def compare(
    classifier: Classifier, labels: QuerySet[Label] | QuerySet[GoldLabel]
) -> dict[str, Outcome]:
    """For each task that the classifier knows and these labels cover."""
    rows: dict[int, int] = {}
    texts, prints, sources = [], [], []
    truths = defaultdict(list)
    fields = ("post", "post__text", "post__fingerprint", "post__source__name", "task", "value")
    for post_id, text, fingerprint, source, key, value in labels.values_list(*fields).iterator():
        if post_id not in rows:
            rows[post_id] = len(rows)
            texts.append(text)
            prints.append(fingerprint)
            sources.append(source)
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
        cells: Cells = [[[] for _v in task.classes] for _t in task.classes]
        for i in np.argsort(-sureness, kind="stable"):
            cells[truth[i]][verdicts[i]].append((int(post_ids[at[i]]), float(scores[i])))
        seen = int(trained[at].sum()), int(tuned[at].sum())
        names, votes = (
            np.array(sources)[at],
            predictions.votes if len(classifier.members) > 1 else {},
        )
        breakdown = Breakdown(
            sources={
                name: confusion(task, truth[names == name], verdicts[names == name]).tolist()
                for name in np.unique(names).tolist()
            },
            members={n: _alone(task, truth, own[task][at]) for n, own in votes.items()},
            cannot_judge=int(predictions.cannot_judge[at].sum()),
        )
        outcomes[task.key] = Outcome(report(task, truth, verdicts), *seen, cells, breakdown)
    return outcomes


def _alone(task: Task, truth: Ints, probabilities: Floats) -> dict[str, Any]:
    """A member has no threshold of its own, so on a binary task its ranking is what is judged."""
    if not task.is_binary:
        return estimates(confusion(task, truth, probabilities.argmax(axis=1)))
    scores, positive = probabilities[:, 1].round(4), truth == 1
    auc = Ranking.of(scores, positive).auc()
    return {"auc": auc, "average_precision": average_precision(scores, positive)}


def ranking_of(cells: Cells) -> Ranking:
    """Of a binary task."""
    pairs = [(score, t) for t, row in enumerate(cells) for cell in row for _post, score in cell]
    scores, truth = np.array(pairs).T
    return Ranking.of(scores, truth == 1)


def all_figures(task: Task, cells: Cells) -> dict[str, Estimate | None]:
    found = estimates(np.array([[len(cell) for cell in row] for row in cells]))
    if task.is_binary:
        ranking = ranking_of(cells)
        found |= {"auc": ranking.auc(), "calibration_error": ranking.calibration_error()}
    return found


def as_json(figures: Mapping[str, Estimate | None]) -> dict[str, Any]:
    return {name: found and found._asdict() for name, found in figures.items()}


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


def unmeasured(version: ModelVersion) -> list[GoldSet]:
    """The gold sets of its tasks that are new to this version, or have changed since."""
    done = set(version.evaluations.values_list("gold_set", "gold_revision"))
    return [
        gold_set
        for gold_set in GoldSet.objects.all()
        if (gold_set.pk, gold_set.revision) not in done
        and gold_set.labels.filter(task__in=version.metrics).exists()
    ]


def request_measuring(*, version: ModelVersion, user: User) -> Job:
    return jobs.enqueue(Job.Kind.MEASURE, params={"version": version.pk}, user=user)


def run_measuring(run: Run) -> Result:
    run.report(gettext_noop("Comparing with gold"), 0)
    refresh(ModelVersion.objects.get(pk=run.job.params["version"]))
    return {}


def refresh(version: ModelVersion) -> None:
    for gold_set in unmeasured(version):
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
                    breakdown=outcome.breakdown,
                )
                for key, outcome in compare(classifier_of(version), labels).items()
            ],
            update_conflicts=True,
            unique_fields=["version", "gold_set", "task"],
            update_fields=[
                "gold_revision",
                "report",
                "trained_on",
                "cells",
                "breakdown",
                "created_at",
            ],
        )


def gold_sets() -> list[GoldSet]:
    """The one nearest to the team's own posts comes first."""
    uses = Source.Use.values

    def distance(gold_set: GoldSet) -> tuple[bool, int, int]:
        source = gold_set.source
        is_sample = bool(source and source.kind == Source.Kind.SAMPLE)
        return (
            is_sample or not gold_set.is_fair,
            uses.index(source.use) if source else 0,
            gold_set.pk,
        )

    return sorted(GoldSet.objects.select_related("source"), key=distance)


def results(version: ModelVersion, gold_set: GoldSet) -> list[Evaluation]:
    found = version.evaluations.filter(gold_set=gold_set).select_related("task", "gold_set")
    return list(found.defer("cells").order_by("task__position"))


def headline(version: ModelVersion) -> list[Evaluation]:
    """The results on the nearest gold set that has any."""
    return next(filter(None, (results(version, gold_set) for gold_set in gold_sets())), [])
