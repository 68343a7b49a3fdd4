"""Takes an import back, and keeps every post that people have worked on since."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.common.batches import BATCH, batches
from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.labels import services as labels
from moderation.labels.models import Annotation, Basis, GoldLabel, GoldSet
from moderation.learning.versions import live_version
from moderation.posts import leases
from moderation.posts.models import Post, Source, Split
from moderation.posts.services import revisions_of

_WORK = (
    Q(annotations__user__isnull=False, annotations__retracts=None),
    Q(decisions__user__isnull=False),
    Q(decisions__appeal__isnull=False),
    Q(answers__isnull=False),
    Q(notes__isnull=False),
    Q(reports__isnull=False),
    Q(gold_corrections__isnull=False),
)


def undoable(number: int) -> Job:
    job = Job.objects.filter(pk=number, kind__in=[Job.Kind.IMPORT, Job.Kind.CORPUS]).first()
    if job is None or job.is_active:
        raise Refused(_("Job %(number)s is not an import that has ended.") % {"number": number})
    return job


def request_undo(number: int) -> Job:
    return jobs.enqueue(Job.Kind.UNDO, params={"job": undoable(number).pk}, user=audit.person())


def run_undo(run: Run) -> Result:
    job = undoable(run.job.params["job"])
    added = Post.objects.filter(job=job)
    sources = set(added.values_list("source", flat=True))
    labelled = Annotation.objects.standing().filter(job=job).values_list("post", flat=True)
    post_ids = sorted({*added.values_list("pk", flat=True), *labelled})
    counts, size = Counter({"deleted": 0, "kept": 0}), BATCH // 4
    for index, batch in enumerate(batches(post_ids, size)):
        run.report(gettext_noop("Undoing the import"), index * size / len(post_ids))
        counts.update(_undo(job, batch))
        run.make_way()
    GoldSet.objects.filter(source__isnull=False, labels=None, corrections=None).delete()
    Source.objects.filter(pk__in=sources, posts=None).delete()
    Job.objects.filter(pk=job.pk).update(result={**job.result, "undone": True})
    audit.record(gettext_noop("Undid an import"), job.pk, **counts)
    if live_version():
        run.follow_with(Job.Kind.SCORE)
    return dict(counts)


@transaction.atomic
def _undo(job: Job, post_ids: Sequence[int]) -> dict[str, int]:
    leases.lock(*post_ids)
    added = Post.objects.filter(pk__in=post_ids, job=job)
    relabelled = Annotation.objects.standing().filter(post__in=post_ids).exclude(job=job)
    worked_on = {pk for work in _WORK for pk in added.filter(work).values_list("pk", flat=True)}
    kept = added.filter(pk__in=worked_on | set(relabelled.values_list("post", flat=True)))
    going = added.exclude(pk__in=list(kept.values_list("pk", flat=True)))
    counts = {"deleted": going.count(), "kept": kept.count()}
    edits = list(going.filter(is_current=True, revision__gt=1).values_list("source", "external_id"))
    changed = set(GoldLabel.objects.filter(post__in=post_ids).values_list("gold_set", flat=True))
    going.delete()
    for source, external_id in edits:
        earlier = revisions_of(source, [external_id]).order_by("-revision")
        Post.objects.filter(pk__in=earlier[:1]).update(is_current=True, awaits_scoring=True)
    theirs = list(Annotation.objects.standing().filter(job=job, post__in=post_ids))
    labels.retract(annotations=theirs, user=audit.person())
    _restore_gold({row.post_id for row in theirs})
    GoldSet.objects.filter(pk__in=changed).update(revision=F("revision") + 1)
    return counts


def _restore_gold(post_ids: set[int]) -> None:
    """A source's gold labels are its test posts' imported ones, where nobody has corrected them."""
    imported = Annotation.objects.standing().filter(post__in=post_ids, basis=Basis.IMPORTED)
    earlier: dict[int, dict[str, str]] = defaultdict(dict)
    for post_id, key, value in imported.order_by("pk").values_list("post", "task", "value"):
        earlier[post_id][key] = value
    for post in Post.objects.filter(pk__in=post_ids, split=Split.TEST).select_related("source"):
        corrected = post.gold_corrections.values("task")
        post.gold_labels.filter(gold_set__source=post.source).exclude(task__in=corrected).delete()
        labels.add_gold(
            source=post.source, labels={post.pk: earlier[post.pk]} if earlier[post.pk] else {}
        )
