"""The annotator's desk: batches, the two streams, and one post by itself."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.annotation import answers, batches, streams
from moderation.annotation.models import Batch
from moderation.annotation.questions import answered, questions, suggested
from moderation.common.forms import refusal_shown
from moderation.labels import blinding
from moderation.labels.models import Task
from moderation.learning.predictions import opinions
from moderation.posts import deck
from moderation.posts.models import Picked, Post


def to_save(request: Request, purpose: str) -> Post | None:
    """The post that a desk's form answers, unless it only skips."""
    if request.method != "POST":
        return None
    choice, subject = request.POST.get("choice"), request.POST.get("post", "")
    if choice == "unskip":
        deck.unskip(request, purpose)
        return None
    if not subject.isdecimal() or len(subject) > 18:
        raise BadRequest
    if choice == "skip":
        deck.skip(request, purpose, int(subject))
        return None
    return Post.objects.filter(pk=subject).first()


def _tabs(request: Request) -> dict[str, Any]:
    return {
        "open_batches": batches.open_to(request.user),
        "last": request.user.answers.filter(is_latest=True)
        .select_related("post")
        .order_by("pk")
        .last(),
    }


@allow(Can.LABEL)
@require_safe
def start(request: Request) -> HttpResponse:
    for batch in batches.open_to(request.user):
        if batches.line(batch, request.user).rows.exists():
            return redirect("label_batch", batch.pk)
    return redirect("label_stream", "disputed" if streams.disputed().exists() else "random")


@allow(Can.LABEL)
def in_batch(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    tasks, user = list(batch.tasks.all()), request.user
    if (post := to_save(request, batch.purpose)) and (
        item := batch.items.filter(post=post).first()
    ):
        with refusal_shown(request):
            values, note = answered(request.POST, tasks), request.POST.get("note", "")
            answers.give_in_batch(item_id=item.pk, user=user, values=values, note=note)
    if response := deck.wants_page(request):
        return response
    items, context = deck.deal(request, batches.line(batch, user))
    context |= {
        "batch": batch,
        "blind": batch.blind,
        "left": batches.left_for(batch, user).count() if items or context["holding"] else 0,
        "turns": [
            {
                "post": item.post,
                "opinions": [] if batch.blind else opinions(item.post, tasks),
                "questions": questions(tasks, {} if batch.blind else suggested(item.post, tasks)),
            }
            for item in items
        ],
    }
    return deck.show(request, "annotation/desk.html", context | _tabs(request))


def _turn(post: Post, tasks: list[Task], *, blind: bool) -> dict[str, Any]:
    values = {} if blind else dict(post.labels.values_list("task", "value"))
    return {
        "post": post,
        "opinions": [] if blind else opinions(post, tasks),
        "questions": questions(tasks, values),
    }


@allow(Can.LABEL)
def stream(request: Request, name: str) -> HttpResponse:
    tasks, line, picked = (
        list(Task.objects.all()),
        streams.line(name, request.user),
        streams.STREAMS[name],
    )
    blind = picked == Picked.RANDOM
    if post := to_save(request, line.purpose):
        with refusal_shown(request):
            _give(request, post, tasks, picked, blind=blind)
    if response := deck.wants_page(request):
        return response
    posts, context = deck.deal(request, line)
    context |= {
        "stream": name,
        "blind": blind,
        "turns": [_turn(p, tasks, blind=blind) for p in posts],
    }
    return deck.show(request, "annotation/desk.html", context | _tabs(request))


def _give(request: Request, post: Post, tasks: list[Task], picked: str, *, blind: bool) -> None:
    values, note = answered(request.POST, tasks), request.POST.get("note", "")
    answers.give(
        post_id=post.pk, user=request.user, values=values, note=note, picked=picked, blind=blind
    )


@allow(Can.LABEL)
def one_post(request: Request, pk: int) -> HttpResponse:
    post, tasks = get_object_or_404(Post, pk=pk), list(Task.objects.all())
    if blinding.among([pk], request.user):
        messages.error(request, _("This post waits for you in a batch. Label it there."))
        return redirect("post", pk)
    turn = _turn(post, tasks, blind=False)
    if request.method == "POST":
        with refusal_shown(request):
            _give(request, post, tasks, Picked.BROWSED, blind=False)
            messages.success(request, _("Your labels are saved."))
            return redirect("post", pk)
        turn["questions"] = questions(tasks, answered(request.POST, tasks))
    return render(
        request, "annotation/one.html", {"turn": turn, "is_gold": post.gold_labels.exists()}
    )
