"""A version's model card, in Markdown."""

import re
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from classifiers.evaluation import Estimate
from moderation.common.templatetags.figures import points, setting
from moderation.labels.models import Task
from moderation.learning import findings, gate, reports
from moderation.learning.evaluation import all_figures
from moderation.learning.models import Evaluation, ModelVersion
from moderation.posts.models import Source

_SHOWN = ("macro_f1", "precision", "recall", "auc")


def markdown(version: ModelVersion) -> str:
    tasks = list(Task.objects.all())
    settings = " ".join(f"{name}={setting(value)}" for name, value in version.settings.items())
    facts = [
        (_("Trained"), f"{version.created_at:%Y-%m-%d %H:%M} UTC"),
        (_("Recipe"), f"{version.recipe} {settings}"),
        (_("Seed"), version.seed),
        (_("Tune for"), version.target or _("All our sources")),
        (_("Training posts"), f"{version.data['posts']:,}"),
        (_("Data fingerprint"), version.data_fingerprint),
        (_("Promotion"), gate.explain(version.gate)),
    ]
    members = findings.members(version, tasks).get("rows", [])
    facts.append((_("Members"), ", ".join(row["name"] for row in members if row["kept"])))
    sources = Source.objects.in_bulk(list(version.data["sources"]), field_name="name")
    results = version.evaluations.select_related("task", "gold_set")
    parts = [
        "# " + _("Ghirbal model, version %(number)s") % {"number": version.pk},
        _(
            "It ranks Arabic posts for people to review. It makes mistakes, more so on posts "
            "unlike those it learned from, and it cannot judge Arabizi or other languages."
        ),
        "\n".join(f"- {name}: {_text(value)}" for name, value in facts if value != ""),
        "## " + _("What it learned from"),
        _table(
            [_("Source"), _("Posts"), _("Credit"), _("Terms")],
            (
                [name, f"{count:,}", *_credit(sources.get(name))]
                for name, count in version.data["sources"].items()
            ),
        ),
        "## " + _("Tasks"),
        _table(
            [_("Task"), _("Labels"), _("Threshold")],
            (_task(version, task) for task in tasks if task.key in version.metrics),
        ),
        "## " + _("Against gold labels"),
        _("Figures are percentages, with 95% bootstrap intervals over the posts."),
        _table(
            [_("Gold set"), _("Task"), _("Posts"), _("Seen in training")]
            + [reports.FIGURES[key][0] for key in _SHOWN],
            map(_result, results.order_by("gold_set", "task__position")),
        ),
    ]
    return "\n\n".join(parts) + "\n"


def _credit(source: Source | None) -> list[str]:
    return (
        [_(text) if text else "" for text in (source.credit, source.terms)] if source else [""] * 2
    )


def _task(version: ModelVersion, task: Task) -> list[object]:
    counts = version.data["tasks"][task.key]["counts"].items()
    labels = ", ".join(f"{task.class_name(value)} {count:,}" for value, count in counts)
    threshold = version.thresholds.get(task.key)
    return [task, labels, "" if threshold is None else f"{threshold:.0%}"]


def _result(result: Evaluation) -> list[object]:
    found = all_figures(result.task.spec, result.cells)
    basis = [result.gold_set, result.task, f"{result.report['n']:,}", result.trained_on]
    return [*basis, *(_estimate(found.get(key)) for key in _SHOWN)]


def _estimate(found: Estimate | None) -> str:
    return "{} ({}–{})".format(*map(points, found)) if found else ""


def _table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(map(_text, header)), ["---"] * len(header), *(map(_text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """On one line, with nothing that Markdown would take for a link, a tag or a table's edge."""
    return re.sub(r"([\\`*_\[\]<>|&~@]|:(?=/)|(?<=www)\.)", r"\\\1", " ".join(str(value).split()))
