"""The dashboard, the transparency report and the logs."""

from itertools import groupby
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.accounts.models import AuditEntry, User
from moderation.common.downloads import download
from moderation.common.forms import refusal_shown_on
from moderation.common.paging import page_of
from moderation.common.remembering import remembered
from moderation.review import dashboard, figures, policy, transparency
from moderation.review.forms import PeriodForm
from moderation.review.models import Decision


@allow(Can.OVERSEE)
@require_safe
def overview(request: Request) -> HttpResponse:
    days = next((n for n in dashboard.SPANS if str(n) == request.GET.get("days")), 30)
    context = {
        "days": days,
        "spans": dashboard.SPANS,
        "drift": dashboard.drift(),
        "audit_share": policy.current().audit_share,
        **remembered(dashboard.counts, figures.last_days(days)),
    }
    return render(request, "review/dashboard.html", context)


@allow(Can.OVERSEE)
@require_safe
def report(request: Request) -> HttpResponseBase:
    form = PeriodForm(figures.last_days(30)._asdict() | request.GET.dict())
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusal_shown_on(form):
            period = figures.period_of(**form.cleaned_data)
            if "csv" in request.GET:
                name = f"transparency-{period.first}-{period.last}.csv"
                return download(name, transparency.as_csv(period))
            sections = groupby(remembered(transparency.rows, period), lambda row: row.section)
            context["sections"] = [(name, list(rows)) for name, rows in sections]
    return render(request, "review/transparency.html", context)


@allow(Can.OVERSEE)
@require_safe
def log(request: Request) -> HttpResponse:
    of_decisions, who = request.GET.get("of") == "decisions", request.GET.get("who", "")
    rows: Any = (
        Decision.objects.select_related("user")
        if of_decisions
        else AuditEntry.objects.select_related("user", "key")
    )
    people = {str(person.pk): person for person in User.objects.order_by("username")}
    rows = rows.filter(user=people[who]) if who in people else rows
    context = {"of_decisions": of_decisions, "people": people.items(), "who": who}
    return render(
        request, "review/log.html", context | {"page": page_of(request, rows.order_by("-pk"))}
    )
