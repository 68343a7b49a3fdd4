from typing import Any

from django import template
from django.urls import resolve, reverse
from django.utils.translation import gettext_lazy as _

from moderation.accounts.access import may

register = template.Library()

_SECTIONS = {
    "review": _("Review"),
    "label": _("Labelling"),
    "posts": _("Posts"),
    "model": _("Model"),
    "sources": _("Sources"),
    "jobs": _("Jobs"),
    "people": _("People"),
}


@register.simple_tag(takes_context=True)
def sections(context: template.RequestContext) -> list[dict[str, Any]]:
    """The sections that this person may open."""
    request = context["request"]
    urls = {reverse(key): name for key, name in _SECTIONS.items()}
    return [
        {"url": url, "name": name, "current": request.path.startswith(url)}
        for url, name in urls.items()
        if may(request.user, resolve(url).func)
    ]
