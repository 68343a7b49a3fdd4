"""Leases keep two people from being handed the same post."""

from datetime import timedelta

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from moderation.accounts.models import User
from moderation.posts.models import Lease, Post

DURATION = timedelta(minutes=10)


def lock(*post_ids: int) -> None:
    """Hold posts until the transaction ends. On SQLite the transaction is the lock already."""
    if connection.features.has_select_for_update:
        posts = Post.objects.select_for_update(no_key=True).filter(pk__in=post_ids)
        list(posts.order_by("pk").values_list("pk"))


def standing(purpose: str) -> QuerySet[Lease]:
    return Lease.objects.filter(purpose=purpose, expires_at__gt=timezone.now())


@transaction.atomic
def take(*, post_id: int, user: User, purpose: str) -> bool:
    """Lease a post, unless someone else holds it. A person holds one post for each purpose."""
    lock(post_id)
    if standing(purpose).filter(post_id=post_id).exclude(user=user).exists():
        return False
    release(user=user, purpose=purpose)
    Lease.objects.filter(post_id=post_id, purpose=purpose).delete()
    Lease.objects.create(
        post_id=post_id, purpose=purpose, user=user, expires_at=timezone.now() + DURATION
    )
    return True


def take_first(*, posts: QuerySet[Post], user: User, purpose: str) -> Post | None:
    """Lease the post that this person holds already, or else the first that nobody does."""
    leases = standing(purpose)
    own = posts.filter(pk__in=list(leases.filter(user=user).values_list("post", flat=True)))
    free = posts.exclude(pk__in=leases.exclude(user=user).values("post"))
    while post := own.first() or free.first():
        # Someone may have leased it, or leased it and finished it, since it was read.
        if take(post_id=post.pk, user=user, purpose=purpose) and posts.filter(pk=post.pk).exists():
            return post
        own = own.none()
    return None


def release(*, user: User, purpose: str) -> None:
    Lease.objects.filter(user=user, purpose=purpose).delete()
