"""The two endless streams, which need no batch."""

import secrets

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from classifiers.data import NO, YES
from moderation.accounts.models import User
from moderation.annotation.models import Answer, Item
from moderation.common.remembering import remembered
from moderation.labels.models import GoldLabel, Label, Task
from moderation.posts import leases
from moderation.posts.models import Picked, Post, Source

PURPOSE = "label"
# A stream's name in the address, and why its posts are picked.
STREAMS = {"disputed": Picked.INFORMATIVE, "random": Picked.RANDOM}
_COUNT_LIMIT = 100


def _open_posts() -> QuerySet[Post]:
    """The team's own posts that no annotator has answered, and that no batch waits for."""
    answered = Answer.objects.filter(post=OuterRef("pk"))
    batched = Item.objects.filter(post=OuterRef("pk"), needed__gt=0, is_check=False)
    posts = Post.objects.filter(is_current=True, source__use=Source.Use.OWN)
    return posts.filter(~Exists(answered), ~Exists(batched))


def disputed() -> QuerySet[Post]:
    """Posts whose label the model contradicts. Gold posts are left alone."""
    contradicted = Q(pk__in=[])
    for task in Task.objects.all():
        for value, flag in ((YES, False), (NO, True)) if task.is_binary else ():
            # `exact` is spelled out, since a task's key may be the name of another lookup.
            said = {f"post__prediction__flags__{task.key}__exact": flag}
            contradicted |= Q(task=task, value=value, **said)
    # Not `Exists`, for which PostgreSQL would find every dispute before it gave the first.
    dispute = Label.objects.filter(contradicted, post=OuterRef("pk")).values("pk")[:1]
    is_disputed = IsNull(Subquery(dispute), False)
    is_gold = Exists(GoldLabel.objects.filter(post=OuterRef("pk")))
    labelled = Label.objects.values("post")  # far fewer than the posts, so the search starts here
    return _open_posts().filter(is_disputed, ~is_gold, pk__in=labelled)


def unlabelled() -> QuerySet[Post]:
    """Posts that only moderators have labelled stay in, or the sample would lack flagged ones."""
    fair = Label.objects.filter(post=OuterRef("pk"), representative=True)
    return _open_posts().filter(~Exists(fair))


def line(name: str, user: User) -> leases.Line[Post]:
    if STREAMS[name] != Picked.RANDOM:
        return leases.Line(disputed().order_by("-pk"), user, f"{PURPOSE}:{name}")
    # Fingerprints are hashes, so their index is a shuffled list: enter it at a random place.
    start, shuffled = secrets.randbits(64) - 2**63, unlabelled().order_by("fingerprint")
    return leases.Line(shuffled, user, f"{PURPOSE}:{name}", prefer=Q(fingerprint__gte=start))


def _sizes() -> dict[str, int]:
    return {
        "disputed": disputed()[:_COUNT_LIMIT].count(),
        "unlabelled": unlabelled()[:_COUNT_LIMIT].count(),
    }


def summary(user: User) -> dict[str, int]:
    """Counts stop at `limit`, so that the page stays quick."""
    mine = user.answers.values("post").distinct().count()
    return {**remembered(_sizes), "limit": _COUNT_LIMIT, "mine": mine}
