"""Applies the policy to posts: into the queue, out of it, or removed at their first score."""

from collections import Counter
from collections.abc import Collection
from hashlib import blake2b
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from moderation.common import bulk
from moderation.posts import leases
from moderation.posts.models import Outcome, Picked, Post, Source
from moderation.posts.services import revisions_of
from moderation.review import decisions, events, grouping, outcomes, policy, queue
from moderation.review.models import QueueItem, Report, Tally
from moderation.review.policy import Facts, Terms, Verdict

_PREDICTED = [f"prediction__{name}" for name in ("scores", "flags", "classes", "cannot_judge")]
_AUDIT_HOURS = 2 * policy.HOURS_A_SEVERITY


def reviewed() -> QuerySet[Post]:
    return Post.objects.filter(is_current=True, source__use=Source.Use.OWN, source__reviewed=True)


def facts_of(post_ids: Collection[int]) -> dict[int, Facts]:
    """Of those posts that moderators are responsible for."""
    fields = ("pk", "revision", "source", "plain", *_PREDICTED)
    rows = list(reviewed().filter(pk__in=bulk.among(post_ids)).order_by("pk").values_list(*fields))
    reports = (
        Report.objects.filter(post__in=bulk.among(post_ids))
        .values_list("post")
        .annotate(Count("pk"))
    )
    counts, edited = dict(reports), _edited([pk for pk, revision, *_ in rows if revision > 1])
    return {
        pk: Facts(
            source,
            plain,
            scores or {},
            flags or {},
            classes or {},
            bool(unjudged),
            counts.get(pk, 0),
            pk in edited,
        )
        for pk, _revision, source, plain, scores, flags, classes, unjudged in rows
    }


def _edited(post_ids: Collection[int]) -> set[int]:
    """Otherwise an edit would shake off a removal, or the reports that wait for a moderator."""
    return {
        post.pk
        for post in Post.objects.filter(pk__in=bulk.among(post_ids)).only("source", "external_id")
        if _earlier(post)
        .filter(Q(outcome=Outcome.REMOVE) | Q(reports__isnull=False, decisions=None))
        .exists()
    }


def _earlier(post: Post) -> QuerySet[Post]:
    return revisions_of(post.source_id, [post.external_id]).filter(is_current=False)


def holds(post_id: int, verdict: Verdict) -> bool:
    return verdict.hold or ("edited" in verdict.causes and _was_removed(post_id))


def _was_removed(post_id: int) -> bool:
    """Whether the last word on an earlier revision of this post was to remove it."""
    decided = _earlier(Post.objects.get(pk=post_id)).exclude(queue_item__decision=None)
    return decided.order_by("revision").values_list("outcome", flat=True).last() == Outcome.REMOVE


def _draws(post_ids: Collection[int], share: float) -> dict[int, float]:
    """The posts that the audit samples, each with a head start that hides it among the others."""
    found = {}
    posts = Post.objects.filter(pk__in=bulk.among(post_ids if share else []))
    for pk, *identity in posts.values_list("pk", "external_id", "fingerprint"):
        draw = int.from_bytes(blake2b(repr(identity).encode(), digest_size=6).digest()) / 2**48
        if draw < share:
            found[pk] = _AUDIT_HOURS * draw / share
    return found


def route(*, post_ids: Collection[int], first: Collection[int] = (), terms: Terms) -> None:
    """Call it in a transaction. `first` are the posts that have just had their first final score.

    Only that score may hold or remove a post: a reader has seen any other already.
    """
    leases.lock(*post_ids)
    facts = facts_of(post_ids)
    verdicts = {pk: terms.judge(own) for pk, own in facts.items()}
    fresh = [pk for pk in first if pk in facts]
    items, sampled = (
        QueueItem.objects.filter(pk__in=bulk.among(post_ids)).in_bulk(),
        _draws(fresh, terms.audit_share),
    )
    joining = [pk for pk in facts if pk not in items and verdicts[pk].causes and pk not in sampled]
    groups = grouping.assign({pk: (facts[pk].source, facts[pk].plain) for pk in joining})

    now, rows, leaving = timezone.now(), [], []
    for pk in post_ids:
        item, verdict = items.get(pk), verdicts.get(pk, Verdict({}))
        if item and (item.state not in queue.OPEN or item.decision_id):
            continue
        was_sampled = bool(item and item.picked == Picked.AUDIT and pk in facts)
        if not (verdict.causes or was_sampled or pk in sampled or (item and _is_escalated(item))):
            leaving += [pk] if item else []
            continue
        hold = holds(pk, verdict)
        since = item.created_at if item else now
        priority = queue.priority(since, max(verdict.head_start, sampled.get(pk, 0)))
        row: dict[str, Any] = {
            "post_id": pk,
            "picked": str(
                Picked.AUDIT if pk in sampled else item.picked if item else Picked.FLAGGED
            ),
            "causes": verdict.causes,
            "priority": priority,
            "is_alert": verdict.alert,
            "is_held": hold and (pk in first or bool(item and item.is_held)),
            "group": pk if pk in sampled else item.group if item else groups[pk],
            "created_at": since,
        }
        if item and was_sampled:
            row["priority"] = max(priority, item.priority)
            if pk not in first and "model" not in item.causes:  # the audit is of the first score
                verdict.causes.pop("model", None)
            elif pk not in first:
                verdict.causes.setdefault("model", item.causes["model"])
        rows.append(row)
    bulk.insert(QueueItem, rows, or_update=["post_id"])
    QueueItem.objects.filter(pk__in=leaving).delete()

    queued = {row["post_id"] for row in rows}
    if removable := [pk for pk in fresh if verdicts[pk].remove and pk in queued]:
        rules = policy.active_rules()
        found = {pk: policy.rule_for(verdicts[pk], rules) for pk in removable}
        decisions.remove_automatically({pk: rule for pk, rule in found.items() if rule})
    # A post that has no final score yet keeps the outcome that it was given on arrival.
    settled = Post.objects.filter(
        pk__in=bulk.among(post_ids), is_current=True, prediction__isnull=False
    )
    events.about(events.CHANGED, outcomes.refresh(list(settled.values_list("pk", flat=True))))
    alerted = {pk for pk, item in items.items() if item.is_alert}
    events.about(events.ALERT, {row["post_id"] for row in rows if row["is_alert"]} - alerted)
    _count(Counter("model" in verdicts[pk].causes for pk in fresh))


def _is_escalated(item: QueueItem) -> bool:
    return item.state == QueueItem.State.ESCALATED


def _count(flagged: Counter[bool]) -> None:
    if flagged:
        day = Tally.objects.get_or_create(day=timezone.localdate())[0].pk
        counts = {"scored": F("scored") + flagged.total(), "flagged": F("flagged") + flagged[True]}
        Tally.objects.filter(pk=day).update(**counts)
