"""Posts that a platform submits live. The `fast` model answers at once, and a worker follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from classifiers.recipes import FAST
from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.learning import predictions
from moderation.learning.models import ModelVersion
from moderation.learning.versions import live_version
from moderation.posts import leases
from moderation.posts.models import Outcome, Post, Source
from moderation.posts.services import Arrival, Incoming, check_name, receive
from moderation.review import policy, routing, scoring

MAX_BATCH = 1000


@dataclass(frozen=True)
class Reply:
    post: Post
    status: str  # added, edited or known
    version: ModelVersion | None  # the one that spoke
    is_final: bool
    record: predictions.Scored | None


def feed_named(name: str, **if_new: Any) -> Source:
    check_name(name)
    source, _created = Source.objects.get_or_create(
        name=name, defaults={"kind": Source.Kind.FEED, **if_new}
    )
    if source.kind not in (Source.Kind.FEED, Source.Kind.UPLOAD):
        raise Refused(
            _("“%(name)s” is a corpus or the sample. Choose another name.") % {"name": name}
        )
    return source


def accept(*, source: Source, posts: Sequence[Incoming]) -> list[Arrival]:
    """Store them for the worker, without an answer."""
    if len({post.external_id for post in posts}) < len(posts):
        raise Refused("Two posts of the batch have the same id.")
    try:
        return receive(source=source, posts=posts)
    except IntegrityError:  # another request stored one of them first
        return receive(source=source, posts=posts)


def submit(*, source: Source, posts: Sequence[Incoming]) -> list[Reply]:
    arrivals, version = accept(source=source, posts=posts), live_version()
    post_ids = [arrival.post_id for arrival in arrivals]
    unscored = Post.objects.filter(pk__in=post_ids, prediction=None)
    batch = list(unscored.values_list("pk", "text", "source"))
    provisional = {}
    is_final = bool(
        version and version.recipe == FAST and (not batch or scoring.score(version, batch))
    )
    if batch and not is_final:
        provisional = _answer_for_now(version, source, {pk: text for pk, text, _source in batch})
    if version and any(
        a.outcome == "edited" or (a.outcome == "added" and not is_final) for a in arrivals
    ):
        jobs.enqueue(Job.Kind.SCORE)

    stored = Post.objects.select_related("source", "prediction__version").in_bulk(post_ids)
    replies = []
    for arrival in arrivals:
        if not (post := stored.get(arrival.post_id)):
            raise Refused("A post was erased while it was submitted.")
        if prediction := getattr(post, "prediction", None):
            replies.append(Reply(post, arrival.outcome, prediction.version, True, vars(prediction)))
        else:
            replies.append(Reply(post, arrival.outcome, version, False, provisional.get(post.pk)))
    return replies


def _answer_for_now(
    version: ModelVersion | None, source: Source, texts: dict[int, str]
) -> dict[int, predictions.Scored]:
    """It removes nothing: what the policy would remove is held for the final score."""
    terms, records = policy.current(), {}
    if version:
        special = terms.thresholds_by_source().get(source.pk, {})
        found = predictions.at_once(version, list(texts.values()), special=special)
        records = dict(zip(texts, found, strict=True))
    held = []
    for pk, facts in routing.facts_of(texts).items():
        said = records.get(pk, {"cannot_judge": True})
        verdict = terms.judge(facts._replace(**{k: said[k] for k in facts._fields if k in said}))
        held += [pk] if routing.holds(pk, verdict) or verdict.remove else []
    if held:
        with transaction.atomic():
            leases.lock(*held)
            waiting = Post.objects.filter(pk__in=held, prediction=None, queue_item__decision=None)
            waiting.update(outcome=Outcome.HOLD)
    return records
