"""The moderators' queue, and its order."""

from datetime import datetime

from django.db.models import Count, QuerySet
from django.utils import timezone

from moderation.accounts.models import User
from moderation.common.remembering import remembered
from moderation.review.models import Appeal, Decision, QueueItem

PURPOSE = "review"
OPEN = (QueueItem.State.WAITING, QueueItem.State.ESCALATED)
_COUNT_LIMIT = 10_000


def priority(since: datetime, head_start: float) -> float:
    """Every post ages at the same rate, so an order that counts age never needs updating."""
    return head_start - since.timestamp() / 3600


def items_in(state: str) -> QuerySet[QueueItem]:
    return QueueItem.objects.filter(state=state).order_by("-priority", "post")


def sizes(user: User) -> dict[str, int]:
    """Counts stop at `limit`, since every decision shows them anew."""
    found = {state.value: QueueItem.objects.filter(state=state) for state in OPEN}
    appeals = Appeal.objects.filter(state=Appeal.State.OPEN).exclude(decision__user=user)
    counts = {state: items[:_COUNT_LIMIT].count() for state, items in found.items()}
    return counts | {"appeals": appeals.count(), "limit": _COUNT_LIMIT}


def alerts(user: User) -> dict[str, int]:
    """By each queue that this person may open and that holds any."""
    states = OPEN if user.is_lead else OPEN[:1] if user.is_moderator else ()
    counts = QueueItem.objects.filter(is_alert=True, state__in=states).values_list("state")
    return dict(counts.annotate(Count("pk")).order_by("-state"))


def _decided_since(user: int, moment: datetime) -> int:
    return Decision.objects.standing().filter(user=user, created_at__gte=moment).count()


def summary(user: User) -> dict[str, int]:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return sizes(user) | {"today": remembered(_decided_since, user.pk, midnight)}
