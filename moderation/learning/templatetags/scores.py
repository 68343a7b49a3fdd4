"""A post's prediction, shaped for its card."""

from collections.abc import Sequence
from typing import Any

from django import template

from moderation.learning.predictions import Opinion
from moderation.posts.models import Post, readable

register = template.Library()


@register.filter
def highlighted(post: Post) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it drove a flag. A piece never ends inside a word."""
    pieces, done = [], 0
    for start, end in sorted({(s[0], s[1]) for own in post.prediction.spans.values() for s in own}):
        pieces += [(post.text[done:start], False), (post.text[start:end], True)]
        done = end
    pieces.append((post.text[done:], False))
    return [(readable(text), marked) for text, marked in pieces if text]


@register.filter
def votes(post: Post, opinions: Sequence[Opinion]) -> dict[str, Any]:
    """A table of members by tasks, or nothing for a model of one member."""
    tasks = [opinion.task for opinion in opinions if opinion.task.is_binary]
    rows = [(name, [own[t.key] for t in tasks]) for name, own in post.prediction.votes.items()]
    return {"tasks": tasks, "rows": rows} if len(rows) > 1 and tasks else {}
