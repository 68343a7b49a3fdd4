"""The dashboard's figures and plots."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from statistics import median
from typing import Any

import numpy as np
from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from classifiers.evaluation import share
from moderation.common.templatetags.figures import rate
from moderation.learning.charts import Plot
from moderation.posts.models import Picked
from moderation.review import figures, queue
from moderation.review.figures import Period
from moderation.review.models import MODEL_WRONG, Appeal, Decision, QueueItem, Tally

SPANS = (7, 30, 90)  # days
_DRIFT_DAYS, _DRIFT_BASE = 7, 28
_DRIFT_RATIO = 1.25


def counts(period: Period) -> dict[str, Any]:
    return {"backlog": _backlog(), "audit": figures.audit(period), **_work(period)}


def _backlog() -> dict[str, Any]:
    now, waiting = timezone.now(), QueueItem.objects.filter(state__in=queue.OPEN)
    ages = {_("Under an hour"): 1, _("Under a day"): 24, _("Under a week"): 168}
    within = {
        str(hours): Count("pk", filter=Q(created_at__gt=now - timedelta(hours=hours)))
        for hours in ages.values()
    }
    found = waiting.aggregate(count=Count("pk"), oldest=Min("created_at"), **within)
    sizes = np.diff([0, *(found[hours] for hours in within), found["count"]]).tolist()
    return found | {"ages": list(zip([*ages, _("Older")], sizes, strict=True))}


def drift() -> dict[str, Any]:
    """The last week's flag rate beside that of the four before it."""
    week = figures.last_days(_DRIFT_DAYS)
    base = Period(week.first - timedelta(days=_DRIFT_BASE), week.first - timedelta(days=1))
    now, then = (share(*figures.scored(period)[::-1]) for period in (week, base))
    moved = (
        now and then and (now.low > then.high * _DRIFT_RATIO or now.high * _DRIFT_RATIO < then.low)
    )
    return {"now": now, "then": then, "moved": moved}


def _by_day(rows: QuerySet[Any], field: str = "created_at") -> Counter[date]:
    return Counter(dict(rows.values_list(TruncDate(field)).annotate(Count("pk"))))


def _work(period: Period) -> dict[str, Any]:
    waits: dict[date, list[float]] = defaultdict(list)
    kept: dict[date, list[bool]] = defaultdict(list)
    made, zone = figures.first_decisions(period).exclude(user=None), timezone.get_current_timezone()
    for at, waited in made.exclude(waited=None).values_list("created_at", "waited"):
        waits[at.astimezone(zone).date()].append(waited or 0)
    on_flags = made.filter(figures.BY_MODEL, lead=None)  # a campaign counts once
    for at, action in on_flags.values_list("created_at", "action"):
        kept[at.astimezone(zone).date()].append(action == Decision.Action.KEEP)
    undone = Decision.objects.filter(period.holds(), retracts__isnull=False)
    overturned = Appeal.objects.filter(
        period.holds("ruling__created_at"), state=Appeal.State.OVERTURNED
    )
    undos, reversals = _by_day(undone), _by_day(overturned, "ruling__created_at")
    tallies = Tally.objects.filter(day__range=period, scored__gt=0)
    every_wait = [each for own in waits.values() for each in own]
    flags = sum(map(len, kept.values()))
    series: list[tuple[str, str, Mapping[date, float]]] = [
        (_("Backlog"), _("Posts"), _backlog_by_day(period)),
        (_("Time to decision"), _("Median minutes"), {d: median(w) / 60 for d, w in waits.items()}),
        (_("Flag rate"), "%", {each.day: 100 * each.flagged / each.scored for each in tallies}),
        (_("Flags overruled"), "%", {d: 100 * sum(own) / len(own) for d, own in kept.items()}),
        (_("Reversals"), _("Decisions"), {day: (undos + reversals)[day] for day in period.days}),
    ]
    return {
        "decided": made.count(),
        "wait": median(every_wait) if every_wait else None,
        "flags": flags,
        "overruled": share(sum(map(sum, kept.values())), flags),
        "harmless": on_flags.filter(reason=MODEL_WRONG).count(),
        "undone": undos.total(),
        "overturned": reversals.total(),
        "restored": figures.overturned_removals(period),
        "plots": [_plot(period, *each) for each in series if each[2]],
    }


def _backlog_by_day(period: Period) -> dict[date, float]:
    """At each day's end, counted back from now."""
    items = QueueItem.objects.exclude(picked=Picked.BROWSED)
    joined = _by_day(items.filter(period.holds()))
    done = items.filter(period.holds("decision__created_at")).exclude(state__in=queue.OPEN)
    left, size = _by_day(done, "decision__created_at"), items.filter(state__in=queue.OPEN).count()
    found: dict[date, float] = {}
    for day in reversed(period.days):
        found[day] = size
        size += left[day] - joined[day]
    return found


def _plot(period: Period, title: str, unit: str, values: Mapping[date, float]) -> Plot:
    top, days = max(*values.values(), 1), sorted(values)
    plot = Plot(
        title,
        _("Day"),
        unit,
        x_range=(period.first.toordinal(), period.last.toordinal()),
        y_range=(0, top),
        x_ticks=(f"{period.first:%m-%d}", f"{period.last:%m-%d}"),
        y_ticks=("0", rate(top).removesuffix(".0")),
    )
    plot.line(np.array([(day.toordinal(), values[day]) for day in days]))
    for day in days if len(days) <= SPANS[0] else days[-1:]:
        plot.dot(day.toordinal(), values[day], f"{day}: {rate(values[day])}")
    return plot
