"""A post's prediction, shaped for its card."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from moderation.learning.predictions import Opinion
from moderation.posts.models import Post, readable

register = template.Library()


@register.filter
def highlighted(post: Post, letters: int | None = None) -> SafeString:
    """The text, with the words that drove a flag marked. Past `letters` it is cut short."""
    text = post.text[:letters] + "…" * bool(letters and post.text[letters:])
    spans = post.prediction.spans if hasattr(post, "prediction") else {}
    html, done = SafeString(), 0
    for start, end in sorted({(span[0], span[1]) for own in spans.values() for span in own}):
        if word := readable(text[start:end]):
            html += format_html("{}<mark>{}</mark>", readable(text[done:start]), word)
            done = end
    return html + escape(readable(text[done:]))


@register.filter
def votes(post: Post, opinions: Sequence[Opinion]) -> dict[str, Any]:
    """A table of members by tasks, or nothing for a model of one member."""
    tasks = [opinion.task for opinion in opinions if opinion.task.is_binary]
    rows = [(name, [own[t.key] for t in tasks]) for name, own in post.prediction.votes.items()]
    return {"tasks": tasks, "rows": rows} if len(rows) > 1 and tasks else {}
