"""Sources, and the arrival of posts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from operator import attrgetter
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.text.normalize import STORED_PROFILE, fingerprint_of, normalize
from moderation.accounts import audit
from moderation.common import bulk
from moderation.common.errors import Refused
from moderation.jobs.models import Job
from moderation.posts.models import Post, Source, Split, key_of

MAX_TEXT = 50_000  # characters
MAX_ID, MAX_NAME = 255, 100  # of a post, and of a source
_DRAWN = [Split.TEST.value, Split.DEV.value, *[Split.TRAIN.value] * 8]
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # no database takes NUL or half an emoji


@dataclass(slots=True)
class Incoming:
    text: str
    external_id: str = ""
    split: str = ""
    author: str = ""
    thread: str = ""
    article: str = ""
    link: str = ""
    posted_at: datetime | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)


_COLUMNS = [each.name for each in fields(Incoming)]
_values_of = attrgetter(*_COLUMNS)


@dataclass(slots=True)
class Arrival:
    post_id: int
    split: str
    outcome: Literal["added", "edited", "known"]


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def wording(text: str) -> str:
    """A text without what saving it in another program may change: spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def same_wording(one: str, other: str) -> bool:
    return one == other or wording(one) == wording(other)


def check_name(name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME or not name.isprintable():
        raise Refused(
            _("A source's name is one line of up to %(limit)s characters.") % {"limit": MAX_NAME}
        )


def source_named(name: str) -> Source:
    if source := Source.objects.filter(name=name).first():
        return source
    names = ", ".join(Source.objects.order_by("name").values_list("name", flat=True))
    raise Refused(
        _("There is no source named “%(name)s”. Sources: %(names)s.")
        % {"name": name, "names": names or _("none yet")}
    )


def update_source(*, source: Source, use: str, reviewed: bool) -> None:
    if use != source.use and Source.Use.TEST_ONLY in (use, source.use):
        raise Refused(_("Whether a source is only for testing cannot change."))
    if (use, reviewed) != (source.use, source.reviewed):
        with transaction.atomic():
            source.use, source.reviewed = use, reviewed
            source.save(update_fields=["use", "reviewed"])
            audit.record(gettext_noop("Changed a source"), source, use=use, reviewed=reviewed)
            source.posts.update(awaits_scoring=True)  # scoring also adds to and clears the queue


def revisions_of(source_id: int, external_ids: Collection[str]) -> QuerySet[Post]:
    # Given its id, PostgreSQL takes a source that is newer than its statistics to be empty, and
    # compares each of its posts with each of the ids.
    unnamed = Subquery(Source.objects.filter(pk=source_id).values("pk"))
    return Post.objects.filter(source=unnamed, external_id__in=bulk.among(external_ids))


def receive(*, source: Source, posts: Sequence[Incoming], job: Job | None = None) -> list[Arrival]:
    """Store one batch, whose external ids are distinct. A known text adds nothing.

    A file may be an old one, so any revision's text is known. With no job, the posts come live,
    and a return to an earlier text is an edit.
    """
    plains = normalize([post.text for post in posts], STORED_PROFILE)
    prints = [fingerprint_of(plain) for plain in plains]
    with transaction.atomic():
        revisions = defaultdict(list)
        earlier = revisions_of(source.pk, [post.external_id for post in posts])
        for row in earlier.order_by("external_id", "revision").values_list(
            "external_id", "text", "pk", "split", "revision", named=True
        ):
            revisions[row.external_id].append(row)
        shared = _splits_of_duplicates(posts, prints)

        arrivals, new, replaced = [], [], []
        source_id, job_id, is_test = source.pk, job and job.pk, source.use == Source.Use.TEST_ONLY
        for post, plain, fingerprint in zip(posts, plains, prints, strict=True):
            history = revisions[post.external_id]
            last = history[-1] if history else None
            known = history if job else [last] if last else []
            if known and (
                same := next((row for row in known if same_wording(row.text, post.text)), None)
            ):
                arrivals.append(Arrival(same.pk, same.split, "known"))
                continue
            if is_test:
                split: str = Split.TEST
            elif last:
                split = last.split
            else:
                split = post.split or shared.get(fingerprint) or _drawn_split(fingerprint)
            replaced += [last.pk] if last else []
            arrivals.append(Arrival(0, split, "edited" if last else "added"))
            new.append(
                dict(
                    zip(_COLUMNS, _values_of(post), strict=True),
                    source_id=source_id,
                    revision=last.revision + 1 if last else 1,
                    plain=plain,
                    fingerprint=fingerprint,
                    author_key=key_of(source_id, post.author),
                    thread_key=key_of(source_id, post.thread),
                    split=str(split),
                    job_id=job_id,
                )
            )
        Post.objects.filter(pk__in=replaced).update(is_current=False, awaits_scoring=True)
        bulk.insert(Post, new)
        ids = dict(earlier.filter(is_current=True).values_list("external_id", "pk"))
    for post, arrival in zip(posts, arrivals, strict=True):
        arrival.post_id = arrival.post_id or ids[post.external_id]
    return arrivals


def _splits_of_duplicates(posts: Sequence[Incoming], prints: Sequence[int]) -> dict[int, str]:
    """Where duplicates were given different splits, the most guarded one wins."""
    pairs = list(zip(prints, (post.split for post in posts), strict=True))
    stored = Post.objects.filter(
        fingerprint__in=bulk.among([each for each, split in pairs if not split])
    )
    known = [*stored.values_list("fingerprint", "split").distinct(), *(p for p in pairs if p[1])]
    order = Split.values
    return dict(sorted(known, key=lambda pair: order.index(pair[1])))


def _drawn_split(fingerprint: int) -> str:
    return _DRAWN[fingerprint % 10]
