"""Giving and revising answers, and releasing them as annotations."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from classifiers.data import YES
from moderation.accounts.models import User
from moderation.annotation.models import Answer, Batch, Item
from moderation.common.errors import Refused
from moderation.labels import services as labels
from moderation.labels.models import UNSURE, Basis, Task
from moderation.posts import leases

MAX_NOTE = 2000

Values = Mapping[str, str]  # task: class


def require_all(values: Values, tasks: Sequence[Task]) -> None:
    """An answer to each of these tasks that applies, and to nothing else."""
    labels.check(values)
    if set(values) != {t.key for t in tasks if not t.parent_id or values.get(t.parent_id) == YES}:
        raise Refused(_("Answer every question, with “Unsure” if need be."))


@transaction.atomic
def give(
    *, post_id: int, user: User, values: Values, note: str = "", picked: str, blind: bool
) -> None:
    """Outside a batch. It counts at once."""
    labels.check(values)
    leases.lock(post_id)
    answer = Answer(post_id=post_id, user=user, values=values, picked=picked, blind=blind)
    if _store(answer, note):
        release([answer])


@transaction.atomic
def give_in_batch(*, item_id: int, user: User, values: Values, note: str = "") -> None:
    """A first answer takes one of the post's places. A later one revises it."""
    leases.lock(*Item.objects.filter(pk=item_id).values_list("post", flat=True))
    item = Item.objects.select_related("batch").filter(pk=item_id).first()
    is_first = not Answer.objects.filter(item=item_id, user=user).exists()
    if item is None or (is_first and not is_open_to(item.batch, user)):
        raise Refused(_("This batch is no longer open to you, so your answer was not saved."))
    if is_first and not item.needed:
        raise Refused(_("Colleagues finished this post meanwhile, so your answer was not saved."))
    batch = item.batch
    require_all(values, list(batch.tasks.all()))
    answer = Answer(post_id=item.post_id, item=item, user=user, values=values)
    answer.picked, answer.blind = batch.picked, batch.blind
    if not _store(answer, note) or item.is_check:
        return
    if is_first:
        Item.objects.filter(pk=item.pk).update(needed=F("needed") - 1)
        # The answer has taken the place that the lease kept.
        leases.standing(batch.purpose).filter(user=user, subject=item.post_id).delete()
        if item.needed == 1:
            release(item.answers.filter(is_latest=True).order_by("pk"))
    elif not item.needed:
        release([answer])


def is_open_to(batch: Batch, user: User) -> bool:
    return batch.state == Batch.State.OPEN and batch.people.filter(pk=user.pk).exists()


def revise(*, answer: Answer, values: Values, note: str) -> None:
    if answer.item_id:
        give_in_batch(item_id=answer.item_id, user=answer.user, values=values, note=note)
    else:
        how = {"picked": answer.picked, "blind": answer.blind}
        give(post_id=answer.post_id, user=answer.user, values=values, note=note, **how)  # type: ignore[arg-type]


def _store(answer: Answer, note: str) -> bool:
    """False if it repeats the person's latest, as a form that was sent twice does."""
    answer.note = note.replace("\0", "").strip()[:MAX_NOTE]
    answer.is_unsure = UNSURE in answer.values.values()
    own = Answer.objects.filter(post=answer.post_id, user=answer.user, is_latest=True)
    latest = own.order_by("pk").last()
    said = (answer.item_id, answer.values, answer.note)
    if latest and (latest.item_id, latest.values, latest.note) == said:
        return False
    own.filter(item=answer.item).update(is_latest=False)
    answer.save()
    return True


def release(answers: Iterable[Answer]) -> None:
    for answer in answers:
        labels.annotate(
            post=answer.post,
            user=answer.user,
            basis=Basis.ANNOTATOR,
            answers=answer.values,
            picked=answer.picked,
            blind=answer.blind,
        )
