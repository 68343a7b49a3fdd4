"""A person's own earlier answers, and revising them."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.annotation import answers
from moderation.annotation.models import Answer
from moderation.annotation.questions import answered, questions
from moderation.common.forms import refusal_shown
from moderation.common.paging import back, page_of
from moderation.labels.models import Task
from moderation.posts import search
from moderation.posts.models import Post
from moderation.review.filters import PostFilter


class Sought(forms.Form):
    q = PostFilter.base_fields["q"]
    unsure = forms.BooleanField(
        label=gettext_lazy("Only those that I was unsure of"), required=False
    )


def _named(answer: Answer, tasks: list[Task]) -> list[tuple[Task, str]]:
    return [(t, t.class_name(answer.values[t.key])) for t in tasks if t.key in answer.values]


@allow(Can.LABEL)
@require_safe
def mine(request: Request) -> HttpResponse:
    form, tasks = Sought(request.GET), list(Task.objects.all())
    own = request.user.answers.filter(is_latest=True).select_related("post", "item__batch")
    asked = form.cleaned_data if form.is_valid() else {}
    if asked.get("q"):
        own = own.filter(post__in=Post.objects.filter(search.matching(asked["q"])))
    page = page_of(
        request, (own.filter(is_unsure=True) if asked.get("unsure") else own).order_by("-pk")
    )
    rows = [(answer, _named(answer, tasks)) for answer in page]
    return render(request, "annotation/mine.html", {"form": form, "page": page, "rows": rows})


@allow(Can.LABEL)
def revise(request: Request, pk: int) -> HttpResponse:
    opened = get_object_or_404(request.user.answers, pk=pk)
    history = list(request.user.answers.filter(post=opened.post, item=opened.item).order_by("-pk"))
    tasks = list((opened.item.batch.tasks if opened.item else Task.objects).all())
    values, note = history[0].values, history[0].note
    if request.method == "POST":
        values, note = answered(request.POST, tasks), request.POST.get("note", "")
        with refusal_shown(request):
            answers.revise(answer=history[0], values=values, note=note)
            messages.success(request, _("Your labels are saved."))
            return redirect(back(request, reverse("my_labels")))
    context = {
        "turn": {"post": opened.post, "questions": questions(tasks, values), "note": note},
        "batch": opened.item and opened.item.batch,
        "blind": True,
        "history": [(answer, _named(answer, tasks)) for answer in history],
        "next": back(request, reverse("my_labels")),
    }
    return render(request, "annotation/one.html", context)
