"""Choosing posts: for the browser, exports, batches and the API; and at the moderator's desk."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from classifiers.data import NO, YES
from moderation.common.errors import Refused
from moderation.labels.models import Label, Task
from moderation.learning.models import Prediction
from moderation.posts import search
from moderation.posts.models import Post, Source, Split
from moderation.review import policy
from moderation.review.models import QueueItem

_ANY = ("", _("Any"))
_UNJUDGED = "cannot_judge"


def _source() -> "forms.ModelChoiceField[Source]":
    sources = Source.objects.order_by("name")
    return forms.ModelChoiceField(sources, label=_("Source"), required=False, empty_label=_("Any"))


def _labels() -> list[tuple[str, Any]]:
    values = [
        (f"{task.key}:{value}", f"{task}: {task.class_name(value)}")
        for task in Task.objects.all()
        for value in task.spec.classes
    ]
    return [_ANY, ("none", _("Unlabelled")), *values]


class PostFilter(forms.Form):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=500,
        widget=forms.SearchInput({"dir": "auto"}),
    )
    source = _source()
    flagged = forms.ChoiceField(
        label=_("Model"),
        required=False,
        choices=[_ANY, (YES, _("Flagged")), (NO, _("Not flagged")), (_UNJUDGED, _("Cannot judge"))],
    )
    label = forms.ChoiceField(label=_("Label"), required=False, choices=_labels)
    state = forms.ChoiceField(
        label=_("Decision"), required=False, choices=[_ANY, *QueueItem.State.choices]
    )
    split = forms.ChoiceField(label=_("Split"), required=False, choices=[_ANY, *Split.choices])
    order = forms.ChoiceField(
        label=_("Order"), required=False, choices=[("", _("Newest")), ("score", _("Highest score"))]
    )

    def required(self) -> QuerySet[Post]:
        """The same, but a filter that is not valid is refused."""
        for name, errors in self.errors.items():
            raise Refused(f"{name}: {errors[0]}")
        return self.posts()

    def posts(self) -> QuerySet[Post]:
        if not self.is_valid():
            return Post.objects.none()
        posts = matching(self.cleaned_data, Post.objects.filter(is_current=True))
        if self.cleaned_data["order"]:
            return posts.filter(prediction__isnull=False).order_by("-prediction__top_score", "-pk")
        return posts.order_by("-pk")


def matching(asked: dict[str, Any], posts: QuerySet[Post]) -> QuerySet[Post]:
    """`asked` has any of the cleaned fields of `PostFilter`."""
    posts = posts.filter(**{name: asked[name] for name in ("source", "split") if asked.get(name)})
    # As lists of ids, which come from an index in order whether they are few or many.
    if asked.get("state"):
        posts = posts.filter(pk__in=QueueItem.objects.filter(state=asked["state"]).values("pk"))
    if asked.get("q"):
        posts = posts.filter(search.matching(asked["q"], among_few=bool(asked.get("label"))))
    if (flagged := asked.get("flagged")) == _UNJUDGED:
        posts = posts.filter(pk__in=Prediction.objects.filter(cannot_judge=True).values("pk"))
    elif flagged:
        posts = posts.filter(prediction__flagged=flagged == YES, prediction__cannot_judge=False)
    if asked.get("label") == "none":
        posts = posts.filter(~Exists(Label.objects.filter(post=OuterRef("pk"))))
    elif asked.get("label"):
        key, _colon, value = asked["label"].partition(":")
        posts = posts.filter(pk__in=Label.objects.filter(task=key, value=value).values("post"))
    return posts


class DeskFilter(forms.Form):
    task = forms.ChoiceField(
        label=_("Flagged as"), required=False, choices=lambda: [_ANY, *policy.signals().items()]
    )
    source = _source()
    least = forms.IntegerField(label=_("Score from"), required=False, min_value=0, max_value=100)
    most = forms.IntegerField(label=_("Score up to"), required=False, min_value=0, max_value=100)
    alerts = forms.BooleanField(label=_("Only likely threats"), required=False)

    def narrow(self, items: QuerySet[QueueItem]) -> QuerySet[QueueItem]:
        if not self.is_valid():
            return items.none()
        asked = self.cleaned_data
        lookups = {
            "causes__model__has_key": asked["task"] or None,
            "post__source": asked["source"],
            "post__prediction__top_score__gte": asked["least"] / 100 if asked["least"] else None,
            "post__prediction__top_score__lte": asked["most"] and asked["most"] / 100,
            "is_alert": asked["alerts"] or None,
        }
        return items.filter(**{name: v for name, v in lookups.items() if v is not None})
