"""What is in the moderators' queue, and who gets which post."""

from collections.abc import Collection, Mapping

from django.db.models import QuerySet
from django.utils import timezone

from moderation.accounts.models import User
from moderation.common import bulk
from moderation.posts import leases
from moderation.posts.models import Lease, Picked, Post, Source
from moderation.review.models import Decision, QueueItem

PURPOSE = Lease.Purpose.REVIEW
OPEN = (QueueItem.State.WAITING, QueueItem.State.ESCALATED)


def route(*, scored: set[int], flagged: Mapping[int, float]) -> None:
    """Queue the flagged posts, and take out waiting ones that no longer belong."""
    reviewed = Post.objects.filter(
        pk__in=flagged, is_current=True, source__use=Source.Use.OWN, source__reviewed=True
    )
    wanted = set(reviewed.values_list("pk", flat=True))
    rows = [{"post_id": post_id, "priority": flagged[post_id]} for post_id in sorted(wanted)]
    bulk.insert(QueueItem, rows, or_update=True)
    QueueItem.objects.filter(
        post__in=scored - wanted, state=QueueItem.State.WAITING, picked=Picked.FLAGGED
    ).delete()


def posts_in(state: str) -> QuerySet[Post]:
    """The likeliest first, then the oldest."""
    posts = Post.objects.filter(queue_item__state=state).select_related(
        "source", "prediction", "queue_item"
    )
    return posts.order_by("-queue_item__priority", "queue_item__post")


def next_post(*, user: User, state: str, skipped: Collection[int] = ()) -> Post | None:
    posts = posts_in(state).exclude(pk__in=skipped)
    return leases.take_first(posts=posts, user=user, purpose=PURPOSE)


def sizes() -> dict[str, int]:
    return {state.value: QueueItem.objects.filter(state=state).count() for state in OPEN}


def summary(user: User) -> dict[str, int]:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Decision.objects.standing().filter(user=user, created_at__gte=midnight)
    return sizes() | {"today": today.count()}
