"""Starting a retrain now, and planning later ones."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.forms import refusal_shown_on
from moderation.learning import forms, retraining, versions
from moderation.learning.models import RetrainPlan
from moderation.learning.views.versions import version_or_live

_COUNTED = 10_000  # new labels, at most


@allow(Can.ADMINISTER)
@require_POST
def retrain(request: Request, pk: int | None = None) -> HttpResponse:
    try:
        retraining.request_training(
            user=request.user,
            target=request.POST.get("target", ""),
            **retraining.repeating(version_or_live(pk)),
        )
    except Refused as error:
        messages.error(request, str(error))
    return redirect("model")


@allow(Can.ADMINISTER)
def recipes(request: Request) -> HttpResponse:
    form = forms.RetrainForm(request.POST or None)
    busy = retraining.under_way() is not None
    if not busy and form.is_valid():
        with refusal_shown_on(form):
            retraining.request_training(user=request.user, **form.cleaned_data)
            return redirect("model")
    return render(request, "learning/recipes.html", {"form": form, "busy": busy})


@allow(Can.ADMINISTER)
def schedule(request: Request) -> HttpResponse:
    plan = RetrainPlan.current()
    context = {
        "next_run": retraining.next_run(plan),
        "new_labels": retraining.new_labels(plan, _COUNTED),
        "counted": _COUNTED,
        "recipe": retraining.next_recipe(versions.live_version()),
    }
    form = forms.PlanForm(request.POST or None, instance=plan)
    if form.is_valid():
        form.apply()
        messages.success(request, _("Saved."))
        return redirect("schedule")
    return render(request, "learning/schedule.html", context | {"form": form})
