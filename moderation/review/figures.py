"""Counts of the moderators' work in a period, for the dashboard and the transparency report."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from classifiers.evaluation import Estimate, share
from moderation.common.errors import Refused
from moderation.posts.models import Picked
from moderation.review.models import Decision, QueueItem, Tally

BY_MODEL = Q(causes__has_key="model")


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


class Period(NamedTuple):
    first: date
    last: date

    def holds(self, field: str = "created_at") -> Q:
        end = midnight(self.last + timedelta(days=1))
        return Q(**{f"{field}__gte": midnight(self.first), f"{field}__lt": end})

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(days=n) for n in range((self.last - self.first).days + 1)]


def period_of(first: date, last: date) -> Period:
    if not date(2000, 1, 1) <= first <= last < date(3000, 1, 1):
        raise Refused(_("A period starts after the year 1999, and no later than it ends."))
    return Period(first, last)


def last_days(count: int) -> Period:
    today = timezone.localdate()
    return Period(today - timedelta(days=count - 1), today)


def first_decisions(period: Period) -> QuerySet[Decision]:
    """Those that kept or removed a post, were not undone, and were not on appeal."""
    made = Decision.objects.standing().filter(period.holds(), ruled=None)
    return made.exclude(action=Decision.Action.ESCALATE)


def scored(period: Period) -> tuple[int, int]:
    """How many posts had their first score, and how many of those were flagged."""
    sums = Tally.objects.filter(day__range=period).aggregate(n=Sum("scored"), hits=Sum("flagged"))
    return sums["n"] or 0, sums["hits"] or 0


def middle(values: QuerySet[Any, Any], field: str) -> Any:
    """The median, or the upper of the two middle values."""
    ordered = values.exclude(**{field: None}).order_by(field).values_list(field, flat=True)
    return ordered[count // 2] if (count := ordered.count()) else None


def overturned_removals(period: Period) -> int:
    """Automatic ones that a person then kept, on appeal or otherwise."""
    automatic = Decision.objects.filter(period.holds(), user=None)
    return automatic.filter(post__queue_item__decision__action=Decision.Action.KEEP).count()


@dataclass(frozen=True)
class Audit:
    """From the random sample. A hit is a post that a person removed under a rule with a task."""

    flagged: int
    passed: int
    pending: int
    precision: Estimate | None
    missed: Estimate | None  # the share of unflagged posts that are hits
    missed_posts: Estimate | None


def audit(period: Period) -> Audit:
    sample = QueueItem.objects.filter(period.holds(), picked=Picked.AUDIT)
    done = Q(decision__user__isnull=False)
    hit = done & Q(decision__grounds__has_key="task") & ~Q(decision__grounds__task=None)
    n = sample.aggregate(
        flagged=Count("pk", filter=done & BY_MODEL),
        right=Count("pk", filter=hit & BY_MODEL),
        passed=Count("pk", filter=done & ~BY_MODEL),
        missed=Count("pk", filter=hit & ~BY_MODEL),
        pending=Count("pk", filter=~done),
    )
    total, flagged = scored(period)
    missed = share(n["missed"], n["passed"])
    posts = missed and Estimate(*(round(each * (total - flagged)) for each in missed))
    precision = share(n["right"], n["flagged"])
    return Audit(n["flagged"], n["passed"], n["pending"], precision, missed, posts)
