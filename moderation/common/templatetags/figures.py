"""Figures, written the same way in both languages."""

from django import template

register = template.Library()


@register.filter
def number(value: int) -> str:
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
