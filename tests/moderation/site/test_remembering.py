import time

import pytest

from moderation.common.remembering import remembered


@pytest.mark.parametrize(("spent", "kept"), [(0.01, 0), (0.05, 5), (3, 60)])
def test_a_figure_is_kept_longer_the_slower_it_is_to_count(settings, monkeypatch, spent, kept):
    backend = "django.core.cache.backends.locmem.LocMemCache"
    settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": str(spent)}}
    now, counts = 0, iter(range(9))

    def count():
        nonlocal now
        now += spent
        return next(counts)

    for clock in ("time", "perf_counter"):
        monkeypatch.setattr(time, clock, lambda: now)
    assert remembered(count) == 0
    now += 0.9 * kept
    assert remembered(count) == (0 if kept else 1)
    now += 0.2 * kept
    assert remembered(count) == (1 if kept else 2)
