from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from moderation.accounts.access import Can, Request, allow
from moderation.common.forms import refusal_shown_on
from moderation.review import policy, preview, rules
from moderation.review.forms import PolicyForms, RuleForm
from moderation.review.models import Rule


@allow(Can.ADMINISTER)
def edit(request: Request) -> HttpResponse:
    forms = PolicyForms(request.POST or None)
    context: dict[str, Any] = {"forms": forms}
    if request.POST and forms.is_valid():
        proposal = forms.proposal()
        with refusal_shown_on(forms.general):
            if "save" in request.POST:
                policy.save(**proposal)
                messages.success(
                    request, _("Saved. Recent undecided posts are being scored again.")
                )
                return redirect("policy")
            context["preview"] = preview.preview(**proposal)
    return render(request, "review/policy.html", context)


@allow(Can.ADMINISTER)
def edit_rule(request: Request, name: str = "") -> HttpResponse:
    rule = get_object_or_404(Rule, key=name) if name else None
    form = RuleForm(
        request.POST or None, initial=vars(rule) | {"task": rule.task_id} if rule else {}
    )
    if rule is None:
        del form.fields["is_retired"]
    if form.is_valid():
        with refusal_shown_on(form):
            rules.save(rule=rule, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("rules")
    context = {"rules": Rule.objects.select_related("task"), "rule": rule, "form": form}
    return render(request, "review/rules.html", context)
