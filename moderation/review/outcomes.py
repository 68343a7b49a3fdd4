"""The one place that says whether a post is published, held or removed."""

from collections import defaultdict
from collections.abc import Collection

from moderation.common import bulk
from moderation.posts.models import Outcome, Post
from moderation.review.models import Decision

_AFTER: dict[str, Outcome] = {
    Decision.Action.KEEP: Outcome.PUBLISH,
    Decision.Action.REMOVE: Outcome.REMOVE,
}


def refresh(post_ids: Collection[int]) -> list[int]:
    """Call it in the transaction that changed their queue items. Returns those that changed."""
    fields = ("pk", "outcome", "queue_item__decision__action", "queue_item__is_held")
    changed = defaultdict(list)
    for pk, was, action, is_held in Post.objects.filter(pk__in=bulk.among(post_ids)).values_list(
        *fields
    ):
        outcome = _AFTER.get(action or "") or (Outcome.HOLD if is_held else Outcome.PUBLISH)
        if outcome != was:
            changed[outcome].append(pk)
    for outcome, own in changed.items():
        Post.objects.filter(pk__in=own).update(outcome=outcome)
    return [pk for own in changed.values() for pk in own]
