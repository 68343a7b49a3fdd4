from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.jobs.models import Job
from moderation.labels.models import GoldSet, Task
from moderation.posts.models import Picked, Post


class Batch(models.Model):
    """Posts that chosen people label for chosen tasks."""

    class Picking(models.TextChoices):
        INFORMATIVE = "informative", _("Most informative")
        SUSPECT = "suspect", _("Probably mislabelled")
        RANDOM = "random", _("Random")

    class State(models.TextChoices):
        PICKING = "picking", _("Picking posts")
        OPEN = "open", _("Open")
        CLOSED = "closed", _("Closed")

    name = models.CharField(max_length=100, unique=True)
    state = models.CharField(max_length=10, choices=State, default=State.PICKING)
    tasks = models.ManyToManyField(Task, related_name="+")
    people = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="batches")
    overlap = models.PositiveSmallIntegerField()  # how many people label each post
    guidelines = models.TextField(blank=True)
    filter = models.JSONField(default=dict)  # the post browser's, as typed
    picking = models.CharField(max_length=12, choices=Picking)
    size = models.PositiveIntegerField()  # as asked for
    blind = models.BooleanField()
    check_set = models.ForeignKey(GoldSet, models.SET_NULL, null=True, related_name="+")
    gold_set = models.OneToOneField(GoldSet, models.SET_NULL, null=True)  # the one that it became
    job = models.ForeignKey(Job, models.PROTECT, null=True)  # that picks its posts
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def picked(self) -> Picked:
        """A random draw is a fair sample only if the filter did not look at the posts."""
        if self.picking != self.Picking.RANDOM:
            return Picked.INFORMATIVE
        return Picked.RANDOM if self.filter.keys() <= {"source", "split"} else Picked.BROWSED

    @property
    def purpose(self) -> str:
        return f"batch:{self.pk}"


class Item(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="batch_items")
    position = models.PositiveIntegerField()
    is_check = models.BooleanField(default=False)  # a gold post; its answers never become labels
    needed = models.PositiveSmallIntegerField()  # answers still wanted; a check's never falls

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "post"], name="once_in_a_batch")]
        indexes = [
            models.Index(fields=["batch", "position"], condition=models.Q(needed__gt=0), name="due")
        ]

    def __str__(self) -> str:
        return f"post {self.post_id} in batch {self.batch_id}"


class Answer(models.Model):
    """One saving of the labelling form. A revision is another row.

    In a batch it becomes annotations only once the post has all its answers, so that until then
    no page, export or API can show it to a colleague.
    """

    post = models.ForeignKey(Post, models.CASCADE, related_name="answers")
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="answers")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="answers")
    values = models.JSONField()  # by task
    note = models.TextField(blank=True)
    is_unsure = models.BooleanField(default=False)  # of any task
    picked = models.CharField(max_length=12, choices=Picked)
    blind = models.BooleanField()
    is_latest = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"answer to post {self.post_id}"
