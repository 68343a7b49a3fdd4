"""The tasks that admins add."""

import re
from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.data import BINARY
from moderation.accounts import audit
from moderation.common.errors import Refused
from moderation.common.naming import unused_key
from moderation.labels.models import Task

MOST_CLASSES = 30
# Files and exports use these for other columns.
_COLUMNS = {"id", "text", "author", "thread", "article", "link", "time", "split", "source"}
_COLUMNS |= {"label", "labels"}

Names = Mapping[str, str]  # by language


@transaction.atomic
def add_task(*, names: Names, classes: Sequence[Names] = (), within: Task | None = None) -> Task:
    """`within` is a task whose yes this one needs: a yes here implies it, or a class follows it."""
    if len(classes) == 1 or len(classes) > MOST_CLASSES:
        message = _("Give from 2 to %(most)s classes, or none for a question of yes or no.")
        raise Refused(message % {"most": MOST_CLASSES})
    if within and (not within.is_binary or (within.implies_id and not classes)):
        raise Refused(_("A task of yes or no can be a kind only of one that stands alone."))
    tasks = list(Task.objects.all())
    _refuse_repeats([names, *(task.names for task in tasks)])
    _refuse_repeats(classes)
    keys: list[str] = []
    for own in classes:
        keys.append(unused_key(own.get("en", ""), "class", [*keys, *BINARY]))
    task = Task.objects.create(
        key=unused_key(names.get("en", ""), "task", {*_COLUMNS, *(task.key for task in tasks)}),
        names=names,
        classes=[{"key": key, "names": own} for key, own in zip(keys, classes, strict=True)],
        implies=None if classes else within,
        parent=within if classes else None,
        position=len(tasks),
    )
    audit.record(gettext_noop("Added a task"), task.key, names=names, classes=keys)
    return task


@transaction.atomic
def adopt(tasks: Sequence[Task]) -> None:
    """Store the tasks that an export from another home brings."""
    for task in tasks:
        known = set(Task.objects.values_list("key", flat=True))
        keys = [task.key, *task.spec.classes]
        if task.key in known:
            continue
        if (
            task.key in _COLUMNS
            or not all(
                re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", k) and len(k) <= 40 for k in keys
            )
            or {task.implies_id, task.parent_id} - {None, *known}
            or not 2 <= len(set(keys[1:])) == len(keys[1:]) <= MOST_CLASSES
        ):
            raise Refused(_("The task “%(name)s” cannot be added.") % {"name": task.key[:40]})
        task.position = len(known)
        task.save()
        audit.record(gettext_noop("Added a task"), task.key, names=task.names)


@transaction.atomic
def rename_task(*, task: Task, names: Names) -> None:
    _refuse_repeats([names, *Task.objects.exclude(pk=task.pk).values_list("names", flat=True)])
    task.names = names
    task.save(update_fields=["names"])
    audit.record(gettext_noop("Renamed a task"), task.key, names=names)


def _refuse_repeats(named: Collection[Names]) -> None:
    """Files name tasks and classes by these, so each must mean one."""
    every = [name for own in named for name in {each.casefold() for each in own.values()}]
    if repeated := next((name for name in every if every.count(name) > 1), None):
        raise Refused(_("The name “%(name)s” is in use.") % {"name": repeated})
