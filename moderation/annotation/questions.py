"""The labelling form: its questions with their keys, and the answers that come back."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import QueryDict

from classifiers.data import NO, YES
from moderation.labels.models import UNSURE, Task
from moderation.posts.models import Post

_CLASS_KEYS = "QWERTYUIOPADFHJKLZVN"


def questions(tasks: Sequence[Task], values: Mapping[str, str]) -> list[dict[str, Any]]:
    digits, letters = iter("123456789"), iter(_CLASS_KEYS)
    found = []
    for task in tasks:
        options = [
            {
                "value": value,
                "name": task.class_name(value),
                "checked": values.get(task.key) == value,
                "key": "" if task.is_binary or value == UNSURE else next(letters, ""),
            }
            for value in (*((YES, NO) if task.is_binary else task.spec.classes), UNSURE)
        ]
        found.append(
            {"task": task, "key": next(digits, "") if task.is_binary else "", "options": options}
        )
    return found


def answered(data: QueryDict, tasks: Sequence[Task]) -> dict[str, str]:
    given = {task.key: data.get(f"task-{task.key}") for task in tasks}
    return {key: value for key, value in given.items() if isinstance(value, str)}


def suggested(post: Post, tasks: Sequence[Task]) -> dict[str, str]:
    """The model's answers, made consistent with one another."""
    prediction = getattr(post, "prediction", None)
    if prediction is None or prediction.cannot_judge:
        return {}
    values = {key: YES if flag else NO for key, flag in prediction.flags.items()}
    values |= {key: max(own, key=own.get) for key, own in prediction.classes.items()}
    return values | {t.implies_id: YES for t in tasks if t.implies_id and values.get(t.key) == YES}
