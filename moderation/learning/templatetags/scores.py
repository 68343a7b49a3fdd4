"""A post's prediction, shaped for its card."""

from collections.abc import Sequence
from typing import Any

from django import template

from moderation.learning.predictions import Opinion
from moderation.posts.models import Post, readable

register = template.Library()


@register.filter
def highlighted(post: Post, letters: int | None = None) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it drove a flag. A piece never ends inside a word.

    A text of more than `letters` is cut short.
    """
    pieces, done, text = [], 0, post.text[:letters] + "…" * bool(letters and post.text[letters:])
    spans = post.prediction.spans if hasattr(post, "prediction") else {}
    for start, end in sorted({(span[0], span[1]) for own in spans.values() for span in own}):
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    pieces.append((text[done:], False))
    return [(readable(piece), marked) for piece, marked in pieces if piece]


@register.filter
def votes(post: Post, opinions: Sequence[Opinion]) -> dict[str, Any]:
    """A table of members by tasks, or nothing for a model of one member."""
    tasks = [opinion.task for opinion in opinions if opinion.task.is_binary]
    rows = [(name, [own[t.key] for t in tasks]) for name, own in post.prediction.votes.items()]
    return {"tasks": tasks, "rows": rows} if len(rows) > 1 and tasks else {}
