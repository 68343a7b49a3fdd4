"""Searches a member's settings with the improved ant lion optimiser, judging each by dev."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import TypedDict

from classifiers import settings
from classifiers.data import Floats, Progress, TrainingSet, part
from classifiers.errors import Diverged
from classifiers.evaluation import merit
from classifiers.fitting import Fitted, fit
from classifiers.recipes import Member, Search
from classifiers.tuning.ant_lion import AntLions

_FIRST_SHARE = 0.15  # of the progress, for the settings as given


class Trial(TypedDict):
    settings: dict[str, float]
    merit: float


class _OutOfTime(Exception):
    pass


def fit_best(
    member: Member, data: TrainingSet, search: Search, seed: int, progress: Progress
) -> Fitted:
    """The best model found. The settings as given go first, outside the search's limits."""
    if not search.search_minutes:
        return fit(member, data, seed, progress)
    best = fit(member, data, seed, part(progress, 0, _FIRST_SHARE))
    spans = settings.spans(best.model)
    given = {name: getattr(best.model, name) for name in spans}
    trials = [Trial(settings=given, merit=merit(best.held_out, data.dev.labels))]
    start, report = time.monotonic(), part(progress, _FIRST_SHARE, 1)

    def done(tried: float) -> float:
        minutes = (time.monotonic() - start) / 60
        return max(tried / search.search_trials, minutes / search.search_minutes)

    def watch(share: float) -> None:
        if done(0) >= 1:
            raise _OutOfTime
        report(done(len(trials) - 1 + share))

    def cost(point: Floats) -> float:
        nonlocal best
        values = {name: span.at(x) for (name, span), x in zip(spans.items(), point, strict=True)}
        earlier = [trial["merit"] for trial in trials if trial["settings"] == values]
        found = earlier[0] if earlier else 0.0
        if not earlier:
            with suppress(Diverged):
                changed = replace(member, settings={**member.settings, **values})
                rival = fit(changed, data, seed, watch)
                found = merit(rival.held_out, data.dev.labels)
                if found > max(trial["merit"] for trial in trials):
                    best = rival
        trials.append(Trial(settings=values, merit=found))
        return -found

    with suppress(_OutOfTime):
        agents = max(2, round(1.5 * search.search_trials**0.5))
        AntLions(len(spans), agents).minimise(cost, done, seed=seed)
    progress(1)
    return replace(best, findings=best.findings | {"search": trials})
