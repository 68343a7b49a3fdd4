"""What helps a moderator judge a post: its thread, its author's record, and similar cases."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from classifiers.text.likeness import similarity, words_of
from classifiers.text.normalize import STORED_PROFILE, normalize
from moderation.posts import search
from moderation.posts.models import Post
from moderation.review.models import Decision, Note, Report

_SHOWN = 3
_COUNTED = 50  # the latest decided posts, of an author or with the same word


@dataclass(frozen=True)
class Record:
    kept: int
    removed: int
    posts: list[Post]


@dataclass(frozen=True)
class Surroundings:
    before: list[Post]
    after: list[Post]
    author: Record | None
    similar: Record | None
    notes: list[Note]
    reports: list[Report]


def of(post: Post) -> Surroundings:
    others = Post.objects.exclude(pk=post.pk).select_related("prediction", "queue_item__decision")
    before, after = [], []
    if post.thread_key:
        thread = others.filter(thread_key=post.thread_key, is_current=True)
        before = list(thread.filter(pk__lt=post.pk).order_by("-pk")[:2])[::-1]
        after = list(thread.filter(pk__gt=post.pk).order_by("pk")[:1])
    return Surroundings(
        before=before,
        after=after,
        author=_record(others, Q(author_key=post.author_key)) if post.author_key else None,
        similar=_record(others, _like(post), post.plain) if post.plain else None,
        notes=list(post.notes.select_related("user").order_by("pk")),
        reports=list(post.reports.exclude(reason="").order_by("-pk")[:_SHOWN]),
    )


def _like(post: Post) -> Q:
    """Posts with the word that did most to flag this one, or else with the same text."""
    spans = post.prediction.spans.values() if hasattr(post, "prediction") else []
    start, end, _weight = max(
        (s for own in spans for s in own), key=lambda s: s[2], default=(0, 0, 0)
    )
    words = normalize([post.text[start:end]], STORED_PROFILE)[0].split()
    return search.holding_all(words) if words else Q(fingerprint=post.fingerprint)


def _record(others: QuerySet[Post], which: Q, plain: str = "") -> Record | None:
    """Only people's decisions count. The examples are the latest, or those most like `plain`."""
    decided = others.filter(which, queue_item__decision__user__isnull=False).order_by("-pk")
    if not (
        rows := list(decided.values_list("pk", "plain", "queue_item__decision__action")[:_COUNTED])
    ):
        return None
    actions, words = Counter(action for _pk, _plain, action in rows), words_of(plain)
    distinct = {text: pk for pk, text, _action in rows}
    nearest = sorted(distinct, key=lambda text: -similarity(words, words_of(text)))[:_SHOWN]
    posts = others.in_bulk([distinct[text] for text in nearest])
    examples = [posts[distinct[text]] for text in nearest]
    return Record(actions[Decision.Action.KEEP], actions[Decision.Action.REMOVE], examples)
