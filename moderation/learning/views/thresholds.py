"""The threshold slider."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.templatetags.figures import percent
from moderation.labels.models import Task
from moderation.learning import reports, thresholds, versions
from moderation.learning.models import ModelVersion


class Asked(forms.Form):
    at = forms.IntegerField(min_value=1, max_value=thresholds.STEPS - 1, required=False)
    precision = forms.FloatField(min_value=1, max_value=100, required=False)


@allow(Can.BROWSE)
@require_safe
def slider(request: Request, pk: int, name: str) -> HttpResponse:
    version, task = get_object_or_404(ModelVersion, pk=pk), get_object_or_404(Task, key=name)
    if name not in version.thresholds:
        raise Http404
    operating = thresholds.operating().get(name) if version.is_live else None
    form = Asked(request.GET)
    context: dict[str, Any] = {
        "version": version,
        "task": task,
        "own": version.thresholds[name],
        "operating": operating,
        "form": form,
        "days": thresholds.DAYS,
    }
    if name in version.on_dev:
        asked = form.cleaned_data if form.is_valid() else {}
        at = asked.get("at") or percent(operating or version.thresholds[name])
        try:
            if asked.get("precision"):
                at = thresholds.for_precision(version, name, asked["precision"] / 100)
        except Refused as error:
            form.add_error("precision", str(error))
        tried = thresholds.trial(version, name, at)
        context |= {
            **{name: found and found.value for name, found in tried.figures.items()},
            "tried": tried,
            "n": sum(map(sum, tried.confusion)),
            "rows": reports.matrix(task, tried.confusion),
            "figures": reports.named(tried.figures),
            "a_day": thresholds.flagged_a_day(version, name, tried),
        }
    return render(request, "learning/threshold.html", context)


@allow(Can.ADMINISTER)
@require_POST
def save(request: Request, pk: int, name: str) -> HttpResponse:
    version, form = get_object_or_404(ModelVersion, pk=pk), Asked(request.POST)
    try:
        if not version.is_live or not form.is_valid():
            raise Refused(_("Choose a threshold for the live version."))
        at = form.cleaned_data["at"]
        thresholds.set_threshold(task=name, value=at and at / thresholds.STEPS)
    except Refused as error:
        messages.error(request, str(error))
    else:
        versions.request_rescoring()
        messages.success(request, _("Saved. Recent undecided posts are being scored again."))
    return redirect("threshold", pk, name)
