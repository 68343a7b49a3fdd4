from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from classifiers.data import NO, YES
from moderation.accounts.access import Can, Request, allow
from moderation.annotation import picking
from moderation.common.errors import Refused
from moderation.labels import services
from moderation.labels.models import UNSURE, Basis, Task
from moderation.learning.predictions import opinions
from moderation.posts import leases, skips
from moderation.posts.models import Picked, Post

# A stream's name in the address, and why its posts are picked.
STREAMS = {"disputed": Picked.INFORMATIVE, "random": Picked.RANDOM}
_CLASS_KEYS = "QWERTYUIOP"


@allow(Can.LABEL)
@require_safe
def start(request: Request) -> HttpResponse:
    return redirect("label_stream", "disputed" if picking.disputed().exists() else "random")


@allow(Can.LABEL)
@require_safe
def stream(request: Request, name: str) -> HttpResponse:
    skipped = skips.skipped(request, picking.PURPOSE)
    if post := picking.next_post(user=request.user, picked=STREAMS[name], skipped=skipped):
        return _desk(request, post, name)
    left = picking.candidates(STREAMS[name])
    context = {
        "stream": name,
        "skipped": left.filter(pk__in=skipped).exists(),
        "held": left.exists(),
    }
    return render(request, "annotation/desk.html", context)


@allow(Can.LABEL)
def label_post(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=pk)
    if request.method != "POST":
        return _desk(request, post, "")
    name = request.POST.get("stream", "")
    name = name if name in STREAMS else ""
    fields = {task.key: request.POST.get(f"task-{task.key}") for task in Task.objects.all()}
    answers = {key: value for key, value in fields.items() if value is not None}
    if name and "skip" in request.POST:
        skips.skip(request, picking.PURPOSE, pk)
    else:
        try:
            services.annotate(
                post=post,
                user=request.user,
                basis=Basis.ANNOTATOR,
                answers=answers,
                picked=STREAMS.get(name, Picked.BROWSED),
                blind=name == "random",
            )
        except Refused as error:
            return _desk(request, post, name, answers=answers, error=str(error))
    leases.release(user=request.user, purpose=picking.PURPOSE)
    if name:
        return redirect("label_stream", name)
    messages.success(request, _("Your labels are saved."))
    return redirect("post", pk)


@allow(Can.LABEL)
@require_POST
def unskip(request: Request, name: str) -> HttpResponse:
    skips.forget(request, picking.PURPOSE)
    return redirect("label_stream", name)


def _desk(
    request: Request, post: Post, name: str, answers: dict[str, str] | None = None, error: str = ""
) -> HttpResponse:
    tasks = list(Task.objects.all())
    blind = name == "random"
    if answers is None:
        answers = {} if blind else dict(post.labels.values_list("task", "value"))
    previous = request.user.annotation_set.filter(basis=Basis.ANNOTATOR).order_by("-pk").first()
    context = {
        "stream": name,
        "post": post,
        "blind": blind,
        "error": error,
        "opinions": [] if blind else opinions(post, tasks),
        "is_gold": post.gold_labels.exists(),
        "questions": _questions(tasks, answers),
        "previous": previous,
    }
    return render(request, "annotation/desk.html", context)


def _questions(tasks: list[Task], answers: dict[str, str]) -> list[dict[str, Any]]:
    digits, letters = iter("123456789"), iter(_CLASS_KEYS)
    questions = []
    for task in tasks:
        values = (YES, NO) if task.is_binary else task.spec.classes
        options = [
            {
                "value": value,
                "name": task.class_name(value),
                "checked": answers.get(task.key) == value,
                "key": "" if task.is_binary or value == UNSURE else next(letters, ""),
            }
            for value in (*values, UNSURE)
        ]
        key = next(digits, "") if task.is_binary else ""
        questions.append({"task": task, "key": key, "options": options})
    return questions
