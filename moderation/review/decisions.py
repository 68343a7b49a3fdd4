"""Deciding on posts, and undoing that."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classifiers.data import NO, YES
from moderation.accounts.models import User
from moderation.common.errors import Refused
from moderation.labels import services as labels
from moderation.labels.models import Annotation, Basis
from moderation.posts import leases
from moderation.posts.models import Picked, Post
from moderation.review import events, outcomes, policy, queue
from moderation.review.models import MODEL_WRONG, Appeal, Decision, QueueItem, Rule

Action = Decision.Action
State = QueueItem.State

_STATE_AFTER: dict[str, State] = {
    Action.KEEP: State.KEPT,
    Action.REMOVE: State.REMOVED,
    Action.ESCALATE: State.ESCALATED,
}


@dataclass(frozen=True)
class Choice:
    action: Action
    reason: str = ""
    rule: Rule | None = None

    def implies(self, flagged: Collection[str]) -> dict[str, str]:
        """Only what it truly says: a rude post may be kept, and a polite one removed as spam."""
        if self.reason == MODEL_WRONG:
            return dict.fromkeys(["offensive", "hate", *flagged], NO)
        if self.rule and (task := self.rule.task) and task.is_binary:
            return dict.fromkeys(filter(None, [task.implies_id, task.parent_id, task.key]), YES)
        return {}


_WITHOUT_A_RULE = {
    "keep": Choice(Action.KEEP),
    "wrong": Choice(Action.KEEP, MODEL_WRONG),
    "escalate": Choice(Action.ESCALATE),
}
RESERVED = {
    *_WITHOUT_A_RULE,
    MODEL_WRONG,
    "skip",
    "unskip",
    policy.REVIEW,
    policy.ALERT,
}  # as rules' keys


def choice_named(name: str) -> Choice:
    if name in _WITHOUT_A_RULE:
        return _WITHOUT_A_RULE[name]
    if rule := policy.active_rules().get(name):
        return Choice(Action.REMOVE, rule.key, rule)
    raise Refused(_("That rule is no longer in use, so your choice was not saved."))


@dataclass(frozen=True)
class Shown:
    """What the moderator saw. A retrain may have rescored the post since."""

    token: UUID
    version_id: int | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    flagged: Sequence[str] = ()
    others: Sequence[int] = ()  # the rest of its group


def may_decide(item: QueueItem | None, user: User) -> bool:
    """Anything that a person has kept or removed takes an appeal."""
    if item is None or item.state == State.WAITING:
        return user.is_moderator
    if item.state == State.ESCALATED:
        return user.is_lead
    is_automatic = item.decision is not None and item.decision.user_id is None
    return user.is_moderator and is_automatic


def _open_to(post_ids: Collection[int], user: User, chosen: Choice) -> list[Post]:
    leases.lock(*post_ids)
    posts = _with_items(post_ids)
    appeals = Appeal.objects.filter(decision__post__in=post_ids, state=Appeal.State.OPEN)
    appealed = set(appeals.values_list("decision__post", flat=True))
    return [
        post
        for post in (posts[pk] for pk in dict.fromkeys(post_ids) if pk in posts)
        if may_decide(item := getattr(post, "queue_item", None), user)
        and post.pk not in appealed
        and not (item and item.state == State.ESCALATED and chosen.action == Action.ESCALATE)
    ]


def _with_items(post_ids: Collection[int]) -> dict[int, Post]:
    return Post.objects.select_related("prediction", "queue_item__decision").in_bulk(post_ids)


@transaction.atomic
def decide(*, post_id: int, user: User, choice: str, shown: Shown) -> Decision:
    """On a post and the rest of its group. Returns the post's own decision."""
    chosen = choice_named(choice)
    posts = _open_to([post_id, *shown.others], user, chosen)
    if repeated := Decision.objects.filter(token=shown.token).first():
        return repeated
    if not posts or posts[0].pk != post_id:
        raise Refused(_("This post was decided in the meantime, so your choice was not saved."))
    return record(posts, user, chosen, shown.token, shown)


@transaction.atomic
def decide_many(*, post_ids: Sequence[int], user: User, choice: str, token: UUID) -> Decision:
    """On those of the posts that are open to this person. Returns the first decision."""
    chosen = choice_named(choice)
    posts = _open_to(post_ids, user, chosen)
    if repeated := Decision.objects.filter(token=token).first():
        return repeated
    if not posts:
        raise Refused(_("Tick at least one post that is not decided yet."))
    return record(posts, user, chosen, token)


