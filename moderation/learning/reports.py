"""Stored evaluations, shaped for people. Nothing here loads a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifiers.evaluation import Estimate, estimates
from moderation.labels.models import GoldSet, Task
from moderation.learning.charts import Plot
from moderation.learning.evaluation import Cells, all_figures, ranking_of
from moderation.learning.models import Evaluation

_TREND = 30  # versions

FIGURES = {
    "precision": (gettext_lazy("Precision"), gettext_lazy("Flags that are right")),
    "recall": (gettext_lazy("Recall"), gettext_lazy("Such posts that it flags")),
    "specificity": (gettext_lazy("Specificity"), gettext_lazy("Other posts that it passes")),
    "f1": ("F1", gettext_lazy("Precision and recall in one figure")),
    "macro_f1": (gettext_lazy("macro-F1"), gettext_lazy("The mean F1 of the classes")),
    "accuracy": (gettext_lazy("Accuracy"), gettext_lazy("Verdicts that are right")),
    "auc": ("AUC", gettext_lazy("How often such a post outscores another")),
    "calibration_error": (
        gettext_lazy("Calibration error"),
        gettext_lazy("How far its chances are from the truth; lower is better"),
    ),
}


def named(figures: dict[str, Estimate | None]) -> list[tuple[Any, Any, Estimate | None]]:
    return [(*FIGURES[key], figures[key]) for key in FIGURES if key in figures]


def figures(result: Evaluation) -> list[tuple[Any, Any, Estimate | None]]:
    return named(all_figures(result.task.spec, result.cells))


def matrix(task: Task, confusion: list[list[int]]) -> list[tuple[str, list[int]]]:
    return list(zip(task.class_names, confusion, strict=True))


def by_class(result: Evaluation) -> Iterator[tuple[str, int, dict[str, Estimate | None]]]:
    confusion = np.array(result.report["confusion"])
    for index, (name, row) in enumerate(matrix(result.task, result.report["confusion"])):
        yield name, sum(row), estimates(confusion, index)


def by_source(result: Evaluation) -> Iterator[dict[str, Any]]:
    """The same version and task, on each source of each gold set."""
    others = Evaluation.objects.filter(version=result.version_id, task=result.task_id)
    for each in others.select_related("gold_set").defer("cells").order_by("gold_set"):
        sources = each.breakdown.get("sources") or {each.gold_set.name: each.report["confusion"]}
        for name, confusion in sources.items():
            found = estimates(np.array(confusion))
            yield {"name": name, "result": each, "n": np.sum(confusion), **found}


def plots(result: Evaluation) -> list[Plot]:
    ranking = ranking_of(result.cells)
    if not result.task.is_binary or not ranking.has_both:
        return []
    (passed, alarms), (missed, caught) = result.report["confusion"]
    recall, here = caught / (caught + missed), _("At its threshold")
    trade = Plot(_("Precision and recall"), _("Recall"), _("Precision"))
    trade.line(ranking.precision_recall())
    if caught + alarms:
        trade.dot(recall, caught / (caught + alarms), here)
    roc = Plot(_("ROC curve"), _("False alarms"), _("Recall"), diagonal=True)
    roc.line(ranking.roc())
    roc.dot(alarms / (alarms + passed), recall, here)
    bins = ranking.reliability()
    calibration = Plot(_("Calibration"), _("Score"), _("Share that really are"), diagonal=True)
    calibration.line(bins[:, :2])
    for score, share, count in bins.tolist():
        calibration.dot(score, share, f"{_('Posts')}: {count:,.0f}", hollow=count < 20)
    return [trade, roc, calibration]


def trend(gold_set: GoldSet, task: Task) -> Plot | None:
    """Macro-F1 by version, oldest first."""
    found = Evaluation.objects.filter(gold_set=gold_set, task=task).order_by("-version")
    kept = found.select_related("version").only("report", "version__promoted_at")
    results = list(kept[:_TREND])[::-1]
    if len(results) < 2:
        return None
    points = np.array([(i, each.report["macro_f1"]) for i, each in enumerate(results)])
    low, high = points[:, 1].min() - 0.02, points[:, 1].max() + 0.02
    plot = Plot(
        str(task),
        _("Version"),
        _("macro-F1"),
        x_range=(0, len(results) - 1),
        y_range=(max(np.floor(low * 100) / 100, 0), min(np.ceil(high * 100) / 100, 1)),
        x_ticks=(str(results[0].version_id), str(results[-1].version_id)),
    )
    plot.line(points)
    for (x, y), each in zip(points.tolist(), results, strict=True):
        title = f"{_('Version')} {each.version_id}: {100 * y:.1f}"
        plot.dot(x, y, title, hollow=not each.version.promoted_at)
    return plot


@dataclass(frozen=True)
class Change:
    post_id: int
    truth: int
    verdicts: tuple[int, int]  # of the earlier evaluation, then of the later
    scores: tuple[float, float]


def changes(before: Cells, after: Cells) -> dict[str, list[Change]]:
    """The posts that `after` fixed, and those that it broke, by the gold labels of `after`."""

    def by_post(cells: Cells) -> dict[int, tuple[int, int, float]]:
        return {
            post_id: (truth, verdict, score)
            for truth, row in enumerate(cells)
            for verdict, cell in enumerate(row)
            for post_id, score in cell
        }

    earlier = by_post(before)
    found: dict[str, list[Change]] = {"fixed": [], "broken": []}
    for post_id, (truth, verdict, score) in by_post(after).items():
        _truth, was, scored = earlier.get(post_id, (truth, verdict, score))
        if (was == truth) != (verdict == truth):
            change = Change(post_id, truth, (was, verdict), (scored, score))
            found["fixed" if verdict == truth else "broken"].append(change)
    return {
        name: sorted(own, key=lambda each: -abs(each.scores[1] - each.scores[0]))
        for name, own in found.items()
    }
