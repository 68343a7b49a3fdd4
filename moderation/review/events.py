"""What webhooks tell the platform. Call these in the transaction that holds the posts' locks."""

from collections.abc import Collection, Iterator

from moderation.jobs import outbox
from moderation.posts.models import Post, Source, key_of

MADE, UNDONE, CHANGED, ALERT = "decision.made", "decision.undone", "outcome.changed", "post.alert"


def subject_of(post: Post) -> int:
    """The same for all its revisions."""
    return key_of(post.source_id, post.external_id) or 0


def decided(decision_ids: Collection[int]) -> None:
    def events() -> Iterator[outbox.Event]:
        from moderation.review.shapes import DecisionOut  # most workers never need DRF

        rows = DecisionOut.rows().filter(pk__in=decision_ids).order_by("pk")
        made = list(rows.exclude(post__source__kind=Source.Kind.SAMPLE))
        for decision, data in zip(made, DecisionOut(made, many=True).data, strict=True):
            post = data.pop("post")
            kind = UNDONE if decision.retracts_id else MADE
            yield kind, subject_of(decision.post), {"post": post, "decision": data}

    outbox.publish(events)


def about(kind: str, post_ids: Collection[int]) -> None:
    def events() -> Iterator[outbox.Event]:
        from moderation.review.shapes import PostName

        posts = Post.objects.filter(pk__in=post_ids).select_related("source").order_by("pk")
        for post in posts.exclude(source__kind=Source.Kind.SAMPLE):
            yield kind, subject_of(post), {"post": PostName(post).data}

    if post_ids:
        outbox.publish(events)
