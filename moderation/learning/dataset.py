"""Chooses what a model learns from, and which of those labels tune it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal, NotRequired, TypedDict

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from classifiers import data
from classifiers.data import OWN, UNKNOWN, Dataset, Ints, Mask
from classifiers.splits import AMPLE_PER_CLASS, MIN_PER_CLASS, can_learn, class_counts
from moderation.common.errors import Refused
from moderation.labels.models import GoldLabel, Label, Task
from moderation.posts.models import Post, Source, Split

# The sample drops out once some task has this many real training posts, and of its rarer class.
REAL_POSTS, REAL_PER_CLASS = 300, 30

TunedOn = Literal["target", "all", "reviewed"]
# The posts needed in two classes. A threshold from only a few is noisy, so then every source helps.
_TO_TUNE: dict[TunedOn, int] = {"target": AMPLE_PER_CLASS, "all": MIN_PER_CLASS}


class TaskSummary(TypedDict):
    counts: dict[str, int]  # distinct texts, by class
    tuned_on: TunedOn


class Summary(TypedDict):
    posts: int
    sample_posts: int
    left_out: int  # they repeat a held-out post
    moved_to_dev: NotRequired[int]  # of `posts`, those that tuned the model and did not train it
    sources: dict[str, int]
    tasks: dict[str, TaskSummary]


@dataclass(frozen=True)
class TrainingData:
    dataset: Dataset
    tune_on: dict[data.Task, Mask]
    dev: Dataset  # only labels of the kind that tunes each task
    unlabelled: Iterable[str]  # every text that word vectors may learn from; read on demand
    held_out: Iterable[int]  # the fingerprints of every dev, test and gold post; likewise
    summary: Summary
    fingerprint: str


@dataclass(frozen=True)
class Read:
    dataset: Dataset
    post_ids: list[int]
    groups: Ints
    source_ids: Ints
    fair: dict[data.Task, Mask]

    def counts(self, task: data.Task, rows: Mask | slice = slice(None)) -> list[int]:
        return class_counts(task, self.dataset.labels[task][rows], self.groups[rows])

    def tuning(self, task: data.Task, target_ids: list[int]) -> dict[TunedOn, Mask]:
        """Reviewed posts are mostly flagged ones, so they tune only when nothing else can."""
        return {
            "target": self.fair[task] & np.isin(self.source_ids, target_ids),
            "all": self.fair[task],
            "reviewed": np.ones(len(self.groups), bool),
        }


def _repeats(splits: list[Split], fingerprint: str = "post__fingerprint") -> Q:
    """Whether a post's text is that of a gold post, or of a post in one of these splits."""
    same = OuterRef(fingerprint)
    return Q(Exists(Post.objects.filter(fingerprint=same, split__in=splits))) | Q(
        Exists(GoldLabel.objects.filter(post__fingerprint=same))
    )


def gather(*, target: Source | None = None) -> TrainingData:
    """Raises `Refused` if no task can be learned."""
    tasks = list(Task.objects.all())
    usable = list(Source.objects.filter(use__in=[Source.Use.OWN, Source.Use.AUXILIARY]))
    real = [source for source in usable if source.kind != Source.Kind.SAMPLE]
    held_out = [Split.DEV, Split.TEST]

    def labels(split: Split, sources: list[Source]) -> QuerySet[Label]:
        return Label.objects.filter(post__split=split, post__source__in=sources)

    for sources in (real, usable):
        train = read(labels(Split.TRAIN, sources).exclude(_repeats(held_out)), tasks)
        counts = [train.counts(task.spec) for task in tasks]
        if any(sum(n) >= REAL_POSTS and can_learn(n, REAL_PER_CLASS) for n in counts):
            break
    dev = read(labels(Split.DEV, sources).exclude(_repeats([Split.TEST])), tasks)
    target_ids = [target.pk] if target else [s.pk for s in real if s.use == Source.Use.OWN]

    tune_on, dev_labels, summaries = {}, {}, {}
    origins = np.where(np.isin(train.source_ids, target_ids), OWN, train.source_ids)
    if len(np.unique(origins)) == 1:
        origins[:] = OWN
    digest = sha256(train.groups.tobytes() + origins.tobytes() + dev.groups.tobytes())
    for task, column in train.dataset.labels.items():
        rows = train.tuning(task, target_ids)
        enough = (
            kind for kind, n in _TO_TUNE.items() if can_learn(train.counts(task, rows[kind]), n)
        )
        tuned_on: TunedOn = next(enough, "reviewed")
        tune_on[task] = rows[tuned_on]
        in_dev = dev.tuning(task, target_ids)[tuned_on]
        dev_labels[task] = np.where(in_dev, dev.dataset.labels[task], UNKNOWN)
        by_class = dict(zip(task.classes, train.counts(task), strict=True))
        summaries[task.key] = TaskSummary(counts=by_class, tuned_on=tuned_on)
        digest.update(task.key.encode() + column.tobytes() + tune_on[task].tobytes())
        digest.update(dev_labels[task].tobytes())

    names = {source.pk: source.name for source in usable}
    left_out = labels(Split.TRAIN, usable).filter(_repeats(held_out))
    summary = Summary(
        posts=len(train.groups),
        sample_posts=int(np.isin(train.source_ids, [s.pk for s in real], invert=True).sum()),
        left_out=left_out.values("post").distinct().count(),
        sources={names[pk]: n for pk, n in Counter(train.source_ids.tolist()).items()},
        tasks=summaries,
    )
    _refuse_unless_learnable(summary, tasks)
    posts = Post.objects.filter(split=Split.TRAIN, source__in=sources)
    texts = posts.exclude(_repeats(held_out, "fingerprint")).values_list("text", flat=True)
    tuning = np.any([own != UNKNOWN for own in dev_labels.values()], axis=0)
    for_dev = Dataset(dev.dataset.texts, dev_labels).subset(tuning)
    guarded = Post.objects.filter(
        Q(split__in=held_out) | Q(pk__in=GoldLabel.objects.values("post"))
    )
    prints = guarded.values_list("fingerprint", flat=True)
    dataset = replace(train.dataset, origins=origins)
    return TrainingData(dataset, tune_on, for_dev, texts, prints, summary, digest.hexdigest())


def read(labels: QuerySet[Label], tasks: list[Task]) -> Read:
    # One query, so that the labels are those of one moment.
    fields = ("post__text", "post__fingerprint", "post__source", "task", "value", "representative")
    posts: dict[int, tuple[str, int, int]] = {}
    given: dict[str, list[tuple[int, str, bool]]] = {task.key: [] for task in tasks}
    for row in labels.order_by("post").values_list("post", *fields).iterator():
        post_id, text, fingerprint, source_id, key, value, is_fair = row
        posts.setdefault(post_id, (text, fingerprint, source_id))
        given[key].append((len(posts) - 1, value, is_fair))
    texts = [text for text, _print, _source in posts.values()]
    groups, source_ids = (np.array([post[i] for post in posts.values()], np.int64) for i in (1, 2))

    columns, fair = {}, {}
    for spec in (task.spec for task in tasks):
        columns[spec] = column = np.full(len(texts), UNKNOWN, np.int16)
        fair[spec] = marks = np.zeros(len(texts), bool)
        for index, value, is_fair in given[spec.key]:
            column[index], marks[index] = spec.classes.index(value), is_fair
    return Read(Dataset(texts, columns), list(posts), groups, source_ids, fair)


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
