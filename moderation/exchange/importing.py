"""Stores what was read from files."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.common.batches import batches
from moderation.common.errors import Refused
from moderation.common.sheets import csv_chunks
from moderation.exchange.collisions import refuse_reused_ids
from moderation.exchange.files import File
from moderation.exchange.models import Rejection
from moderation.exchange.reading import Entry, Layout, Reading, identify, no_posts, read
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run, Watch, run_here
from moderation.labels import custom
from moderation.labels import services as labels
from moderation.learning.versions import live_version
from moderation.posts import pacing
from moderation.posts import services as posts
from moderation.posts.models import Source, Split
from moderation.posts.services import storable


@dataclass(frozen=True)
class Delivery:
    """Checked posts, and the source that they are for."""

    source: str
    kind: str
    entries: list[Entry]  # `store` empties it as it goes, which frees their memory
    use: str = ""  # empty leaves an existing source as it is
    if_new: Mapping[str, Any] = field(default_factory=dict)
    reading: Reading | None = None


def check_destination(name: str, kind: str = Source.Kind.UPLOAD) -> None:
    posts.check_name(name)
    existing = Source.objects.filter(name=name).first()
    if existing and existing.kind != kind:
        if existing.kind == Source.Kind.SAMPLE:  # removing the sample would take the posts too
            raise Refused(
                _("“%(name)s” is the built-in sample. Choose another name.") % {"name": name}
            )
        if kind != Source.Kind.UPLOAD:
            raise Refused(_("A source of your own is already named “%(name)s”.") % {"name": name})


def read_upload(
    file: File, layout: Layout, *, source: str, auxiliary: bool = False, reviewed: bool = True
) -> Delivery:
    check_destination(source)
    reading = read(file, layout)
    blank = [entry for entry in reading.entries if not entry.post.text]
    if not (filled := identify(reading)):
        raise file.refuse(no_posts())
    if existing := Source.objects.filter(name=source).first():
        refuse_reused_ids(file, filled, existing)
    reading.entries = []
    use = Source.Use.AUXILIARY if auxiliary else ""
    return Delivery(
        source, Source.Kind.UPLOAD, filled + blank, use, {"reviewed": reviewed}, reading
    )


def store(run: Run, deliveries: Sequence[Delivery]) -> Result:
    total, done = sum(len(delivery.entries) for delivery in deliveries), 0
    reports = []
    for delivery in deliveries:
        rejected = _keep_rejected(run.job, delivery.reading) if delivery.reading else {}
        custom.adopt(delivery.reading.new_tasks if delivery.reading else [])
        source = _source_for(delivery)
        left = [entry for entry in reversed(delivery.entries) if entry.post.text]
        counts = Counter({"blank": len(delivery.entries) - len(left)})
        delivery.entries.clear()
        has_labels = any(entry.labels for entry in left)  # they about double a batch's work
        while size := min(pacing.bulk_size() // (1 + has_labels), len(left)):
            batch = [left.pop() for _each in range(size)]
            run.report(gettext_noop("Storing posts"), done / total)
            with pacing.giving_way():
                counts.update(_store_batch(source, batch, run.job))
            done += len(batch)
            run.make_way()
        reports.append({"source": source.name, "source_id": source.pk, **counts, **rejected})
        audit.record(gettext_noop("Imported posts"), source, added=counts["added"], job=run.job.pk)
    if live_version():
        run.follow_with(Job.Kind.SCORE)
    return {"imports": reports, "job": run.job.pk}


def store_here(kind: Job.Kind, delivery: Delivery, *, watch: Watch) -> Result:
    """For commands. Returns the delivery's report."""
    result = run_here(kind, work=lambda run: store(run, [delivery]), watch=watch)
    report: Result = result["imports"][0] | {"job": result["job"]}
    return report


def _keep_rejected(job: Job, reading: Reading) -> Result:
    job.rejections.all().delete()  # those of an attempt that was cut short
    for batch in batches(sorted(reading.rejected)):
        Rejection.objects.bulk_create(
            Rejection(job=job, line=line, cause=storable(cause), cells=list(map(storable, cells)))
            for line, cells, cause in batch
        )
    header = list(map(storable, reading.header or []))
    return {"rejected": len(reading.rejected), "header": header} if reading.rejected else {}


def rejected_as_csv(job: Job) -> Iterator[bytes]:
    """Each row's line and cause, then its cells."""
    header: list[str] = next((each.get("header", []) for each in job.result.get("imports", [])), [])
    rows = job.rejections.order_by("line").values_list("line", "cause", "cells").iterator()
    return csv_chunks(
        chain([["line", "cause", *header]], ([n, why, *cells] for n, why, cells in rows))
    )


def _source_for(delivery: Delivery) -> Source:
    defaults = {"kind": delivery.kind, "use": delivery.use or Source.Use.OWN, **delivery.if_new}
    source, _created = Source.objects.get_or_create(name=delivery.source, defaults=defaults)
    if delivery.use and source.use != Source.Use.TEST_ONLY:
        posts.update_source(source=source, use=delivery.use, reviewed=source.reviewed)
    return source


@transaction.atomic
def _store_batch(source: Source, batch: Sequence[Entry], job: Job) -> Counter[str]:
    arrivals = posts.receive(source=source, posts=[entry.post for entry in batch], job=job)
    pairs = list(zip(arrivals, batch, strict=True))
    counts: Counter[str] = Counter(arrival.outcome for arrival in arrivals)
    counts.update(arrival.split for arrival in arrivals)
    counts["kept_split"] = sum(e.post.split not in ("", a.split) for a, e in pairs)
    counts["unread_times"] = sum("time" in entry.post.metadata for entry in batch)
    given = {a.post_id: e.labels for a, e in pairs if e.labels}
    counts["labels"] = labels.import_labels(labels=given, job=job)
    gold = {a.post_id: e.labels for a, e in pairs if e.labels and a.split == Split.TEST}
    labels.add_gold(source=source, labels=gold)
    return counts


def describe(report: Result) -> str:
    """One delivery's report, for the command line."""
    n = Counter({key: value for key, value in report.items() if isinstance(value, int)})
    splits = ", ".join(f"{n[split]:,} {split}" for split in Split.values)
    lines = [
        f"{report['source']}: {n['added']:,} posts added, {n['edited']:,} edited, "
        f"{n['known']:,} there already ({splits}); {n['labels']:,} labels added."
    ]
    notes = {
        "rejected": "Rows rejected",
        "blank": "Rows skipped for having no text",
        "kept_split": "Posts that keep the split they had, not the one asked for",
        "unread_times": "Times that were unreadable or ambiguous, and are kept as text",
    }
    return "\n".join([*lines, *(f"{note}: {n[key]:,}." for key, note in notes.items() if n[key])])
