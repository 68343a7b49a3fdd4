"""Search, on the database's own full-text index of `Post.plain`. A migration builds both kinds."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from classifiers.text.normalize import STORED_PROFILE, normalize
from classifiers.text.prefixes import forms

_MAX_WORDS = 20
_LONGEST = 60  # letters of a word that PostgreSQL indexes
_SHORTEST_STEM = 3  # a shorter word would begin too many others
_SQLITE = "SELECT rowid FROM posts_search WHERE posts_search MATCH %s"
# Materialised, since PostgreSQL cannot tell how rare a word is, and would read post after post.
_POSTGRESQL = """WITH hits AS MATERIALIZED (
    SELECT id FROM posts_post WHERE ghirbal_words("plain") @@ %s::tsquery
) SELECT id FROM hits"""


def matching(typed: str) -> Q:
    """Posts that have every word, in any spelling, after any prefix and with any ending."""
    words = normalize([typed], STORED_PROFILE)[0].split()
    if not (words := [word for word in words if word not in "!?"][:_MAX_WORDS]):
        return Q(text__icontains=typed)  # a mention, a link or punctuation, which is not indexed
    groups = [(forms(word), len(word.removeprefix("ال")) >= _SHORTEST_STEM) for word in words]
    return _holding(groups)


def holding_all(words: Sequence[str]) -> Q:
    """Posts that have exactly these normalised words."""
    return _holding([([word], False) for word in words])


def _holding(groups: Sequence[tuple[Sequence[str], bool]]) -> Q:
    """One word of each group, which may say that any ending will do.

    A normalised word holds no punctuation, so it cannot leave its quotation marks.
    """
    if connection.vendor == "sqlite":
        sql, term, ending, either, both = _SQLITE, '"{}"', "*", " OR ", " AND "
    else:
        sql, term, ending, either, both = _POSTGRESQL, "'{}'", ":*", " | ", " & "
    parts = (
        either.join(term.format(w[:_LONGEST]) + ending * (stem or len(w) > _LONGEST) for w in own)
        for own, stem in groups
    )
    return Q(pk__in=RawSQL(sql, [both.join(f"({part})" for part in parts)]))
