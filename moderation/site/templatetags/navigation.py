from functools import cache
from typing import Any

from django import template
from django.urls import resolve, reverse
from django.utils.translation import gettext_lazy as _

from moderation.accounts.access import View, may

register = template.Library()

_SECTIONS: list[tuple[Any, dict[str, Any]]] = [
    (_("Review"), {"review": _("Review")}),
    (
        _("Labelling"),
        {
            "label": _("Desk"),
            "my_labels": _("My labels"),
            "adjudicate": _("Adjudication"),
            "batches": _("Batches"),
            "labellers": _("Labellers"),
            "tasks": _("Tasks"),
        },
    ),
    (_("Posts"), {"posts": _("Browse"), "try_it": _("Try it"), "sources": _("Sources")}),
    (_("Model"), {"model": _("Model")}),
    (
        _("Oversight"),
        {"dashboard": _("Dashboard"), "transparency": _("Transparency"), "log": _("Audit log")},
    ),
    (
        _("Settings"),
        {
            "policy": _("Policy"),
            "rules": _("Rules"),
            "people": _("People"),
            "keys": _("Keys"),
            "webhooks": _("Webhooks"),
            "privacy": _("Privacy"),
            "jobs": _("Jobs"),
            "system": _("Status"),
        },
    ),
]


@cache
def _page(name: str) -> tuple[str, View]:
    return (url := reverse(name)), resolve(url).func


@register.simple_tag(takes_context=True)
def sections(context: template.RequestContext) -> dict[str, Any]:
    """The sections that this person may open, and the pages of the one that is open."""
    request, found, inside = context["request"], [], []
    for title, names in _SECTIONS:
        urls = {_page(key)[0]: n for key, n in names.items() if may(request.user, _page(key)[1])}
        here = max((url for url in urls if request.path.startswith(url)), key=len, default="")
        if urls:
            found.append({"url": next(iter(urls)), "name": title, "current": bool(here)})
        if here and len(urls) > 1:
            inside = [{"url": url, "name": n, "current": url == here} for url, n in urls.items()]
    return {"top": found, "inside": inside}
