"""Figures, written the same way in both languages."""

from typing import Any

from django import template
from django.utils.translation import gettext as _

register = template.Library()


@register.filter
def number(value: float) -> str:
    return f"{value:,}"


@register.filter
def percent(share: float) -> int:
    """A whole percentage, never 0 or 100: no model is certain."""
    return min(max(round(share * 100), 1), 99)


@register.filter
def points(share: float) -> str:
    return f"{share * 100:.1f}"


@register.filter
def in_ten(share: float) -> int:
    return round(share * 10)


@register.filter
def at_most(count: int, limit: int) -> str:
    """For a count that stopped at `limit`."""
    return number(count) + ("+" if count >= limit else "")


@register.filter
def setting(value: object) -> str:
    """As `train --set` takes it."""
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


@register.filter
def signed_points(share: float) -> str:
    return f"{round(share * 100, 1) + 0:+.1f}".replace("-", "−")


@register.filter
def minutes(seconds: int) -> int:
    return max(1, round(seconds / 60))


@register.filter
def rate(value: float) -> str:
    return f"{value:.1f}" if value < 10 else number(round(value))


@register.filter
def duration(seconds: float) -> str:
    """In the largest unit that it holds two of."""
    units = [(86_400, _("%(n)s d")), (3600, _("%(n)s h")), (60, _("%(n)s min"))]
    size, text = next((unit for unit in units if seconds >= 2 * unit[0]), (1, _("%(n)s s")))
    return text % {"n": round(seconds / size)}


@register.filter
def coefficient(value: float | None) -> str:
    return "—" if value is None else f"{round(value, 2) + 0:.2f}".replace("-", "−")


@register.filter
def pairs(mapping: Any) -> list[tuple[Any, Any]]:
    """A template's `.items` would find a key of that name first."""
    return list(mapping.items()) if mapping else []


@register.filter
def total(page: Any) -> str:
    """The number of rows on all pages."""
    return number(page.paginator.count) + ("+" if page.paginator.is_partial else "")
