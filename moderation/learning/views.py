from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from classifiers.errors import UnreadableModel
from classifiers.recipes import DEFAULT_RECIPE
from classifiers.splits import MIN_PER_CLASS
from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.forms import refusal_shown_on
from moderation.common.paging import page_of
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.labels.models import Task
from moderation.learning import evaluation, findings, forms, training, versions
from moderation.learning.models import Evaluation, ModelVersion
from moderation.posts.models import Post


@allow(Can.BROWSE)
@require_safe
def model(request: Request, pk: int | None = None) -> HttpResponse:
    version = _version(pk)
    gold_sets = evaluation.gold_sets()
    asked = [gold_set for gold_set in gold_sets if str(gold_set.pk) == request.GET.get("gold")]
    gold_set = next(iter(asked or gold_sets), None)
    last_run = Job.objects.filter(kind=Job.Kind.TRAIN).order_by("-pk").first()
    context: dict[str, Any] = {
        "version": version,
        "versions": ModelVersion.objects.order_by("-pk").defer("findings")[:20],
        "gold_sets": gold_sets,
        "gold_set": gold_set,
        "job": last_run if last_run and last_run.state != Job.State.DONE else None,
        "targets": forms.targets(),
        "least": MIN_PER_CLASS,
    }
    if version:
        results = {e.task_id: e for e in evaluation.results(version, gold_set)} if gold_set else {}
        context["sources"] = version.data["sources"].items()
        context["findings"] = findings.for_page(version)
        context["cards"] = [
            _card(version, task, results.get(task.key)) for task in Task.objects.all()
        ]
    return render(request, "learning/model.html", context)


def _version(pk: int | None) -> ModelVersion | None:
    return versions.live_version() if pk is None else get_object_or_404(ModelVersion, pk=pk)


def _card(version: ModelVersion, task: Task, result: Evaluation | None) -> dict[str, Any]:
    summary = version.data["tasks"].get(task.key, {"counts": {}})
    card = {
        "task": task,
        "trained": task.key in version.metrics,
        "threshold": version.thresholds.get(task.key),
        "tuned_on": summary.get("tuned_on"),
        "counts": [(task.class_name(value), n) for value, n in summary["counts"].items() if n],
        "result": result,
    }
    if result:
        names = [task.class_name(value) for value in result.report["classes"]]
        card |= {"names": names, "rows": list(zip(names, result.report["confusion"], strict=True))}
    return card


@allow(Can.BROWSE)
@require_safe
def cell(request: Request, pk: int, truth: int, verdict: int) -> HttpResponse:
    result = get_object_or_404(Evaluation.objects.select_related("task", "gold_set"), pk=pk)
    classes = result.report["classes"]
    if max(truth, verdict) >= len(classes):
        raise Http404
    page = page_of(request, result.cells[truth][verdict])
    posts = Post.objects.in_bulk([post_id for post_id, _score in page])
    context = {
        "result": result,
        "truth": result.task.class_name(classes[truth]),
        "verdict": result.task.class_name(classes[verdict]),
        "page": page,
        "rows": [(posts[post_id], score) for post_id, score in page if post_id in posts],
    }
    return render(request, "learning/cell.html", context)


@allow(Can.ADMINISTER)
@require_POST
def retrain(request: Request, pk: int | None = None) -> HttpResponse:
    """Train a version's recipe again, with its settings."""
    version = _version(pk)
    try:
        training.request_training(
            user=request.user,
            recipe=version.recipe if version else DEFAULT_RECIPE,
            settings=version.settings if version else {},
            target=request.POST.get("target", ""),
        )
    except Refused as error:
        messages.error(request, str(error))
    return redirect("model")


@allow(Can.ADMINISTER)
def recipes(request: Request) -> HttpResponse:
    form = forms.RetrainForm(request.POST or None)
    busy = training.under_way() is not None
    if not busy and form.is_valid():
        with refusal_shown_on(form):
            training.request_training(user=request.user, **form.cleaned_data)
            return redirect("model")
    return render(request, "learning/recipes.html", {"form": form, "busy": busy})


@allow(Can.ADMINISTER)
@require_POST
def promote(request: Request, pk: int) -> HttpResponse:
    try:
        versions.promote(version=get_object_or_404(ModelVersion, pk=pk))
    except UnreadableModel as error:
        messages.error(request, str(error))
    else:
        jobs.enqueue(Job.Kind.SCORE)
        messages.success(request, _("Version %(number)s is live.") % {"number": pk})
    return redirect("model")
