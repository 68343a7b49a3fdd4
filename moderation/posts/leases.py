"""Leases keep a post from being handed to more people than it needs."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.db import connection, transaction
from django.db.models import Count, F, Model, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from moderation.accounts.models import User
from moderation.common import bulk
from moderation.posts.models import Lease, Post

Row = TypeVar("Row", bound=Model)

DURATION = timedelta(minutes=10)
HAND = 2  # the post on the screen, and the next
_RIVALS = 8


def lock(*post_ids: int) -> None:
    """Hold posts until the transaction ends. On SQLite the transaction is the lock already."""
    if connection.features.has_select_for_update:
        posts = Post.objects.select_for_update(no_key=True).filter(pk__in=bulk.among(post_ids))
        list(posts.order_by("pk").values_list("pk"))


def standing(purpose: str) -> QuerySet[Lease]:
    return Lease.objects.filter(purpose=purpose, expires_at__gt=timezone.now())


def release(*, user: User, purpose: str, but: Collection[int] = ()) -> None:
    Lease.objects.filter(user=user, purpose=purpose).exclude(subject__in=but).delete()


def hold(*, subject: int, user: User, purpose: str) -> None:
    """Lease, or renew a lease, whoever else has one."""
    lease = Lease(subject=subject, purpose=purpose, user=user, expires_at=timezone.now() + DURATION)
    Lease.objects.bulk_create(
        [lease],
        update_conflicts=True,
        unique_fields=["purpose", "subject", "user"],
        update_fields=["expires_at"],
    )


@dataclass(frozen=True)
class Line(Generic[Row]):
    """Work for one person, in the order in which it is handed out."""

    rows: QuerySet[Row]
    user: User
    purpose: str
    subject: str = "pk"  # the field with the id of the post that a row's lease names
    room: str = ""  # the field that says how many people a row still needs, if not one
    prefer: Q | None = None  # rows that come before the others

    def about(self, subjects: Collection[int]) -> QuerySet[Row]:
        return self.rows.filter(**{f"{self.subject}__in": subjects})

    def free(self) -> QuerySet[Row]:
        others = standing(self.purpose).exclude(user=self.user)
        held: Any = others.filter(subject=OuterRef(self.subject)).values("subject")
        holders = Coalesce(Subquery(held.annotate(n=Count("pk")).values("n")), 0)
        return self.rows.filter(GreaterThan(F(self.room) if self.room else Value(1), holders))

    def _next_free(self, but: Collection[int], among: int) -> int | None:
        """Any one of the first few."""
        rest = self.free().exclude(**{f"{self.subject}__in": but})
        subjects: Any = rest.values_list(self.subject, flat=True)
        preferred = subjects.filter(self.prefer)[:among] if self.prefer else []
        found: list[int] = list(preferred or subjects[:among])
        return random.choice(found) if found else None

    @transaction.atomic(savepoint=False)
    def take(self, subject: int) -> Row | None:
        """Nothing if others have leased or finished it since it was read."""
        lock(subject)
        if row := self.free().filter(**{self.subject: subject}).first():
            hold(subject=subject, user=self.user, purpose=self.purpose)
        return row

    def deal(
        self, holding: Collection[int], skipped: Collection[int]
    ) -> tuple[list[Row], list[int]]:
        """Fill a hand. Returns the new rows, and those of `holding` that were lost to others.

        What the person leased and does not hold, as after a reload, comes first.
        """
        leased = standing(self.purpose).filter(user=self.user).order_by("pk")
        ends = dict(leased.values_list("subject", "expires_at"))
        in_line = set(
            self.about([*ends]).order_by().values_list(self.subject, flat=True).distinct()
        )
        own = [each for each in ends if each in in_line and each not in skipped]
        soon = timezone.now() + DURATION / 2
        fresh = {subject for subject, end in ends.items() if end > soon}  # they need no renewing
        kept = [s for s in holding if (s in in_line if s in fresh else self.take(s))]
        lost, dealt = [subject for subject in holding if subject not in kept], []
        tried, among = {*holding, *skipped}, 1
        while len(kept) < HAND:
            mine = next((each for each in own if each not in tried), None)
            if not (subject := mine or self._next_free(tried, among)):
                break
            tried.add(subject)
            with transaction.atomic():  # one turn at SQLite's lock, for both
                if row := self.take(subject):
                    kept.append(subject)
                    dealt.append(row)
                elif not mine:
                    among += _RIVALS  # or all who lost this post would race for the next
                if len(kept) == HAND:
                    release(user=self.user, purpose=self.purpose, but=kept)
                    return dealt, lost
        release(user=self.user, purpose=self.purpose, but=kept)
        return dealt, lost
