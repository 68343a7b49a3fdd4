"""The moderator's desk."""

from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.core import signing
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.labels.models import Task
from moderation.learning.predictions import opinions
from moderation.posts import leases, skips
from moderation.posts.models import Picked, Post
from moderation.review import decisions, queue
from moderation.review.models import Decision, QueueItem

_DESK_OF: dict[str, str] = {
    QueueItem.State.WAITING: "review",
    QueueItem.State.ESCALATED: "escalated",
}


@allow(Can.REVIEW)
@require_safe
def desk(request: Request, state: str) -> HttpResponse:
    skipped = skips.skipped(request, queue.PURPOSE)
    post = queue.next_post(user=request.user, state=state, skipped=skipped)
    context: dict[str, Any] = {"state": state, "last": decisions.latest_by(request.user)}
    if post is None:
        context["skipped"] = queue.posts_in(state).filter(pk__in=skipped).exists()
        context["held"] = queue.posts_in(state).exists()
    return _render(request, post, Picked.FLAGGED, context)


@allow(Can.REVIEW)
@require_safe
def one_post(request: Request, pk: int) -> HttpResponse:
    """For a post found by browsing, such as one that the model missed."""
    post = get_object_or_404(Post, pk=pk)
    if QueueItem.objects.filter(post=post).exclude(state__in=queue.OPEN).exists():
        messages.error(request, _("This post has been decided."))
    elif not leases.take(post_id=pk, user=request.user, purpose=queue.PURPOSE):
        messages.error(request, _("A colleague is reviewing this post."))
    else:
        return _render(request, post, Picked.BROWSED, {})
    return redirect("post", pk)


def _render(
    request: Request, post: Post | None, picked: str, context: dict[str, Any]
) -> HttpResponse:
    context |= {"post": post, "counts": queue.sizes()}
    if post:
        prediction = getattr(post, "prediction", None)
        scored = [prediction.version_id, prediction.scores] if prediction else [None, {}]
        context |= {
            "opinions": opinions(post, list(Task.objects.all())),
            "shown": signing.dumps([str(uuid4()), picked, *scored], salt=f"shown:{post.pk}"),
        }
    return render(request, "review/desk.html", context)


@allow(Can.REVIEW)
@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    choice, desk_name = request.POST.get("choice", ""), _DESK_OF.get(request.POST.get("state", ""))
    try:
        token, *rest = signing.loads(request.POST.get("shown", ""), salt=f"shown:{pk}")
    except signing.BadSignature as error:
        raise BadRequest from error
    if choice == "skip":
        skips.skip(request, queue.PURPOSE, pk)
        leases.release(user=request.user, purpose=queue.PURPOSE)
    elif choice in decisions.CHOICES:
        post, shown = get_object_or_404(Post, pk=pk), decisions.Shown(UUID(token), *rest)
        try:
            decisions.decide(post=post, user=request.user, choice=choice, shown=shown)
        except Refused as error:
            messages.error(request, str(error))
    else:
        raise BadRequest
    return redirect(desk_name) if desk_name else redirect("post", pk)


@allow(Can.REVIEW)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    try:
        state = decisions.undo(decision=get_object_or_404(Decision, pk=pk), user=request.user)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("review")
    messages.success(request, _("Undone. Here is the post again."))
    return redirect(_DESK_OF.get(state, "review"))


@allow(Can.REVIEW)
@require_POST
def unskip(request: Request) -> HttpResponse:
    skips.forget(request, queue.PURPOSE)
    return redirect(_DESK_OF.get(request.POST.get("state", ""), "review"))
