"""The moderator's desk."""

from typing import Any
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from django.contrib import messages
from django.core import signing
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.paging import back
from moderation.labels.models import Task
from moderation.learning.predictions import opinions
from moderation.posts import deck, leases
from moderation.posts.models import Post
from moderation.review import decisions, grouping, policy, queue, remarks, surroundings
from moderation.review.filters import DeskFilter
from moderation.review.models import Decision, QueueItem

_SALT = "review"
DESK_OF: dict[str, str] = {
    QueueItem.State.WAITING: "review",
    QueueItem.State.ESCALATED: "escalated",
}


def _desk(request: Request, state: str) -> HttpResponse:
    if request.method == "POST":
        _answer(request)
    if response := deck.wants_page(request):
        return response
    form = DeskFilter(request.GET)
    items = form.narrow(queue.items_in(state))
    rows = items.select_related("post__source", "post__prediction")
    dealt, context = deck.deal(request, leases.Line(rows, request.user, queue.PURPOSE, "group"))
    tasks = list(Task.objects.all())
    last = decisions.undoable_by(request.user).select_related("post__prediction").first()
    context |= {
        "state": state,
        "form": form,
        "is_filtered": any(request.GET.values()),
        "turns": [turn(item.post, tasks, items) for item in dealt],
        "rules": policy.active_rules().values(),
        "counts": queue.sizes(request.user),
        "last": last,
        "last_size": 1 + last.followers.count() if last else 0,
    }
    return deck.show(request, "review/desk.html", context)


waiting, escalated = allow(Can.REVIEW)(_desk), allow(Can.LEAD)(_desk)


def turn(
    post: Post, tasks: list[Task], queued: QuerySet[QueueItem] | None = None
) -> dict[str, Any]:
    """What `review/turn.html` shows. Its group is drawn from `queued`."""
    item, prediction = getattr(post, "queue_item", None), getattr(post, "prediction", None)
    group = grouping.around(item, queued) if item and queued is not None else grouping.Group([], [])
    scored = [prediction.version_id, prediction.scores] if prediction else [None, {}]
    subject = item.group if item else post.pk
    shown = [post.pk, subject, str(uuid4()), *scored, decisions.flagged_tasks(post), group.others]
    return {
        "post": post,
        "subject": subject,
        "opinions": opinions(post, tasks),
        "group": group,
        "around": surroundings.of(post),
        "shown": signing.dumps(shown, salt=_SALT, compress=True),
    }


def _answer(request: Request) -> None:
    choice = request.POST.get("choice", "")
    if choice == "unskip":
        deck.unskip(request, queue.PURPOSE)
        return
    try:
        post_id, subject, token, *rest = signing.loads(request.POST.get("shown", ""), salt=_SALT)
    except signing.BadSignature as error:
        raise BadRequest from error
    if (text := request.POST.get("note")) and Post.objects.filter(pk=post_id).exists():
        remarks.note(post_id=post_id, user=request.user, text=text)
    if choice == "skip":
        deck.skip(request, queue.PURPOSE, subject)
        return
    try:
        shown = decisions.Shown(UUID(token), *rest)
        decisions.decide(post_id=post_id, user=request.user, choice=choice, shown=shown)
    except Refused as error:
        messages.error(request, str(error))


@allow(Can.REVIEW)
def one_post(request: Request, pk: int) -> HttpResponse:
    """For a post found by browsing, such as one that the model missed."""
    post = get_object_or_404(Post, pk=pk)
    item = getattr(post, "queue_item", None)
    alone = QueueItem.objects.filter(pk=pk)
    if request.method == "POST":
        _answer(request)
        leases.release(user=request.user, purpose=queue.PURPOSE)
    elif not decisions.may_decide(item, request.user):
        messages.error(request, _("This post has been decided, or waits for a lead moderator."))
    elif item and not leases.Line(alone, request.user, queue.PURPOSE, "group").take(item.group):
        messages.error(request, _("A colleague is reviewing this post."))
    else:
        context = {"turn": turn(post, list(Task.objects.all()))}
        return render(
            request, "review/one.html", context | {"rules": policy.active_rules().values()}
        )
    return redirect("post", pk)


@allow(Can.REVIEW)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=pk)
    page = back(request, reverse("post", args=[decision.post_id]))
    try:
        standing = decisions.undo(decision=decision, user=request.user)
    except Refused as error:
        messages.error(request, str(error))
        return redirect(page)
    if standing:
        message = _("Undone, but for posts with a later decision or an appeal: %(count)s.")
        messages.warning(request, message % {"count": standing})
    else:
        messages.success(request, _("Undone."))
    item = QueueItem.objects.filter(pk=decision.post_id, state__in=queue.OPEN).first()
    if item and urlsplit(page).path in map(reverse, DESK_OF.values()):
        leases.release(user=request.user, purpose=queue.PURPOSE)
        leases.hold(subject=item.group, user=request.user, purpose=queue.PURPOSE)
        desk = reverse(DESK_OF[item.state])
        page = page if urlsplit(page).path == desk else desk
    return redirect(page)
