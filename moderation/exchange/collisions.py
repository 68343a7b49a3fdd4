"""Tells edited posts from a second file that numbers its rows like the first."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.translation import gettext as _

from moderation.common.batches import batches
from moderation.exchange.files import File
from moderation.exchange.reading import Entry
from moderation.posts.models import Source
from moderation.posts.services import revisions_of, same_wording

_FEWEST_STRANGERS = 3  # one or two may well be posts that were rewritten


def refuse_reused_ids(file: File, entries: Sequence[Entry], source: Source) -> None:
    """Stored as edits, such posts would replace unrelated ones, and take their splits."""
    matched, strangers, moved = 0, [], []
    for batch in batches(entries):
        stored = defaultdict(list)
        posts = revisions_of(source.pk, [entry.post.external_id for entry in batch])
        for external_id, text, split in posts.values_list("external_id", "text", "split"):
            stored[external_id].append((text, split))
        matched += len(stored)
        for entry in batch:
            revisions = stored.get(entry.post.external_id)
            if not revisions or any(same_wording(text, entry.post.text) for text, _s in revisions):
                continue
            if entry.post.split not in ("", revisions[0][1]):
                moved.append(entry)
            if not any(_are_related(text, entry.post.text) for text, _s in revisions):
                strangers.append(entry)
    are_mostly_strangers = len(strangers) >= _FEWEST_STRANGERS and 2 * len(strangers) > matched
    if suspects := strangers if are_mostly_strangers else moved:
        raise file.refuse(
            _(
                "The id “%(id)s” belongs to a different post in “%(name)s”. Import the file into "
                "a new source, or without its id column."
            )
            % {"id": suspects[0].post.external_id, "name": source.name},
            suspects[0].line,
        )


def _are_related(one: str, other: str) -> bool:
    """An edit keeps at least half of the shorter text's words."""
    shorter, longer = sorted((set(one.split()), set(other.split())), key=len)
    return 2 * len(shorter & longer) >= len(shorter)
