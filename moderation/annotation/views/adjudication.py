from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from moderation.accounts.access import Can, Request, allow
from moderation.annotation import adjudication
from moderation.annotation.questions import answered, questions
from moderation.annotation.views.desk import to_save
from moderation.common.forms import refusal_shown
from moderation.labels import blinding
from moderation.labels.models import Annotation, Basis, Task
from moderation.posts import deck
from moderation.posts.models import Post


def _turn(post: Post, tasks: list[Task]) -> dict[str, Any]:
    """The majority's answers are filled in, and a tie is left open."""
    case = adjudication.case_of(post, tasks)
    ours = post.labels.filter(basis__in=[Basis.ANNOTATOR, Basis.ADJUDICATOR])
    rows = []
    for task in case.tasks:
        said = [own.get(task.key) for own in case.said.values()]
        names = ["—" if value is None else task.class_name(value) for value in said]
        rows.append((task, names, len(set(said) - {None}) > 1))
    values = dict(ours.values_list("task", "value"))
    return {"post": post, "case": case, "rows": rows, "questions": questions(case.tasks, values)}


def _settle(request: Request, post: Post, tasks: list[Task]) -> None:
    values, as_gold = answered(request.POST, tasks), "gold" in request.POST
    adjudication.settle(post=post, user=request.user, values=values, as_gold=as_gold)


@allow(Can.ADJUDICATE)
def desk(request: Request) -> HttpResponse:
    tasks, line = list(Task.objects.all()), adjudication.line(request.user)
    if post := to_save(request, line.purpose):
        with refusal_shown(request):
            _settle(request, post, tasks)
    if response := deck.wants_page(request):
        return response
    disputes, context = deck.deal(request, line)
    rulings = Annotation.objects.filter(user=request.user, basis=Basis.ADJUDICATOR)
    context |= {
        "turns": [_turn(dispute.post, tasks) for dispute in disputes],
        "left": line.rows.count(),
        "last": rulings.select_related("post").order_by("pk").last(),
        "blind": True,
    }
    return deck.show(request, "annotation/adjudication.html", context)


@allow(Can.ADJUDICATE)
def again(request: Request, pk: int) -> HttpResponse:
    post, tasks = get_object_or_404(Post, pk=pk), list(Task.objects.all())
    if blinding.among([pk], request.user) or not (turn := _turn(post, tasks))["rows"]:
        messages.error(request, _("This post has no answers that you can adjudicate yet."))
        return redirect("post", pk)
    if request.method == "POST":
        with refusal_shown(request):
            _settle(request, post, tasks)
            messages.success(request, _("Your labels are saved."))
            return redirect("adjudicate")
    return render(request, "annotation/one.html", {"turn": turn, "blind": True})
