"""Which post an annotator sees next."""

import secrets
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from classifiers.data import NO, YES
from moderation.accounts.models import User
from moderation.labels.models import Annotation, Basis, GoldLabel, Label, Task
from moderation.posts import leases
from moderation.posts.models import Lease, Picked, Post, Source

PURPOSE = Lease.Purpose.LABEL
_COUNT_LIMIT = 100


def _open_posts() -> QuerySet[Post]:
    """The team's own posts that no annotator has answered."""
    answered = Annotation.objects.filter(post=OuterRef("pk"), basis=Basis.ANNOTATOR)
    return Post.objects.filter(~Exists(answered), is_current=True, source__use=Source.Use.OWN)


def disputed() -> QuerySet[Post]:
    """Posts whose label the model contradicts. Gold posts are left alone."""
    contradicted = Q(pk__in=[])
    for task in Task.objects.all():
        for value, flag in ((YES, False), (NO, True)) if task.is_binary else ():
            contradicted |= Q(
                task=task, value=value, **{f"post__prediction__flags__{task.key}": flag}
            )
    is_disputed = Exists(Label.objects.filter(contradicted, post=OuterRef("pk")))
    is_gold = Exists(GoldLabel.objects.filter(post=OuterRef("pk")))
    labelled = Label.objects.values("post")  # far fewer than the posts, so the search starts here
    return _open_posts().filter(is_disputed, ~is_gold, pk__in=labelled)


def unlabelled() -> QuerySet[Post]:
    """Posts that only moderators have labelled stay in, or the sample would lack flagged ones."""
    fair = Label.objects.filter(post=OuterRef("pk"), representative=True)
    return _open_posts().filter(~Exists(fair))


def candidates(picked: str) -> QuerySet[Post]:
    return unlabelled() if picked == Picked.RANDOM else disputed()


def next_post(*, user: User, picked: str, skipped: Collection[int]) -> Post | None:
    posts = candidates(picked).exclude(pk__in=skipped)
    if picked != Picked.RANDOM:
        return leases.take_first(posts=posts.order_by("-pk"), user=user, purpose=PURPOSE)
    # Fingerprints are hashes, so their index is a shuffled list: enter it at a random place.
    held = leases.standing(PURPOSE).filter(user=user).values("post")
    start = secrets.randbits(64) - 2**63
    for part in (Q(pk__in=held), Q(fingerprint__gte=start), Q(fingerprint__lt=start)):
        shuffled = posts.filter(part).order_by("fingerprint")
        if post := leases.take_first(posts=shuffled, user=user, purpose=PURPOSE):
            return post
    return None


def summary(user: User) -> dict[str, int]:
    """Counts stop at `limit`, so that the page stays quick."""
    labelled = Annotation.objects.filter(user=user, basis=Basis.ANNOTATOR)
    return {
        "disputed": disputed()[:_COUNT_LIMIT].count(),
        "unlabelled": unlabelled()[:_COUNT_LIMIT].count(),
        "limit": _COUNT_LIMIT,
        "mine": labelled.values("post").distinct().count(),
    }
