"""The post browser, and each post's own page."""

from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.paging import PAGE_SIZE, back, page_of
from moderation.labels import blinding
from moderation.labels.models import Label, Task
from moderation.learning.predictions import opinions
from moderation.posts.models import Post
from moderation.posts.services import revisions_of
from moderation.review import appeals, decisions, policy, remarks, statements, surroundings
from moderation.review.filters import PostFilter
from moderation.review.models import Appeal, Decision

_POSTS = Post.objects.select_related("source", "prediction", "queue_item__decision")
_LAST_BULK = "bulk"  # in the session: the decision that the next list offers to undo


@allow(Can.BROWSE)
@require_safe
def post_list(request: Request) -> HttpResponse:
    tasks, form = list(Task.objects.all()), PostFilter(request.GET)
    posts = form.posts()
    if request.GET.get("label") and request.user.is_annotator:
        posts = posts.exclude(pk__in=blinding.awaiting(request.user))
    labels = Prefetch("labels", Label.objects.select_related("task"), to_attr="own_labels")
    page = page_of(request, posts, _POSTS.prefetch_related(labels))
    hidden = blinding.among([post.pk for post in page], request.user)
    rows = [
        (
            post,
            opinions(post, tasks),
            [] if post.pk in hidden else _in_task_order(post.own_labels),
            item := getattr(post, "queue_item", None),
            decisions.may_decide(item, request.user),
        )
        for post in page
    ]
    context: dict[str, Any] = {"form": form, "page": page, "rows": rows}
    if request.user.is_moderator:
        context |= {"rules": policy.active_rules().values(), "token": uuid4()}
    if pk := request.session.pop(_LAST_BULK, None):
        last = Decision.objects.filter(pk=pk).first()
        context |= {"last": last, "last_size": last and 1 + last.followers.count()}
    return render(request, "review/posts.html", context)


@allow(Can.REVIEW)
@require_POST
def decide_many(request: Request) -> HttpResponse:
    try:
        post_ids = [int(each[:18]) for each in request.POST.getlist("post")[:PAGE_SIZE]]
        token, choice = UUID(request.POST.get("token", "")), request.POST.get("choice", "")
    except ValueError as error:
        raise BadRequest from error
    try:
        lead = decisions.decide_many(
            post_ids=post_ids, user=request.user, choice=choice, token=token
        )
        request.session[_LAST_BULK] = lead.pk
    except Refused as error:
        messages.error(request, str(error))
    return redirect(back(request, reverse("posts")))


def _in_task_order(labels: Any) -> list[Any]:
    return sorted(labels, key=lambda label: label.task.position)


@allow(Can.BROWSE)
@require_safe
def post_detail(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(_POSTS, pk=pk)
    item = getattr(post, "queue_item", None)
    final, last = item and item.decision, post.decisions.standing().order_by("pk").last()
    filed = list(Appeal.objects.filter(decision__post=pk).select_related("user", "key"))
    events: dict[str, Any] = {
        "label": post.annotations.select_related("user", "task"),
        "gold": post.gold_corrections.select_related("user", "task"),
        "decision": post.decisions.select_related("user"),
        "note": post.notes.select_related("user"),
        "report": post.reports.order_by("-pk")[:PAGE_SIZE],
        "appeal": filed,
    }
    if is_hidden := bool(blinding.among([pk], request.user)):
        del events["label"], events["gold"]
    history = [(kind, event) for kind, own in events.items() for event in own]
    is_appealed = any(last and last.pk in (a.decision_id, a.ruling_id) for a in filed)
    revisions = revisions_of(post.source_id, [post.external_id]).exclude(pk=pk)
    context = {
        "post": post,
        "opinions": opinions(post, list(Task.objects.all())),
        "labels": _in_task_order(post.labels.select_related("task")),
        "gold": _in_task_order(post.gold_labels.select_related("task")),
        "is_hidden": is_hidden,
        "around": surroundings.of(post),
        "may_decide": decisions.may_decide(item, request.user) and not is_appealed,
        "may_appeal": request.user.is_moderator and not is_appealed and appeals.appealable(pk),
        "own_decision": last if last and last.user == request.user and not is_appealed else None,
        "history": sorted(history, key=lambda pair: pair[1].created_at, reverse=True),
        "revisions": revisions.order_by("revision"),
    }
    if final and final.action == Decision.Action.REMOVE:
        is_final = any(appeal.ruling_id == final.pk for appeal in filed)
        context["statement"] = statements.statement(final, policy.current(), is_final=is_final)
    return render(request, "review/post.html", context)


@allow(Can.REVIEW)
@require_POST
def add_note(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=pk)
    remarks.note(post_id=post.pk, user=request.user, text=request.POST.get("note", ""))
    return redirect("post", pk)
