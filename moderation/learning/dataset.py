"""Chooses what a model learns from, and which of those labels tune it."""

from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal, TypedDict

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from classifiers import data
from classifiers.data import UNKNOWN, Dataset, Ints, Mask
from classifiers.training import MIN_PER_CLASS, can_learn, class_counts
from moderation.common.errors import Refused
from moderation.labels.models import GoldLabel, Label, Task
from moderation.posts.models import Post, Source, Split

# The sample drops out once some task has this many real training posts, and of its rarer class.
REAL_POSTS, REAL_PER_CLASS = 300, 30
# A threshold from only a few posts is noisy, so below this every source helps to set it.
TUNING_PER_CLASS = 25

TunedOn = Literal["target", "all", "reviewed"]


class TaskSummary(TypedDict):
    counts: dict[str, int]  # distinct texts, by class
    tuned_on: TunedOn


class Summary(TypedDict):
    posts: int
    sample_posts: int
    left_out: int  # they repeat a held-out post
    sources: dict[str, int]
    tasks: dict[str, TaskSummary]


@dataclass(frozen=True)
class TrainingData:
    dataset: Dataset
    tune_on: dict[data.Task, Mask]
    summary: Summary
    fingerprint: str


def _labels() -> QuerySet[Label]:
    usable = [Source.Use.OWN, Source.Use.AUXILIARY]
    return Label.objects.filter(post__split=Split.TRAIN, post__source__use__in=usable)


def _repeats_held_out() -> Q:
    same = OuterRef("post__fingerprint")
    return Q(Exists(Post.objects.filter(fingerprint=same).exclude(split=Split.TRAIN))) | Q(
        Exists(GoldLabel.objects.filter(post__fingerprint=same))
    )


def gather(*, target: Source | None = None) -> TrainingData:
    """Raises `Refused` if no task can be learned."""
    tasks = list(Task.objects.all())
    labels = _labels().exclude(_repeats_held_out())
    real = labels.exclude(post__source__kind=Source.Kind.SAMPLE)
    gathered = _read(real, tasks, target)
    counts = [list(task["counts"].values()) for task in gathered.summary["tasks"].values()]
    if not any(sum(n) >= REAL_POSTS and can_learn(n, REAL_PER_CLASS) for n in counts):
        gathered = _read(labels, tasks, target)
    _refuse_unless_learnable(gathered.summary, tasks)
    repeats = _labels().filter(_repeats_held_out())
    gathered.summary["left_out"] = repeats.values("post").distinct().count()
    return gathered


def _read(labels: QuerySet[Label], tasks: list[Task], target: Source | None) -> TrainingData:
    # One query, so that the labels are those of one moment.
    fields = ("post__text", "post__fingerprint", "post__source", "task", "value", "representative")
    posts: dict[int, tuple[str, int, int]] = {}
    given: dict[str, list[tuple[int, str, bool]]] = {task.key: [] for task in tasks}
    for row in labels.order_by("post").values_list("post", *fields).iterator():
        post_id, text, fingerprint, source_id, key, value, fair = row
        posts.setdefault(post_id, (text, fingerprint, source_id))
        given[key].append((len(posts) - 1, value, fair))
    texts = [text for text, _print, _source in posts.values()]
    groups, source_ids = (np.array([post[i] for post in posts.values()], np.int64) for i in (1, 2))

    sources = Source.objects.in_bulk()
    samples = [pk for pk, source in sources.items() if source.kind == Source.Kind.SAMPLE]
    own = [pk for pk, s in sources.items() if s.use == Source.Use.OWN and pk not in samples]
    in_target = np.isin(source_ids, [target.pk] if target else own)

    columns, tune_on, summaries = {}, {}, {}
    digest = sha256(groups.tobytes())
    for task in tasks:
        spec = task.spec
        column, fair = np.full(len(texts), UNKNOWN, np.int16), np.zeros(len(texts), bool)
        for index, value, is_fair in given[task.key]:
            column[index], fair[index] = spec.classes.index(value), is_fair
        columns[spec] = column
        tuned_on, tune_on[spec] = _tuning_rows(spec, column, groups, fair, in_target)
        counts = dict(zip(spec.classes, class_counts(spec, column, groups), strict=True))
        summaries[task.key] = TaskSummary(counts=counts, tuned_on=tuned_on)
        digest.update(task.key.encode() + column.tobytes() + tune_on[spec].tobytes())
    summary = Summary(
        posts=len(texts),
        sample_posts=int(np.isin(source_ids, samples).sum()),
        left_out=0,
        sources={sources[pk].name: n for pk, n in Counter(source_ids.tolist()).items()},
        tasks=summaries,
    )
    return TrainingData(Dataset(texts, columns), tune_on, summary, digest.hexdigest())


def _tuning_rows(
    task: data.Task, labels: Ints, groups: Ints, fair: Mask, in_target: Mask
) -> tuple[TunedOn, Mask]:
    """Reviewed posts are mostly flagged ones, so they tune only when nothing else can."""
    rows = fair & in_target
    if can_learn(class_counts(task, labels[rows], groups[rows]), TUNING_PER_CLASS):
        return "target", rows
    if can_learn(class_counts(task, labels[fair], groups[fair])):
        return "all", fair
    return "reviewed", np.ones(len(labels), bool)


def _refuse_unless_learnable(summary: Summary, tasks: list[Task]) -> None:
    if not summary["posts"]:
        raise Refused(
            _(
                "There are no labelled posts to train on. Import some, add a public corpus, or "
                "label posts. Development and test posts, and their duplicates, never train."
            )
        )
    counts = {task: summary["tasks"][task.key]["counts"] for task in tasks}
    if not any(can_learn(list(found.values())) for found in counts.values()):
        lines = [
            f"{task}: " + " · ".join(f"{task.class_name(value)} {n}" for value, n in found.items())
            for task, found in counts.items()
            if any(found.values())
        ]
        message = _(
            "Training needs at least %(least)s different posts in each of two classes of a task, "
            "such as offensive and not offensive. The training posts have:"
        )
        raise Refused("\n".join([message % {"least": MIN_PER_CLASS}, *lines]))
