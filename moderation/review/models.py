from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.common.retraction import RetractableQuerySet
from moderation.labels.models import Annotation
from moderation.learning.models import ModelVersion
from moderation.posts.models import Picked, Post


class QueueItem(models.Model):
    """Where a post stands with the moderators."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        ESCALATED = "escalated", _("Escalated")
        KEPT = "kept", _("Kept")
        REMOVED = "removed", _("Removed")

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="queue_item")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    priority = models.FloatField(default=0)
    picked = models.CharField(max_length=12, choices=Picked, default=Picked.FLAGGED)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "-priority", "post"])]

    def __str__(self) -> str:
        return f"post {self.post_id}: {self.state}"


class Decision(models.Model):
    """What to do with a post, as opposed to what it is. Append-only: an undo is another row."""

    class Action(models.TextChoices):
        KEEP = "keep", _("Kept")
        REMOVE = "remove", _("Removed")
        ESCALATE = "escalate", _("Escalated")

    class Reason(models.TextChoices):
        OFFENSIVE = "offensive", _("as offensive")
        HATE = "hate", _("as hate speech")
        OTHER = "other", _("for another reason")
        MODEL_WRONG = "model_wrong", _("as not offensive")

    post = models.ForeignKey(Post, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=10, choices=Action)
    reason = models.CharField(max_length=50, choices=Reason, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    picked = models.CharField(max_length=12, choices=Picked)
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True)  # whose scores were shown
    scores = models.JSONField(default=dict)
    annotations = models.ManyToManyField(Annotation, related_name="+")  # the labels it implied
    retracts = models.OneToOneField("self", models.CASCADE, null=True, related_name="retraction")
    token = models.UUIDField(unique=True, null=True)  # of its form, so that a resend counts once
    created_at = models.DateTimeField(default=timezone.now)

    objects = RetractableQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.action} post {self.post_id}"
