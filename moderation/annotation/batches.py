"""Making, closing and handing out batches."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.accounts.models import User
from moderation.annotation import answers
from moderation.annotation.models import Answer, Batch, Item
from moderation.common.batches import batches
from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.labels import services as labels
from moderation.labels.models import Basis, GoldLabel, GoldSet, Label, Task
from moderation.posts import leases
from moderation.posts.models import Picked
from moderation.review.filters import PostFilter

MAX_SIZE, MAX_OVERLAP, MAX_GUIDELINES = 10_000, 20, 20_000
_CHECKS_BEHIND = 30  # places; someone who joins late is not given every earlier check in a row


@transaction.atomic
def create(
    *,
    name: str,
    tasks: Collection[Task],
    people: Collection[User],
    picking: str,
    size: int,
    overlap: int = 1,
    blind: bool = True,
    guidelines: str = "",
    filter: Mapping[str, str] | None = None,
    check_set: GoldSet | None = None,
) -> Batch:
    """It has no posts until `picking.run_picking` has run."""
    asked = {key: value for key, value in (filter or {}).items() if value and key != "order"}
    if asked.keys() - PostFilter.base_fields.keys() or not PostFilter(asked).is_valid():
        raise Refused(_("The filter is not one that the post browser has."))
    if Batch.objects.filter(name=name).exists():
        raise Refused(_("The name “%(name)s” is in use.") % {"name": name})
    if not (tasks and 0 < size <= MAX_SIZE and 0 < overlap <= MAX_OVERLAP and 0 < len(name) <= 100):
        raise Refused(f"A batch has a name, a task, 1 to {MAX_SIZE} posts and an overlap from 1.")
    if picking == Batch.Picking.RANDOM and not blind:
        raise Refused(_("A random batch can become a gold set, so it is labelled blind."))
    keys = {key for task in tasks for key in (task.key, task.parent_id) if key}
    if check_set and not checks_in(check_set, keys).exists():
        raise Refused(_("That gold set has no labels for these tasks."))
    batch = Batch.objects.create(
        name=name,
        picking=picking,
        size=size,
        overlap=overlap,
        blind=blind,
        filter=asked,
        check_set=check_set,
    )
    batch.tasks.set(Task.objects.filter(key__in=keys))
    _staff(batch, people, guidelines)
    audit.record(gettext_noop("Made a batch"), name, picking=picking, size=size, filter=asked)
    return batch


def checks_in(gold_set: GoldSet, tasks: Collection[str]) -> QuerySet[GoldLabel, int]:
    return gold_set.labels.filter(task__in=tasks).values_list("post", flat=True).distinct()


@transaction.atomic
def request_picking(batch: Batch) -> None:
    batch.job = jobs.enqueue(Job.Kind.BATCH, params={"batch": batch.pk}, user=audit.person())
    batch.save(update_fields=["job"])


def _staff(batch: Batch, people: Collection[User], guidelines: str) -> None:
    if not all(person.is_annotator for person in people):
        raise Refused(_("Only annotators can label a batch."))
    if len(set(people)) < batch.overlap:
        message = _("Each post needs %(count)s different people, so choose at least that many.")
        raise Refused(message % {"count": batch.overlap})
    batch.people.set(people)
    batch.guidelines = guidelines
    batch.save(update_fields=["guidelines"])


@transaction.atomic
def update(*, batch: Batch, people: Collection[User], guidelines: str) -> None:
    _staff(batch, people, guidelines)
    audit.record(gettext_noop("Changed a batch"), batch, people=[p.username for p in people])


def close(*, batch: Batch) -> None:
    """The answers of unfinished posts count from now. A batch that has no posts is deleted."""
    unfinished = batch.items.filter(is_check=False, needed__gt=0)
    for some in batches(list(unfinished.values_list("post", flat=True)), 50):
        with transaction.atomic():
            leases.lock(*some)
            items = unfinished.filter(post__in=some)
            answers.release(Answer.objects.filter(item__in=items, is_latest=True).order_by("pk"))
            items.update(needed=0)
    audit.record(gettext_noop("Closed a batch"), batch)
    if Batch.objects.filter(pk=batch.pk, state=Batch.State.PICKING).delete()[0] and batch.job:
        jobs.cancel(job=batch.job)
    Batch.objects.filter(pk=batch.pk).update(state=Batch.State.CLOSED)


def open_to(user: User) -> QuerySet[Batch]:
    return user.batches.filter(state=Batch.State.OPEN).order_by("pk")


def left_for(batch: Batch, user: User) -> QuerySet[Item]:
    """Check posts included."""
    mine = Answer.objects.filter(item=OuterRef("pk"), user=user)
    return batch.items.filter(~Exists(mine), needed__gt=0).order_by("position")


def line(batch: Batch, user: User) -> leases.Line[Item]:
    left = left_for(batch, user).select_related("post__prediction")
    first = left.filter(is_check=False).values_list("position", flat=True).first()
    if first is None or not answers.is_open_to(batch, user):
        left = left.none()
    left = left.filter(Q(is_check=False) | Q(position__gt=(first or 0) - _CHECKS_BEHIND))
    return leases.Line(left, user, batch.purpose, "post_id", "needed")


@transaction.atomic
def make_gold(*, batch: Batch) -> int:
    """Add the finished posts that are not in dispute to its gold set. Returns how many it has."""
    if batch.picking != Batch.Picking.RANDOM:
        raise Refused(_("Only a random batch can become a gold set."))
    done = batch.items.filter(is_check=False, needed=0, post__dispute=None, answers__isnull=False)
    settled = Label.objects.filter(
        post__in=done.values("post"),
        task__in=batch.tasks.all(),
        basis__in=[Basis.ANNOTATOR, Basis.ADJUDICATOR],
    )
    found: dict[int, dict[str, str]] = {}
    for post_id, task, value in settled.values_list("post", "task", "value"):
        found.setdefault(post_id, {})[task] = value
    if not found:
        raise Refused(_("No post of this batch has settled labels yet."))
    if batch.gold_set is None:
        batch.gold_set = labels.new_gold_set(batch.name, is_fair=batch.picked == Picked.RANDOM)
        batch.save(update_fields=["gold_set"])
    labels.put_gold(gold_set=batch.gold_set, labels=found)
    audit.record(gettext_noop("Made a gold set"), batch.gold_set, posts=len(found))
    return len(found)
