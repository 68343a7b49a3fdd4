"""Deciding on a post, and undoing that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from classifiers.data import NO, YES
from moderation.accounts.models import User
from moderation.common.errors import Refused
from moderation.labels import services as labels
from moderation.labels.models import Basis
from moderation.posts import leases
from moderation.posts.models import Picked, Post
from moderation.review import queue
from moderation.review.models import Decision, QueueItem

Action = Decision.Action
Reason = Decision.Reason
State = QueueItem.State


@dataclass(frozen=True)
class Choice:
    action: Action
    reason: str = ""
    implies: Mapping[str, str] = field(default_factory=dict)


# A choice yields a label only where it truly says what the text is: a rude post may be kept,
# and a polite one removed as spam.
CHOICES = {
    "keep": Choice(Action.KEEP),
    "wrong": Choice(Action.KEEP, Reason.MODEL_WRONG, {"offensive": NO, "hate": NO}),
    "offensive": Choice(Action.REMOVE, Reason.OFFENSIVE, {"offensive": YES}),
    "hate": Choice(Action.REMOVE, Reason.HATE, {"offensive": YES, "hate": YES}),
    "other": Choice(Action.REMOVE, Reason.OTHER),
    "escalate": Choice(Action.ESCALATE),
}

_STATE_AFTER: dict[str, State] = {
    Action.KEEP: State.KEPT,
    Action.REMOVE: State.REMOVED,
    Action.ESCALATE: State.ESCALATED,
}


@dataclass(frozen=True)
class Shown:
    """What the moderator saw. A retrain may have rescored the post since."""

    token: UUID
    picked: str = Picked.FLAGGED
    version_id: int | None = None
    scores: Mapping[str, float] = field(default_factory=dict)


@transaction.atomic
def decide(*, post: Post, user: User, choice: str, shown: Shown) -> Decision:
    chosen = CHOICES[choice]
    leases.lock(post.pk)
    if repeated := Decision.objects.filter(token=shown.token).first():
        return repeated
    item, _created = QueueItem.objects.get_or_create(post=post, defaults={"picked": shown.picked})
    if item.state not in queue.OPEN or item.state == _STATE_AFTER[chosen.action]:
        raise Refused(_("This post was decided in the meantime, so your choice was not saved."))
    decision = Decision.objects.create(
        post=post,
        action=chosen.action,
        reason=chosen.reason,
        user=user,
        picked=shown.picked,
        version_id=shown.version_id,
        scores=shown.scores,
        token=shown.token,
    )
    if chosen.implies:
        implied = labels.annotate(
            post=post, user=user, basis=Basis.MODERATOR, answers=chosen.implies, picked=shown.picked
        )
        decision.annotations.set(implied)
    item.state = _STATE_AFTER[chosen.action]
    item.save(update_fields=["state"])
    leases.release(user=user, purpose=queue.PURPOSE)
    return decision


@transaction.atomic
def undo(*, decision: Decision, user: User) -> str:
    """Retract one's own decision and its labels. Returns the state that the post goes back to."""
    if decision.user_id != user.pk:
        raise Refused(_("Only the person who made a decision can undo it."))
    leases.lock(decision.post_id)
    item = QueueItem.objects.get(post=decision.post_id)
    standing = list(Decision.objects.standing().filter(post=decision.post_id).order_by("pk"))
    if decision not in standing:
        return item.state  # undone already
    if decision != standing.pop():
        raise Refused(_("The post has a later decision, so this one cannot be undone."))
    Decision.objects.create(
        post_id=decision.post_id,
        action=decision.action,
        reason=decision.reason,
        picked=decision.picked,
        user=user,
        retracts=decision,
    )
    labels.retract(annotations=list(decision.annotations.all()), user=user)
    item.state = _STATE_AFTER[standing[-1].action] if standing else State.WAITING
    item.save(update_fields=["state"])
    leases.take(post_id=decision.post_id, user=user, purpose=queue.PURPOSE)
    return item.state


def latest_by(user: User) -> Decision | None:
    return (
        Decision.objects.standing().filter(user=user).select_related("post").order_by("-pk").first()
    )
