"""A version's page, its card, and making it live."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from classifiers.errors import UnreadableModel
from classifiers.splits import MIN_PER_CLASS
from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.jobs.models import Job
from moderation.labels.models import Task
from moderation.learning import (
    card,
    evaluation,
    findings,
    forms,
    gate,
    reports,
    retraining,
    thresholds,
    versions,
)
from moderation.learning.models import Evaluation, ModelVersion, RetrainPlan


def version_or_live(pk: int | None) -> ModelVersion | None:
    return versions.live_version() if pk is None else get_object_or_404(ModelVersion, pk=pk)


@allow(Can.BROWSE)
@require_safe
def model(request: Request, pk: int | None = None) -> HttpResponse:
    version = version_or_live(pk)
    gold_sets = evaluation.gold_sets()
    asked = [gold_set for gold_set in gold_sets if str(gold_set.pk) == request.GET.get("gold")]
    gold_set = next(iter(asked or gold_sets), None)
    runs = Job.objects.filter(kind__in=[Job.Kind.TRAIN, Job.Kind.MEASURE]).order_by("-pk")
    recent = list(ModelVersion.objects.order_by("-pk").defer("findings", "on_dev")[:20])
    waiting = recent[0] if recent and recent[0].is_waiting else None
    context: dict[str, Any] = {
        "version": version,
        "versions": recent,
        "waiting": waiting,
        "why_waiting": gate.explain(waiting.gate) if waiting else "",
        "previous": versions.previous_version(),
        "gold_sets": gold_sets,
        "gold_set": gold_set,
        "job": runs.active().last() or runs.first(),
        "targets": forms.targets(),
        "next_recipe": retraining.next_recipe(version),
        "plan": RetrainPlan.current(),
        "least": MIN_PER_CLASS,
    }
    if version:
        tasks = list(Task.objects.all())
        results = {e.task_id: e for e in evaluation.results(version, gold_set)} if gold_set else {}
        operating = thresholds.operating() if version.is_live else {}
        matches = version.gate.get("matches", {})
        trends = (reports.trend(e.gold_set, e.task) for e in results.values())
        context |= {
            "sources": version.data["sources"].items(),
            "findings": findings.for_page(version),
            "members": findings.members(version, tasks),
            "cards": [_card(version, t, results.get(t.key), operating.get(t.key)) for t in tasks],
            "gate": gate.explain(version.gate),
            "matches": [(task, matches[task.key]) for task in tasks if task.key in matches],
            "trends": [plot for plot in trends if plot],
            "unmeasured": evaluation.unmeasured(version) if not version.pruned_at else [],
        }
    return render(request, "learning/model.html", context)


def _card(
    version: ModelVersion, task: Task, result: Evaluation | None, operating: float | None
) -> dict[str, Any]:
    summary = version.data["tasks"].get(task.key, {"counts": {}})
    return {
        "task": task,
        "trained": task.key in version.metrics,
        "threshold": version.thresholds.get(task.key),
        "operating": operating,
        "tuned_on": summary.get("tuned_on"),
        "counts": [(task.class_name(value), n) for value, n in summary["counts"].items() if n],
        "result": result,
        "rows": result and reports.matrix(task, result.report["confusion"]),
    }


@allow(Can.BROWSE)
@require_safe
def model_card(request: Request, pk: int) -> HttpResponse:
    text = card.markdown(get_object_or_404(ModelVersion, pk=pk))
    headers = {"Content-Disposition": f'attachment; filename="ghirbal-model-{pk}.md"'}
    return HttpResponse(text, "text/markdown; charset=utf-8", headers=headers)


@allow(Can.ADMINISTER)
@require_POST
def promote(request: Request, pk: int) -> HttpResponse:
    try:
        versions.promote(version=get_object_or_404(ModelVersion, pk=pk))
    except (UnreadableModel, Refused) as error:
        messages.error(request, str(error))
    else:
        versions.request_rescoring()
        messages.success(request, _("Version %(number)s is live.") % {"number": pk})
    return redirect("model")


@allow(Can.ADMINISTER)
@require_POST
def measure(request: Request, pk: int) -> HttpResponse:
    evaluation.request_measuring(version=get_object_or_404(ModelVersion, pk=pk), user=request.user)
    return redirect("version", pk)
