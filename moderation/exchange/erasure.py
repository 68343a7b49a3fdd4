"""Erasing posts with all that was said of them: on request, and when they pass their age."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.data import Progress, no_progress
from moderation.accounts import audit
from moderation.common.batches import batches
from moderation.common.errors import Refused
from moderation.exchange.models import Rejection, Retention
from moderation.jobs import services as jobs
from moderation.jobs.models import Delivery, Job
from moderation.jobs.runner import Result, Run
from moderation.labels.models import GoldSet
from moderation.learning.models import RetrainPlan
from moderation.posts import leases
from moderation.posts.models import Post, Source, key_of
from moderation.posts.services import revisions_of
from moderation.review import queue
from moderation.review.events import subject_of
from moderation.review.models import Appeal

REJECTIONS_KEPT = timedelta(days=7)  # they quote a file, and belong to no post
_AT_ONCE = 200


def posts_of(source: Source, *, external_id: str = "", author: str = "") -> QuerySet[Post]:
    """Every revision."""
    if bool(external_id) == bool(author):
        raise Refused(_("Name either a post's id or an author."))
    if external_id:
        return revisions_of(source.pk, [external_id])
    written = Post.objects.filter(author_key=key_of(source.pk, author), author=author)
    return revisions_of(source.pk, list(written.values_list("external_id", flat=True)))


def erase_on_request(source: Source, **which: str) -> int:
    """The audit log does not say whose they were."""
    count = erase(posts_of(source, **which))
    audit.record(gettext_noop("Erased posts"), source, posts=count)
    return count


def erase(posts: QuerySet[Post], progress: Progress = no_progress) -> int:
    post_ids = list(posts.values_list("pk", flat=True))
    for index, batch in enumerate(batches(post_ids, _AT_ONCE)):
        progress(index * _AT_ONCE / len(post_ids))
        with transaction.atomic():
            leases.lock(*batch)
            going = posts.filter(pk__in=batch)
            subjects = [subject_of(post) for post in going.only("source", "external_id")]
            Delivery.objects.filter(subject__in=subjects).delete()
            GoldSet.objects.filter(labels__post__in=batch).update(revision=F("revision") + 1)
            Post.objects.filter(pk__in=list(going.values_list("pk", flat=True))).delete()
            RetrainPlan.objects.update_or_create(pk=1, defaults={"erased_at": timezone.now()})
    if post_ids:  # a cache on another machine notices by itself, at the next retrain
        shutil.rmtree(settings.HOME / "vectors", ignore_errors=True)
    return len(post_ids)


def expired(retention: Retention) -> QuerySet[Post]:
    """Of the team's own. A post that waits for a decision or an appeal stays until it has one."""
    if not retention.days:
        return Post.objects.none()
    before = timezone.now() - timedelta(days=retention.days)
    own = Source.objects.filter(use=Source.Use.OWN, kind__in=[Source.Kind.FEED, Source.Kind.UPLOAD])
    appealed = Appeal.objects.filter(state=Appeal.State.OPEN).values("decision__post")
    posts = Post.objects.filter(source__in=own, received_at__lt=before)
    posts = posts.exclude(Q(queue_item__state__in=queue.OPEN) | Q(pk__in=appealed))
    if retention.spares_labelled:
        posts = posts.filter(annotations=None, answers=None, gold_labels=None)
    return posts


@transaction.atomic
def set_retention(*, days: int | None, spares_labelled: bool) -> None:
    Retention(pk=1, days=days, spares_labelled=spares_labelled).save()
    audit.record(
        gettext_noop("Changed how long posts are kept"), days=days, spares_labelled=spares_labelled
    )


def expire_if_due() -> None:
    """Once a day, since each erasure has the next retrain make its word vectors again."""
    now = timezone.now()
    Rejection.objects.filter(job__created_at__lt=now - REJECTIONS_KEPT).delete()
    recent = Job.objects.filter(kind=Job.Kind.EXPIRE, created_at__gt=now - timedelta(days=1))
    if Retention.current().days and not recent.exists():
        jobs.enqueue(Job.Kind.EXPIRE)


def run_expiry(run: Run) -> Result:
    def progress(share: float) -> None:
        run.make_way()
        run.report(gettext_noop("Erasing old posts"), share)

    if count := erase(expired(Retention.current()), progress):
        audit.record(gettext_noop("Erased posts past their age"), posts=count)
    return {"erased": count}
