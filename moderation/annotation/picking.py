"""The job that picks a batch's posts."""

import random
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.data import Progress
from classifiers.errors import NotEnoughLabels
from moderation.annotation import batches
from moderation.annotation.models import Answer, Batch, Item
from moderation.common.errors import Refused
from moderation.jobs.runner import Result, Run
from moderation.labels.models import GoldLabel, Label, Task
from moderation.learning import dataset, thresholds
from moderation.learning.versions import require_live_version
from moderation.posts.models import Post, Source, Split
from moderation.review.filters import PostFilter

CHECK_EVERY = 10  # posts, on average
NEWEST = 200_000  # the most posts that informative ones are sought among
_FOR_EVERYONE = 1000  # more than a batch has people
_SCORED = ("scores", "classes", "votes", "cannot_judge")


def run_picking(run: Run) -> Result:
    batch = Batch.objects.filter(pk=run.job.params["batch"], state=Batch.State.PICKING).first()
    if batch is None:
        return {}  # it was picked, or given up, already

    def progress(share: float) -> None:
        run.report(gettext_noop("Picking posts"), share)

    progress(0)
    tasks = list(batch.tasks.all())
    busy = Item.objects.filter(post=OuterRef("pk"), needed__gt=0, batch__state=Batch.State.OPEN)
    gold = GoldLabel.objects.filter(post=OuterRef("pk"))
    posts = PostFilter(batch.filter).posts().filter(~Exists(busy), ~Exists(gold))
    if "source" not in batch.filter:
        posts = posts.filter(source__use=Source.Use.OWN)
    picked = _PICKERS[batch.picking](posts, tasks, batch.size, progress)
    if not picked:
        raise Refused(_("No post fits this batch. Widen its filter, or pick in another way."))
    checks = (
        list(batches.checks_in(batch.check_set, [t.key for t in tasks])) if batch.check_set else []
    )
    checks = random.sample(checks, min(len(checks), max(len(picked) // CHECK_EVERY, 1)))
    order = [(place + 0.5, pk, False) for place, pk in enumerate(picked)]
    order += [(random.uniform(0, len(picked) - 0.5), pk, True) for pk in checks]
    with transaction.atomic():
        if Batch.objects.filter(pk=batch.pk).update(state=Batch.State.OPEN):
            Item.objects.bulk_create(
                Item(
                    batch=batch,
                    post_id=pk,
                    position=position,
                    is_check=is_check,
                    needed=_FOR_EVERYONE if is_check else batch.overlap,
                )
                for position, (_place, pk, is_check) in enumerate(sorted(order))
            )
    return {"batch": batch.pk, "picked": len(picked)}


def _at_random(
    posts: QuerySet[Post], tasks: list[Task], size: int, progress: Progress
) -> list[int]:
    """Of duplicates, one."""
    distinct = list(dict(posts.values_list("fingerprint", "pk").iterator()).values())
    return random.sample(distinct, min(size, len(distinct)))


def _informative(
    posts: QuerySet[Post], tasks: list[Task], size: int, progress: Progress
) -> list[int]:
    """Only posts whose labels would train, and that lack one of these."""
    from classifiers import picking  # only this job needs scikit-learn

    at = require_live_version().thresholds | thresholds.operating()
    keys = [task.key for task in tasks if not task.parent_id]
    lacking = Q()
    for key in keys:
        lacking |= ~Q(Exists(Label.objects.filter(post=OuterRef("pk"), task=key)))
    posts = posts.filter(lacking, split=Split.TRAIN, prediction__isnull=False).order_by("-pk")
    rows = posts.values_list("pk", *(f"prediction__{name}" for name in _SCORED))[:NEWEST].iterator()
    post_ids, parts = [], [np.zeros((0, len(keys)))]
    while some := list(islice(rows, 5000)):
        post_ids += [row[0] for row in some]
        records: list[Any] = [dict(zip(_SCORED, row[1:], strict=True)) for row in some]
        parts.append(np.column_stack([picking.doubt(records, at, key) for key in keys]))
    doubts = np.vstack(parts)
    doubts = doubts[:, doubts.any(axis=0)] if doubts.any() else doubts  # untrained tasks sit out
    pool = picking.shortlist(doubts, size)
    progress(0.5)
    found = Post.objects.only("text").in_bulk([post_ids[row] for row in pool])
    pool = [row for row in pool if post_ids[row] in found]
    texts = [found[post_ids[row]].text for row in pool]
    return [post_ids[pool[row]] for row in picking.varied(texts, doubts[pool], size)]


def _suspects(posts: QuerySet[Post], tasks: list[Task], size: int, progress: Progress) -> list[int]:
    """Held-out labels are left alone: mending only those that a model disputes would flatter it."""
    from classifiers import picking

    posts = posts.filter(split=Split.TRAIN)
    labels = Label.objects.filter(post__split=Split.TRAIN, task__in=tasks)
    read = dataset.read(labels.filter(post__source__in=posts.values("source")), tasks)
    try:
        suspicion = picking.suspicion(read.dataset, progress=progress)
    except NotEnoughLabels as error:
        raise Refused(_("These sources have too few labels to find the wrong ones.")) from error
    looked_at = Answer.objects.filter(
        post=OuterRef("pk"), item__batch__picking=Batch.Picking.SUSPECT
    )
    allowed = set(posts.filter(~Exists(looked_at)).values_list("pk", flat=True))
    worst = (row for row in np.argsort(-suspicion, kind="stable") if suspicion[row] > 0.5)
    return [pk for row in worst if (pk := read.post_ids[row]) in allowed][:size]


_PICKERS: dict[str, Callable[[QuerySet[Post], list[Task], int, Progress], list[int]]] = {
    Batch.Picking.RANDOM: _at_random,
    Batch.Picking.INFORMATIVE: _informative,
    Batch.Picking.SUSPECT: _suspects,
}
