"""A batch's progress, how far its people agree, and how they do on its check posts."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from statistics import median

import numpy as np
from django.db.models import Count, Q, Sum

from classifiers import agreement
from classifiers.data import UNKNOWN
from classifiers.evaluation import confusion
from moderation.accounts.models import User
from moderation.annotation.models import Answer, Batch
from moderation.labels.models import GoldLabel, Task

_PAUSE = 300  # seconds between answers, beyond which someone was away


@dataclass(frozen=True)
class Progress:
    posts: int
    finished: int
    answers_left: int
    disputed: int


def progress(batch: Batch) -> Progress:
    found = batch.items.filter(is_check=False).aggregate(
        posts=Count("pk"),
        finished=Count("pk", filter=Q(needed=0)),
        answers_left=Sum("needed", default=0),
        disputed=Count("post__dispute"),
    )
    return Progress(**found)


@dataclass(frozen=True)
class Person:
    user: User
    answered: int
    seconds: float | None  # the median for a post
    checks: dict[Task, list[list[int]]]  # a confusion matrix against gold


@dataclass(frozen=True)
class Agreement:
    task: Task
    alpha: float | None
    posts: int  # with at least two answers
    pairs: list[tuple[User, User, float | None, int]]  # Cohen's kappa, and the posts in common


@dataclass(frozen=True)
class Quality:
    people: list[Person]
    agreement: list[Agreement]
    seconds_left: float | None  # of one person's work


def quality(batch: Batch, done: Progress) -> Quality:
    """“Unsure” counts as no answer. Alpha leaves out people whose labels are set aside."""
    tasks, given = list(batch.tasks.all()), Answer.objects.filter(item__batch=batch)
    times: dict[int, list[datetime]] = defaultdict(list)
    real: dict[int, dict[int, dict[str, str]]] = defaultdict(dict)
    checks: dict[int, dict[int, dict[str, str]]] = defaultdict(dict)
    fields = ("user", "post", "item__is_check", "values", "created_at")
    for user_id, post_id, is_check, values, at in given.order_by("pk").values_list(*fields):
        (checks if is_check else real)[user_id][post_id] = values
        times[user_id].append(at)
    members = User.objects.filter(Q(pk__in=list(times)) | Q(pk__in=batch.people.all()))
    users = list(members.select_related("set_aside").order_by("username"))
    checked = batch.items.filter(is_check=True).values("post")
    truths = GoldLabel.objects.filter(gold_set=batch.check_set, post__in=checked)
    gold = {
        (post, task): value for post, task, value in truths.values_list("post", "task", "value")
    }

    people = []
    for user in users:
        gaps = [gap.total_seconds() for gap in np.diff(np.array(times[user.pk], object))]
        working = [gap for gap in gaps if gap < _PAUSE]
        found = {task: _against_gold(task, checks[user.pk], gold) for task in tasks}
        matrices = {task: matrix for task, matrix in found.items() if np.any(matrix)}
        people.append(
            Person(user, len(real[user.pk]), median(working) if working else None, matrices)
        )
    paces = [person.seconds for person in people if person.seconds is not None]
    left = done.answers_left * median(paces) if paces else None
    return Quality(people, [_agreement(task, users, real) for task in tasks], left)


def _against_gold(
    task: Task, said: dict[int, dict[str, str]], gold: dict[tuple[int, str], str]
) -> list[list[int]]:
    classes = task.spec.classes
    both = [(gold.get((post, task.key)), values.get(task.key)) for post, values in said.items()]
    pairs = [
        (classes.index(truth), classes.index(value)) for truth, value in both if truth and value
    ]
    matrix: list[list[int]] = confusion(task.spec, *np.array(pairs, int).reshape(-1, 2).T).tolist()
    return matrix


def _agreement(
    task: Task, users: list[User], said: dict[int, dict[int, dict[str, str]]]
) -> Agreement:
    index = {value: i for i, value in enumerate(task.spec.classes)}
    posts = sorted({post for own in said.values() for post in own})
    columns = {
        user: np.array(
            [index.get(said[user.pk].get(p, {}).get(task.key, ""), UNKNOWN) for p in posts], int
        )
        for user in users
    }
    counted = [own for user, own in columns.items() if not hasattr(user, "set_aside")]
    table = np.array(counted, int).reshape(len(counted), len(posts)).T
    pairs = [(a, b, *agreement.kappa(columns[a], columns[b])) for a, b in combinations(users, 2)]
    overlapping = int(((table != UNKNOWN).sum(axis=1) > 1).sum())
    return Agreement(task, agreement.alpha(table), overlapping, [pair for pair in pairs if pair[3]])
