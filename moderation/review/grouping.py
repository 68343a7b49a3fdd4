"""Puts near-duplicates that wait in one source's queue into one group."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from classifiers.text import likeness
from moderation.common import bulk
from moderation.posts.models import Post
from moderation.review.models import Band, QueueItem

MOST_POSTS, MOST_WORDINGS = 500, 8  # that one decision covers; the rest come round again
_TRIED = 20  # groups for each band


def assign(posts: Mapping[int, tuple[int, str]]) -> dict[int, int]:
    """The group of each post that is joining the queue, given its source and normalised text.

    Every member is like the first, so a chain of small changes cannot drift into another meaning.
    """
    words = {pk: likeness.words_of(plain) for pk, (_source, plain) in posts.items()}
    keys = {pk: likeness.bands(words[pk], salt=source) for pk, (source, _plain) in posts.items()}
    firsts: dict[int, list[int]] = defaultdict(list)
    bands = Band.objects.filter(key__in=bulk.among([key for own in keys.values() for key in own]))
    for key, first, plain in bands.values_list("key", "post", "post__plain"):
        firsts[key].append(first)
        words[first] = words.get(first) or likeness.words_of(plain)
    groups, rows = {}, []
    for pk in posts:
        near = sorted({first for key in keys[pk] for first in firsts[key][-_TRIED:]})
        alike = (f for f in near if likeness.similarity(words[pk], words[f]) >= likeness.ALIKE)
        groups[pk] = next(alike, pk)
        if groups[pk] == pk and pk not in near:
            for key in keys[pk]:
                firsts[key].append(pk)
                rows.append({"post_id": pk, "key": key})
    bulk.insert(Band, rows)
    return groups


@dataclass(frozen=True)
class Group:
    """The posts that a decision on one of them also covers."""

    others: list[int]
    wordings: list[tuple[Post, int]]  # each other wording among them, and how many have it


def around(item: QueueItem, queued: QuerySet[QueueItem]) -> Group:
    """No wording is covered unless the moderator is shown it."""
    members = queued.filter(group=item.group).exclude(pk=item.pk)
    by_wording: dict[int, list[int]] = {item.post.fingerprint: []}
    for pk, fingerprint in members.values_list("pk", "post__fingerprint")[: MOST_POSTS - 1]:
        if fingerprint in by_wording or len(by_wording) <= MOST_WORDINGS:
            by_wording.setdefault(fingerprint, []).append(pk)
    _same, *different = by_wording.values()
    shown = Post.objects.select_related("prediction").in_bulk([own[0] for own in different])
    others = [pk for own in by_wording.values() for pk in own]
    return Group(others, [(shown[own[0]], len(own)) for own in different])
