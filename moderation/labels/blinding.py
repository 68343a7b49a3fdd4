"""Which posts a person must see no label of, since they have yet to give their own."""

from collections.abc import Collection

from django.db.models import QuerySet

from moderation.accounts.models import User
from moderation.posts.models import Post


def awaiting(user: User) -> QuerySet[Post]:
    """It follows the relations of `annotation`'s batches, so that the apps below those can ask."""
    return Post.objects.filter(
        batch_items__batch__people=user,
        batch_items__batch__state="open",
        batch_items__needed__gt=0,
    ).exclude(pk__in=user.answers.values("post"))


def among(post_ids: Collection[int], user: User) -> set[int]:
    if not user.is_annotator:
        return set()
    return set(awaiting(user).filter(pk__in=post_ids).values_list("pk", flat=True))
