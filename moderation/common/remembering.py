"""Figures that take long to count are kept for a moment. In a small home they are always fresh."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.cache import cache
from django.utils.translation import get_language

T = TypeVar("T")

_SLOW, _KEPT = 0.04, 60  # seconds


def remembered(count: Callable[..., T], *arguments: Any) -> T:
    """By each web process for itself. The arguments' `repr` must tell them apart."""
    key = f"{count.__module__}.{count.__qualname__}{arguments!r}{get_language()}".replace(" ", "")
    kept: tuple[T] | None = cache.get(key)
    if kept is None:
        start = time.perf_counter()
        kept = (count(*arguments),)
        if time.perf_counter() - start > _SLOW:
            cache.set(key, kept, _KEPT)
    return kept[0]
