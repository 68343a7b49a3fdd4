"""The one place where annotations become labels."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from classifiers.data import NO, YES
from moderation.common import bulk
from moderation.labels.models import UNSURE, Annotation, Basis, Dispute, Label, Task
from moderation.posts.models import Picked

_FAIR = (Picked.IMPORTED, Picked.RANDOM)
_STRONGEST_FIRST = Basis.values


class Answer(NamedTuple):
    task: str
    value: str
    basis: str
    user: int | None
    picked: str


class Resolved(NamedTuple):
    value: str
    basis: str
    representative: bool


def resolve(answers: Iterable[Answer], tasks: Sequence[Task]) -> dict[str, Resolved]:
    """A post's labels, from its unretracted answers, oldest first."""
    by_task = defaultdict(list)
    for answer in answers:
        by_task[answer.task].append(answer)
    labels = {key: label for key, given in by_task.items() if (label := _resolve_task(given))}
    for task in tasks:
        label = labels.get(task.key)
        if label and label.value == YES and task.implies_id:
            implied = labels.get(task.implies_id)
            if implied is None or implied.value != YES:
                fair = label.representative or bool(implied and implied.representative)
                labels[task.implies_id] = Resolved(YES, label.basis, fair)
        parent = labels.get(task.parent_id or "")
        if label and parent and parent.value == NO:
            del labels[task.key]
    return labels


def _resolve_task(answers: list[Answer]) -> Resolved | None:
    latest: dict[tuple[int | None, bool], Answer] = {}
    for answer in answers:
        # A ruling outlives its author's later everyday answers.
        person = (answer.user, answer.basis == Basis.ADJUDICATOR)
        latest.pop(person, None)
        latest[person] = answer
    for basis in _STRONGEST_FIRST:
        values = [a.value for a in latest.values() if a.basis == basis and a.value != UNSURE]
        if not values:
            continue
        value = values[-1]
        if basis == Basis.ANNOTATOR:
            (value, votes), *others = Counter(values).most_common(2)
            if others and others[0][1] == votes:
                return None
        return Resolved(value, basis, any(answer.picked in _FAIR for answer in answers))
    return None


def is_disputed(
    answers: Sequence[Answer], labels: dict[str, Resolved], tasks: Sequence[Task]
) -> bool:
    """Whether annotators differ on a task, or none is sure of it, and no adjudicator has spoken."""
    ruled = {answer.task for answer in answers if answer.basis == Basis.ADJUDICATOR}
    latest = {(a.task, a.user): a.value for a in answers if a.basis == Basis.ANNOTATOR}
    for task in tasks if latest else ():
        values = {value for (key, _user), value in latest.items() if key == task.key}
        parent = labels.get(task.parent_id or "")
        applies = not task.parent_id or (parent and parent.value == YES)
        if values and applies and task.key not in ruled and len(values - {UNSURE}) != 1:
            return True
    return False


def refresh(post_ids: Collection[int]) -> None:
    """Derive these posts' labels again. Call it in the transaction that annotated them."""
    standing = Annotation.objects.counted().filter(post__in=bulk.among(post_ids))
    answers = defaultdict(list)
    for post_id, *fields in standing.order_by("pk").values_list("post", *Answer._fields):
        answers[post_id].append(Answer._make(fields))
    tasks = list(Task.objects.all())
    Label.objects.filter(post__in=bulk.among(post_ids)).delete()
    Dispute.objects.filter(post__in=bulk.among(post_ids)).delete()
    resolved = {post_id: resolve(given, tasks) for post_id, given in answers.items()}
    rows = [
        {"post_id": post_id, "task_id": key, **label._asdict()}
        for post_id, own in resolved.items()
        for key, label in own.items()
    ]
    bulk.insert(Label, rows)
    disputed = (pk for pk, own in resolved.items() if is_disputed(answers[pk], own, tasks))
    bulk.insert(Dispute, [{"post_id": post_id} for post_id in disputed])
