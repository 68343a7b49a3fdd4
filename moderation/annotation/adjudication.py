"""Settling the posts on which annotators differ."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.accounts.models import User
from moderation.annotation import answers
from moderation.annotation.models import Batch
from moderation.common.errors import Refused
from moderation.labels import blinding
from moderation.labels import services as labels
from moderation.labels.models import UNSURE, Annotation, Basis, Dispute, GoldSet, Task
from moderation.posts import leases
from moderation.posts.models import Picked, Post

PURPOSE = "adjudicate"
_GOLD_SET = "adjudicated"


def line(user: User) -> leases.Line[Dispute]:
    disputes = Dispute.objects.exclude(post__in=blinding.awaiting(user)).select_related("post")
    return leases.Line(disputes.order_by("pk"), user, PURPOSE)


@dataclass(frozen=True)
class Case:
    tasks: list[Task]  # those that any annotator answered
    said: dict[User, dict[str, str]]
    notes: list[tuple[User, str]]
    was_blind: bool


def case_of(post: Post, tasks: list[Task]) -> Case:
    given = Annotation.objects.counted().filter(post=post, basis=Basis.ANNOTATOR)
    latest = {(row.user, row.task_id): row for row in given.select_related("user").order_by("pk")}
    said: dict[User, dict[str, str]] = {}
    for (user, key), row in latest.items():
        if user:
            said.setdefault(user, {})[key] = row.value
    asked = {key for task in tasks for key in (task.key, task.parent_id) if _any(said, task.key)}
    noted = post.answers.filter(is_latest=True, user__in=said).exclude(note="")
    return Case(
        [task for task in tasks if task.key in asked],
        said,
        [(answer.user, answer.note) for answer in noted.select_related("user")],
        all(row.blind for row in latest.values()),
    )


def _any(said: dict[User, dict[str, str]], key: str) -> bool:
    return any(key in own for own in said.values())


@transaction.atomic
def settle(*, post: Post, user: User, values: answers.Values, as_gold: bool = False) -> None:
    """A later ruling replaces an earlier one."""
    leases.lock(post.pk)
    case = case_of(post, list(Task.objects.all()))
    answers.require_all(values, case.tasks)
    if as_gold and not case.was_blind:
        raise Refused(_("Gold labels must have been given blind, and these were not."))
    rulings = Annotation.objects.standing().filter(post=post, basis=Basis.ADJUDICATOR, user=user)
    ruled = dict(rulings.order_by("pk").values_list("task", "value"))
    if not values.items() <= ruled.items() or Dispute.objects.filter(post=post).exists():
        picked = Picked.INFORMATIVE  # how fair the sample is was settled when it was drawn
        labels.annotate(
            post=post, user=user, basis=Basis.ADJUDICATOR, answers=values, picked=picked
        )
    if as_gold and (sure := {key: value for key, value in values.items() if value != UNSURE}):
        gold_set = _gold_set_for(post)
        if labels.put_gold(gold_set=gold_set, labels={post.pk: sure}):
            audit.record(gettext_noop("Made adjudicated labels gold"), gold_set, post=post.pk)


def _gold_set_for(post: Post) -> GoldSet:
    """That of its batch. Otherwise one of hard cases alone, which is no fair sample."""
    own = Batch.objects.filter(items__post=post, items__is_check=False).exclude(gold_set=None)
    if (batch := own.first()) and batch.gold_set:
        return batch.gold_set
    hard = GoldSet.objects.filter(is_fair=False, source=None, batch=None).first()
    return hard or labels.new_gold_set(_GOLD_SET, is_fair=False)
