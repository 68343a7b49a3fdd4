"""The pages of integrators: Try it, the API's documentation, keys and webhooks."""

import json
import shlex
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts import keys
from moderation.accounts.access import Can, Request, allow
from moderation.accounts.models import ApiKey
from moderation.api import schema
from moderation.common.forms import refusal_shown, refusal_shown_on, text_area
from moderation.common.paging import page_of
from moderation.jobs import outbox
from moderation.jobs.models import Delivery, Endpoint
from moderation.labels.models import Task
from moderation.learning import predictions
from moderation.learning.models import Prediction
from moderation.learning.versions import require_live_version
from moderation.posts.models import Post
from moderation.posts.services import MAX_TEXT


class TryForm(forms.Form):
    text = text_area(_("Type or paste a post"), MAX_TEXT, rows=4)


@allow(Can.BROWSE)
def try_it(request: Request) -> HttpResponse:
    form = TryForm(request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and (text := form.cleaned_data["text"].replace("\r\n", "\n")):
        with refusal_shown_on(form):
            [record] = predictions.at_once(require_live_version(), [text], explained=True)
            post = Post(text=text)
            post.prediction = Prediction(**predictions.columns_of(record))
            body = json.dumps({"texts": [text], "explain": True}, ensure_ascii=False)
            lines = [
                f"curl {shlex.quote(request.build_absolute_uri(reverse('api_score')))}",
                '-H "Authorization: Bearer $KEY"',
                "-H 'Content-Type: application/json'",
                f"--data-raw {shlex.quote(body)}",
            ]
            opinions = predictions.opinions(post, list(Task.objects.all()))
            context |= {"post": post, "opinions": opinions, "curl": " \\\n  ".join(lines)}
    return render(request, "api/try.html", context)


@allow(Can.VISIT)
@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(schema.description())


@allow(Can.VISIT)
@require_safe
def documentation(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html", {"operations": list(schema.operations())})


class KeyForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, widget=forms.TextInput({"dir": "auto"}))
    scopes = forms.MultipleChoiceField(
        label=_("It may"),
        choices=ApiKey.Scope.choices,
        initial=[ApiKey.Scope.SCORE, ApiKey.Scope.SUBMIT],
        widget=forms.CheckboxSelectMultiple,
    )
    per_minute = forms.IntegerField(
        label=_("Requests a minute"),
        min_value=1,
        max_value=keys.MAX_RATE,
        initial=ApiKey.USUAL_RATE,
    )


@allow(Can.ADMINISTER)
def key_list(request: Request) -> HttpResponse:
    form, made = KeyForm(request.POST or None), ""
    if form.is_valid():
        with refusal_shown_on(form):
            made, form = keys.create_key(**form.cleaned_data), KeyForm()
    standing = ApiKey.objects.filter(revoked_at=None).order_by("name")
    return render(request, "api/keys.html", {"form": form, "made": made, "keys": standing})


@allow(Can.ADMINISTER)
@require_POST
def revoke_key(request: Request, pk: int) -> HttpResponse:
    with refusal_shown(request):
        keys.revoke_key(name=get_object_or_404(ApiKey, pk=pk, revoked_at=None).name)
        messages.success(request, _("The key no longer works."))
    return redirect("keys")


class EndpointForm(forms.Form):
    url = forms.CharField(
        label=_("Address"), max_length=2000, widget=forms.URLInput({"dir": "ltr"})
    )


@allow(Can.ADMINISTER)
def webhooks(request: Request) -> HttpResponse:
    form = EndpointForm(request.POST or None)
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("webhook", outbox.add_endpoint(form.cleaned_data["url"]).pk)
    waiting = Count("deliveries", filter=Q(deliveries__state=Delivery.State.PENDING))
    endpoints = Endpoint.objects.annotate(waiting=waiting).order_by("pk")
    return render(request, "api/webhooks.html", {"form": form, "endpoints": endpoints})


@allow(Can.ADMINISTER)
def webhook(request: Request, pk: int) -> HttpResponse:
    endpoint, posted = get_object_or_404(Endpoint, pk=pk), request.POST
    deliveries = endpoint.deliveries.order_by("-pk")
    if "remove" in posted:
        outbox.remove_endpoint(endpoint)
        return redirect("webhooks")
    if "paused" in posted:
        outbox.pause(endpoint=endpoint, paused=posted["paused"] == "1")
    if "replay" in posted:
        one = posted["replay"][:18]
        chosen = (
            deliveries.filter(pk=one)
            if one.isdecimal()
            else deliveries.exclude(state=Delivery.State.DELIVERED)
        )
        messages.success(
            request, _("Events to be sent again: %(count)s.") % {"count": outbox.replay(chosen)}
        )
    if posted:
        return redirect(request.get_full_path())
    if (state := request.GET.get("state")) in Delivery.State.values:
        deliveries = deliveries.filter(state=state)
    context = {
        "endpoint": endpoint,
        "page": page_of(request, deliveries),
        "states": Delivery.State.choices,
    }
    return render(request, "api/webhook.html", context)
