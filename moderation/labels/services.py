"""Writing annotations and gold labels."""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.data import NO, YES
from moderation.accounts import audit
from moderation.accounts.models import User
from moderation.common import bulk
from moderation.common.errors import Refused
from moderation.jobs.models import Job
from moderation.labels import resolution
from moderation.labels.models import UNSURE, Annotation, Basis, GoldLabel, GoldSet, Task
from moderation.posts import leases
from moderation.posts.models import Picked, Post, Source

Answers = Mapping[str, str]  # task: class


def task_named(key: str) -> Task:
    if task := Task.objects.filter(key=key).first():
        return task
    raise Refused(_("There is no task named “%(name)s”.") % {"name": key})


@transaction.atomic
def annotate(
    *, post: Post, user: User, basis: str, answers: Answers, picked: str, blind: bool = False
) -> list[Annotation]:
    check(answers)
    leases.lock(post.pk)
    rows = Annotation.objects.bulk_create(
        Annotation(
            post=post, task_id=key, value=value, basis=basis, user=user, picked=picked, blind=blind
        )
        for key, value in answers.items()
    )
    resolution.refresh([post.pk])
    return rows


def check(answers: Answers) -> None:
    if not answers:
        raise Refused(_("Answer at least one question."))
    tasks = {task.key: task for task in Task.objects.all()}
    for key, value in answers.items():
        task = tasks.get(key)
        if task is None or value not in (*task.spec.classes, UNSURE):
            raise Refused(
                _("“%(value)s” is not an answer to “%(task)s”.") % {"value": value, "task": key}
            )
        needs = task.implies_id if value == YES else task.parent_id if value != UNSURE else None
        if needs and answers.get(needs) == NO:
            raise Refused(
                _("This answer to “%(task)s” needs a yes for “%(other)s”.")
                % {"task": task, "other": tasks[needs]}
            )


@transaction.atomic
def retract(*, annotations: Collection[Annotation], user: User | None) -> None:
    post_ids = {row.post_id for row in annotations}
    leases.lock(*post_ids)
    Annotation.objects.bulk_create(
        Annotation(
            post_id=row.post_id,
            task_id=row.task_id,
            value=row.value,
            basis=row.basis,
            picked=row.picked,
            user=user,
            retracts=row,
        )
        for row in annotations
    )
    resolution.refresh(post_ids)


@transaction.atomic
def import_labels(
    *, labels: Mapping[int, Answers], job: Job | None = None, picked: Picked = Picked.IMPORTED
) -> int:
    """Record one batch of labels, by post. Returns how many were new or changed."""
    earlier = Annotation.objects.standing().filter(
        post__in=bulk.among(labels), basis=Basis.IMPORTED
    )
    recorded = earlier.order_by("pk").values_list("post", "task", "value")
    latest = {(post, key): value for post, key, value in recorded}
    origin = {
        "basis": Basis.IMPORTED.value,
        "picked": picked.value,
        "job_id": job.pk if job else None,
    }
    rows: list[dict[str, Any]] = [
        {"post_id": post_id, "task_id": key, "value": value, **origin}
        for post_id, answers in labels.items()
        for key, value in answers.items()
        if latest.get((post_id, key)) != value
    ]
    if rows:
        changed = {row["post_id"] for row in rows}
        leases.lock(*changed)
        bulk.insert(Annotation, rows)
        resolution.refresh(changed)
    return len(rows)


@transaction.atomic
def add_gold(*, source: Source, labels: Mapping[int, Answers]) -> None:
    """Put one batch of a source's labelled test posts in its gold set."""
    if labels:
        gold_set = GoldSet.objects.filter(source=source).first()
        put_gold(gold_set=gold_set or new_gold_set(source.name, source=source), labels=labels)


def new_gold_set(name: str, **fields: Any) -> GoldSet:
    names = (f"{name} ({n})" if n > 1 else name for n in count(1))
    unused = next(each for each in names if not GoldSet.objects.filter(name=each).exists())
    return GoldSet.objects.create(name=unused, **fields)


@transaction.atomic
def put_gold(*, gold_set: GoldSet, labels: Mapping[int, Answers]) -> bool:
    """Corrections stand. Returns whether anything changed."""
    held = set(
        gold_set.labels.filter(post__in=bulk.among(labels)).values_list("post", "task", "value")
    )
    corrected = set(
        gold_set.corrections.filter(post__in=bulk.among(labels)).values_list("post", "task")
    )
    rows = [
        {"gold_set_id": gold_set.pk, "post_id": post_id, "task_id": key, "value": value}
        for post_id, answers in labels.items()
        for key, value in answers.items()
        if (post_id, key, value) not in held and (post_id, key) not in corrected
    ]
    if rows:
        bulk.insert(GoldLabel, rows, or_update=["gold_set_id", "post_id", "task_id"])
        GoldSet.objects.filter(pk=gold_set.pk).update(revision=F("revision") + 1)
    return bool(rows)


@transaction.atomic
def correct_gold(*, gold_set: GoldSet, post: Post, task: Task, value: str, user: User) -> None:
    """Change a gold label, and those of the post's others that would then contradict it."""
    leases.lock(post.pk)
    labels = gold_set.labels.filter(post=post)
    held = dict(labels.values_list("task", "value"))
    if task.key not in held or value not in task.spec.classes:
        raise Refused(_("That gold label no longer exists, or cannot take that value."))
    wanted = {task.key: value} | (
        {task.implies_id: YES} if task.implies_id and value == YES else {}
    )
    for other in Task.objects.all():  # each comes after the task that it depends on
        if wanted.get(other.implies_id or "") == NO:
            wanted[other.key] = NO
        elif wanted.get(other.parent_id or "") == NO:
            wanted[other.key] = ""
    for key, new in wanted.items():
        if held.get(key, new) != new:
            gold_set.corrections.create(post=post, task_id=key, was=held[key], value=new, user=user)
            change = {"post": post.pk, "task": key, "was": held[key], "now": new}
            audit.record(gettext_noop("Corrected a gold label"), gold_set, **change)
            labels.filter(task=key).update(value=new)
            labels.filter(value="").delete()
            GoldSet.objects.filter(pk=gold_set.pk).update(revision=F("revision") + 1)
