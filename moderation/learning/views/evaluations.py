"""One evaluation in detail, its posts, and two versions side by side."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.paging import page_of
from moderation.labels import blinding
from moderation.labels.services import correct_gold
from moderation.learning import evaluation, reports
from moderation.learning.models import Evaluation
from moderation.posts.models import Post


def _result(pk: int) -> Evaluation:
    return get_object_or_404(Evaluation.objects.select_related("task", "gold_set"), pk=pk)


@allow(Can.BROWSE)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    result = _result(pk)
    others = Evaluation.objects.select_related("task", "gold_set", "version").defer("cells")
    rivals = others.filter(gold_set=result.gold_set_id, task=result.task_id).exclude(pk=pk)
    context = {
        "result": result,
        "rows": reports.matrix(result.task, result.report["confusion"]),
        "figures": reports.figures(result),
        "classes": [] if result.task.is_binary else list(reports.by_class(result)),
        "plots": reports.plots(result),
        "sources": list(reports.by_source(result)),
        "members": result.breakdown.get("members", {}).items(),
        "siblings": evaluation.results(result.version, result.gold_set),
        "rivals": rivals.order_by("-version")[:20],
    }
    return render(request, "learning/evaluation.html", context)


def _visible(post_ids: list[int], request: Request) -> dict[int, Post]:
    """A check post's gold label is kept from those who have yet to answer it."""
    shown = set(post_ids) - blinding.among(post_ids, request.user)
    return Post.objects.select_related("prediction").in_bulk(shown)


@allow(Can.BROWSE)
@require_safe
def cell(request: Request, pk: int, truth: int, verdict: int) -> HttpResponse:
    result = _result(pk)
    classes = [(value, result.task.class_name(value)) for value in result.report["classes"]]
    if max(truth, verdict) >= len(classes):
        raise Http404
    page = page_of(request, result.cells[truth][verdict])
    posts = _visible([post_id for post_id, _score in page], request)
    gold = result.gold_set.labels.filter(task=result.task_id, post__in=posts)
    now = dict(gold.values_list("post", "value"))
    context = {
        "result": result,
        "measured": classes[truth][0],
        "truth": classes[truth][1],
        "verdict": classes[verdict][1],
        "classes": classes,
        "page": page,
        "rows": [(posts[pk], score, now.get(pk)) for pk, score in page if pk in posts],
    }
    return render(request, "learning/cell.html", context)


@allow(Can.LABEL)
@require_POST
def correct(request: Request, pk: int, truth: int, verdict: int, post: int) -> HttpResponse:
    result = _result(pk)
    try:
        correct_gold(
            gold_set=result.gold_set,
            post=get_object_or_404(Post, pk=post),
            task=result.task,
            value=request.POST.get("value", ""),
            user=request.user,
        )
    except Refused as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("The gold label is corrected."))
    page = request.POST.get("page", "")
    query = {"page": page} if page.isdecimal() else None
    return redirect(
        reverse("cell", args=[pk, truth, verdict], query=query, fragment=f"post-{post}")
    )


@allow(Can.BROWSE)
@require_safe
def compare(request: Request, pk: int, other: int) -> HttpResponse:
    before, after = sorted([_result(pk), _result(other)], key=lambda each: each.version_id)
    if (before.gold_set_id, before.task_id) != (after.gold_set_id, after.task_id):
        raise Http404
    changes = reports.changes(before.cells, after.cells)
    shown = "broken" if request.GET.get("show") == "broken" else "fixed"
    page = page_of(request, changes[shown])
    posts = _visible([change.post_id for change in page], request)
    names = [after.task.class_name(value) for value in after.report["classes"]]
    rows: list[dict[str, Any]] = [
        {
            "post": posts[change.post_id],
            "truth": names[change.truth],
            "said": [
                (each.version_id, names[verdict], score)
                for each, verdict, score in zip(
                    (before, after), change.verdicts, change.scores, strict=True
                )
            ],
        }
        for change in page
        if change.post_id in posts
    ]
    context = {
        "after": after,
        "sides": [
            (each, reports.matrix(each.task, each.report["confusion"]), reports.figures(each))
            for each in (before, after)
        ],
        "counts": {name: len(own) for name, own in changes.items()},
        "shown": shown,
        "page": page,
        "rows": rows,
    }
    return render(request, "learning/compare.html", context)
