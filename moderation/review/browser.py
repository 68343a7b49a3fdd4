"""The post browser, and each post's own page."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from classifiers.data import NO, YES
from classifiers.text.normalize import STORED_PROFILE, normalize
from moderation.accounts.access import Can, Request, allow
from moderation.common.paging import page_of
from moderation.labels.models import Label, Task
from moderation.learning.predictions import opinions
from moderation.posts.models import Post, Source, Split
from moderation.review import queue
from moderation.review.models import QueueItem

_ANY = ("", _("Any"))
_UNJUDGED = "cannot_judge"
_MAX_WORDS = 20


class PostFilter(forms.Form):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=500,
        widget=forms.SearchInput({"dir": "auto"}),
    )
    source = forms.ModelChoiceField(
        Source.objects.order_by("name"), label=_("Source"), required=False, empty_label=_("Any")
    )
    flagged = forms.ChoiceField(
        label=_("Model"),
        required=False,
        choices=[_ANY, (YES, _("Flagged")), (NO, _("Not flagged")), (_UNJUDGED, _("Cannot judge"))],
    )
    label = forms.ChoiceField(label=_("Label"), required=False)
    state = forms.ChoiceField(
        label=_("Decision"), required=False, choices=[_ANY, *QueueItem.State.choices]
    )
    split = forms.ChoiceField(label=_("Split"), required=False, choices=[_ANY, *Split.choices])
    order = forms.ChoiceField(
        label=_("Order"), required=False, choices=[("", _("Newest")), ("score", _("Highest score"))]
    )

    def __init__(self, data: Any, tasks: list[Task]) -> None:
        super().__init__(data)
        values = [
            (f"{task.key}:{value}", f"{task}: {task.class_name(value)}")
            for task in tasks
            for value in task.spec.classes
        ]
        self.fields["label"].choices = [_ANY, ("none", _("Unlabelled")), *values]  # type: ignore[attr-defined]

    def posts(self) -> QuerySet[Post]:
        if not self.is_valid():
            return Post.objects.none()
        asked = self.cleaned_data
        exact = {"source": "source", "split": "split", "state": "queue_item__state"}
        posts = Post.objects.filter(
            is_current=True,
            **{lookup: asked[name] for name, lookup in exact.items() if asked[name]},
        )
        if words := normalize([asked["q"]], STORED_PROFILE)[0].split():
            for word in words[:_MAX_WORDS]:
                posts = posts.filter(plain__contains=word)
        elif asked["q"]:  # a mention, a link or punctuation, which normalising drops
            posts = posts.filter(text__icontains=asked["q"])
        if asked["flagged"]:
            posts = posts.filter(
                prediction__flagged=asked["flagged"] == YES,
                prediction__cannot_judge=asked["flagged"] == _UNJUDGED,
            )
        labels = Label.objects.filter(post=OuterRef("pk"))
        if asked["label"] == "none":
            posts = posts.filter(~Exists(labels))
        elif asked["label"]:
            key, value = asked["label"].split(":", 1)
            posts = posts.filter(Exists(labels.filter(task=key, value=value)))
        if asked["order"]:
            return posts.filter(prediction__isnull=False).order_by("-prediction__top_score", "-pk")
        return posts.order_by("-pk")


@allow(Can.BROWSE)
@require_safe
def post_list(request: Request) -> HttpResponse:
    tasks = list(Task.objects.all())
    form = PostFilter(request.GET, tasks)
    posts = form.posts().select_related("source", "prediction", "queue_item")
    page = page_of(request, posts.prefetch_related("labels__task"))
    rows = [(post, opinions(post, tasks), _in_task_order(post.labels.all())) for post in page]
    return render(request, "review/posts.html", {"form": form, "page": page, "rows": rows})


def _in_task_order(labels: Any) -> list[Any]:
    return sorted(labels, key=lambda label: label.task.position)


@allow(Can.BROWSE)
@require_safe
def post_detail(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(
        Post.objects.select_related("source", "prediction", "queue_item"), pk=pk
    )
    item = getattr(post, "queue_item", None)
    decision = post.decisions.standing().order_by("-pk").first()
    events: list[Any] = [
        *post.annotations.select_related("user", "task"),
        *post.gold_corrections.select_related("user", "task"),
        *post.decisions.select_related("user"),
    ]
    revisions = post.source.posts.filter(external_id=post.external_id).exclude(pk=pk)
    context = {
        "post": post,
        "opinions": opinions(post, list(Task.objects.all())),
        "labels": _in_task_order(post.labels.select_related("task")),
        "gold": _in_task_order(post.gold_labels.select_related("task")),
        "undecided": item is None or item.state in queue.OPEN,
        "own_decision": decision if decision and decision.user_id == request.user.pk else None,
        "history": sorted(events, key=lambda event: event.created_at, reverse=True),
        "metadata": post.metadata.items(),  # a template would take a column named "items" for this
        "revisions": revisions.order_by("revision"),
    }
    return render(request, "review/post.html", context)
