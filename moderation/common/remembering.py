"""A figure that takes long to count is kept for a while: the slower, the longer."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.cache import cache
from django.utils.translation import get_language

T = TypeVar("T")

_SLOW, _LONGEST = 0.04, 60  # seconds
_TIMES = 100  # its counting time, so that a hiccup in a small home is soon forgotten


def remembered(count: Callable[..., T], *arguments: Any) -> T:
    """By each web process for itself. The arguments' `repr` must tell them apart."""
    key = f"{count.__module__}.{count.__qualname__}{arguments!r}{get_language()}".replace(" ", "")
    kept: tuple[T] | None = cache.get(key)
    if kept is None:
        start = time.perf_counter()
        kept = (count(*arguments),)
        if (spent := time.perf_counter() - start) > _SLOW:
            cache.set(key, kept, min(_TIMES * spent, _LONGEST))
    return kept[0]
