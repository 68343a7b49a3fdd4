"""Search, on the database's own full-text index of `Post.plain`. A migration builds both kinds."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import BooleanField, Q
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
# Without the index. Looking for some letters is far cheaper than listing a post's words.
_READ = """CASE WHEN strpos("plain", %s) > 0 THEN ghirbal_words("plain") @@ %s::tsquery END"""
# Of a thousand posts spread over the newest, is the tenth hit there? The index takes longer with
# more posts, so the stretch widens with their number: to 100,000 at a million.
_IS_COMMON = f"""SELECT 1 FROM posts_post WHERE id = ANY(ARRAY(
    SELECT newest - n * ceil(sqrt(newest) / 10)::bigint
    FROM (SELECT max(id) AS newest FROM posts_post) posts, generate_series(0, 999) n
)) AND {_READ} OFFSET 9 LIMIT 1"""


def matching(typed: str, *, among_few: bool = False) -> Q:
    """Posts that have every word, in any spelling, after any prefix and with any ending.

    PostgreSQL's index fetches every hit, so reading from the newest post fills a page with a
    common word sooner, unless another filter lets few posts through.
    """
    words = normalize([typed], STORED_PROFILE)[0].split()
    if not (words := [word for word in words if word not in "!?"][:_MAX_WORDS]):
        return Q(text__icontains=typed)  # a mention, a link or punctuation, which is not indexed
    groups = [(forms(word), len(word.removeprefix("ال")) >= _SHORTEST_STEM) for word in words]
    query = _query(groups)
    if connection.vendor == "postgresql" and not among_few:
        asked = [max((_shared(own) for own, _stem in groups), key=len), query]
        with connection.cursor() as cursor:
            cursor.execute(_IS_COMMON, asked)
            if cursor.fetchone():
                return Q(RawSQL(_READ, asked, BooleanField()))
    return _indexed(query)


def holding_all(words: Sequence[str]) -> Q:
    """Posts that have exactly these normalised words."""
    return _indexed(_query([([word], False) for word in words]))


def _indexed(query: str) -> Q:
    return Q(pk__in=RawSQL(_SQLITE if connection.vendor == "sqlite" else _POSTGRESQL, [query]))


def _shared(spellings: Sequence[str]) -> str:
    """Letters that any post with one of a word's forms has."""
    shared = min(spellings, key=len)
    while not all(each.endswith(shared) for each in spellings):
        shared = shared[1:]
    return shared[: _LONGEST // 2]


def _query(groups: Sequence[tuple[Sequence[str], bool]]) -> str:
    """For one word of each group, which may say that any ending will do.

    A normalised word holds no punctuation, so it cannot leave its quotation marks.
    """
    if connection.vendor == "sqlite":
        term, ending, either, both = '"{}"', "*", " OR ", " AND "
    else:
        term, ending, either, both = "'{}'", ":*", " | ", " & "
    parts = (
        either.join(term.format(w[:_LONGEST]) + ending * (stem or len(w) > _LONGEST) for w in own)
        for own, stem in groups
    )
    return both.join(f"({part})" for part in parts)