def record(
    posts: Sequence[Post],
    user: User,
    chosen: Choice,
    token: UUID | None,
    shown: Shown | None = None,
    appeal: Appeal | None = None,
) -> Decision:
    """Call it with the posts locked. Of near-duplicates only the first is labelled."""
    for post in (post for post in posts if not hasattr(post, "queue_item")):
        QueueItem.objects.create(post=post, picked=Picked.BROWSED, group=post.pk)
    lead, *followers = rows = [_unsaved(post, user, chosen) for post in posts]
    lead.token = token
    if shown:
        lead.version_id, lead.scores = shown.version_id, shown.scores
    lead.save()
    if appeal:
        appeal.ruling = lead
        appeal.save()
    for follower in followers:
        follower.lead = lead
    Decision.objects.bulk_create(followers)
    seen: set[tuple[str, int]] = set()
    for post, decision in zip(posts, rows, strict=True):
        likeness = {("group", post.queue_item.group), ("text", post.fingerprint)}
        implied = chosen.implies(shown.flagged if shown else flagged_tasks(post))
        if implied and not likeness & seen:
            written = labels.annotate(
                post=post, user=user, basis=Basis.MODERATOR, answers=implied, picked=decision.picked
            )
            decision.annotations.add(*written)
        seen |= likeness
    settle(rows)
    return lead


def flagged_tasks(post: Post) -> list[str]:
    flags = post.prediction.flags if hasattr(post, "prediction") else {}
    return [task for task, flag in flags.items() if flag]


def remove_automatically(rules: Mapping[int, Rule]) -> None:
    """By post. A model's own output never becomes a label."""
    posts = _with_items(rules).values()
    rows = [_unsaved(p, None, Choice(Action.REMOVE, rules[p.pk].key, rules[p.pk])) for p in posts]
    settle(Decision.objects.bulk_create(rows))


def _unsaved(post: Post, user: User | None, chosen: Choice) -> Decision:
    item, prediction, rule = post.queue_item, getattr(post, "prediction", None), chosen.rule
    was_waiting = user and item.picked != Picked.BROWSED and item.state in queue.OPEN
    return Decision(
        post=post,
        action=chosen.action,
        reason=chosen.reason,
        grounds={"names": rule.names, "texts": rule.texts, "task": rule.task_id} if rule else {},
        user=user,
        picked=item.picked,
        causes=item.causes,
        waited=(timezone.now() - item.created_at).total_seconds() if was_waiting else None,
        version_id=prediction.version_id if prediction else None,
        scores=prediction.scores if prediction else {},
    )


def settle(new: Sequence[Decision]) -> None:
    """After these rows were added, derive their posts' queue items and outcomes again."""
    post_ids = [decision.post_id for decision in new]
    standing = _standing_by_post(post_ids)
    items, unwanted = list(QueueItem.objects.filter(pk__in=post_ids)), []
    for item in items:
        own = standing[item.pk]
        item.decision = next((d for d in reversed(own) if d.action != Action.ESCALATE), None)
        awaits_audit = item.picked == Picked.AUDIT and not any(d.user_id for d in own)
        item.state = State.WAITING if awaits_audit or not own else _STATE_AFTER[own[-1].action]
        unwanted += [item.pk] if item.picked == Picked.BROWSED and not own else []
    QueueItem.objects.bulk_update(items, ["decision", "state"], 100)
    QueueItem.objects.filter(pk__in=unwanted).delete()
    outcomes.refresh(post_ids)
    events.decided([decision.pk for decision in new])


def _standing_by_post(post_ids: Collection[int]) -> dict[int, list[Decision]]:
    found = defaultdict(list)
    for decision in Decision.objects.standing().filter(post__in=post_ids).order_by("pk"):
        found[decision.post_id].append(decision)
    return found


@transaction.atomic
def undo(*, decision: Decision, user: User) -> int:
    """Retract one's own decision, those made with it, and their labels.

    Returns how many of them stand, since a later decision or an appeal rests on them.
    """
    if decision.user_id != user.pk:
        raise Refused(_("Only the person who made a decision can undo it."))
    first = decision.lead_id or decision.pk
    together = Decision.objects.filter(Q(pk=first) | Q(lead=first))
    leases.lock(*together.values_list("post", flat=True))
    if not (standing := list(together.standing())):
        return 0  # undone already
    latest = {own[-1].pk for own in _standing_by_post([d.post_id for d in standing]).values()}
    free = list(together.filter(pk__in=latest, appeal=None, ruled=None))
    if not free:
        raise Refused(_("The post has a later decision or an appeal, so this cannot be undone."))
    kept = ("post_id", "action", "reason", "grounds", "picked")
    rows = [Decision(user=user, retracts=d, **{n: getattr(d, n) for n in kept}) for d in free]
    Decision.objects.bulk_create(rows)
    retract_labels(free, user)
    settle(rows)
    return len(standing) - len(free)


def retract_labels(decisions: Collection[Decision], user: User) -> None:
    implied = Decision.annotations.through.objects.filter(decision__in=decisions)
    standing = Annotation.objects.standing().filter(pk__in=implied.values("annotation"))
    labels.retract(annotations=list(standing), user=user)


def undoable_by(user: User) -> QuerySet[Decision]:
    """One for each action, the latest first."""
    own = Decision.objects.standing().filter(user=user, ruled=None, appeal=None)
    return own.exclude(lead__isnull=False).order_by("-pk")
