from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moderation.accounts.models import ApiKey
from moderation.common.languages import in_current_language
from moderation.common.retraction import RetractableQuerySet
from moderation.labels.models import Annotation, Task
from moderation.learning.models import ModelVersion
from moderation.posts.models import Picked, Post

MODEL_WRONG = "model_wrong"  # the one reason of a decision that is no rule


class Rule(models.Model):
    """A ground for removal. Decisions name it by its key, so it is retired, never deleted."""

    key = models.SlugField(primary_key=True)
    names = models.JSONField()  # by language
    texts = models.JSONField(default=dict)  # by language; what it forbids
    task = models.ForeignKey(Task, models.PROTECT, null=True, related_name="+")  # a breach is a yes
    shortcut = models.CharField(max_length=1, blank=True)
    position = models.PositiveSmallIntegerField(default=0)
    is_retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["is_retired", "position", "key"]

    def __str__(self) -> str:
        return in_current_language(self.names)

    @property
    def text(self) -> str:
        return in_current_language(self.texts)


class Policy(models.Model):
    """Append-only: the newest row is in force."""

    terms = models.JSONField()  # a `policy.Terms`
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"policy {self.pk}"


class QueueItem(models.Model):
    """Where a post stands with the moderators. `decisions.settle` derives it from their rows."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        ESCALATED = "escalated", _("Escalated")
        KEPT = "kept", _("Kept")
        REMOVED = "removed", _("Removed")

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="queue_item")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # The last standing one that kept or removed the post.
    decision = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="+")
    priority = models.FloatField(default=0)  # see `queue.priority`
    picked = models.CharField(max_length=12, choices=Picked, default=Picked.FLAGGED)
    causes = models.JSONField(default=dict)  # a `policy.Causes`
    is_alert = models.BooleanField(default=False)
    is_held = models.BooleanField(default=False)  # for as long as it is undecided
    group = models.BigIntegerField(default=0)  # the id of the first of its near-duplicates
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["state", "-priority", "post"]),
            models.Index(fields=["group", "state", "-priority", "post"], name="queue_by_group"),
            models.Index(fields=["state", "post"], name="queue_by_post"),
            models.Index(fields=["state", "created_at"], name="queue_by_age"),
            models.Index(fields=["state"], condition=models.Q(is_alert=True), name="alerts"),
            models.Index(
                fields=["created_at"], condition=models.Q(picked="audit"), name="audit_sample"
            ),
        ]

    def __str__(self) -> str:
        return f"post {self.post_id}: {self.state}"


class Band(models.Model):
    """Finds the first post of a group from a near-duplicate. See `classifiers.text.likeness`."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    key = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"band of post {self.post_id}"


class Decision(models.Model):
    """What to do with a post, as opposed to what it is. Append-only: an undo is another row."""

    class Action(models.TextChoices):
        KEEP = "keep", _("Kept")
        REMOVE = "remove", _("Removed")
        ESCALATE = "escalate", _("Escalated")

    post = models.ForeignKey(Post, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=10, choices=Action)
    reason = models.CharField(max_length=50, blank=True)  # a rule's key, or MODEL_WRONG
    grounds = models.JSONField(default=dict)  # the rule's `names`, `texts` and `task` at the time
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)  # or automatic
    picked = models.CharField(max_length=12, choices=Picked)
    causes = models.JSONField(default=dict)  # those of its queue item
    waited = models.FloatField(null=True)  # seconds in the queue
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True)  # whose scores were shown
    scores = models.JSONField(default=dict)
    annotations = models.ManyToManyField(Annotation, related_name="+")  # the labels it implied
    # The first of the decisions that one action made. They are undone together.
    lead = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")
    retracts = models.OneToOneField("self", models.CASCADE, null=True, related_name="retraction")
    token = models.UUIDField(unique=True, null=True)  # of its form, so that a resend counts once
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = RetractableQuerySet.as_manager()

    def __str__(self) -> str:
        wrong = gettext("Harmless") if self.reason == MODEL_WRONG else ""
        why = in_current_language(self.grounds.get("names", {})) or wrong
        return " · ".join(filter(None, [self.get_action_display(), why]))


class Report(models.Model):
    """A reader's complaint about a post."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="reports")
    reporter = models.CharField(max_length=255, blank=True)  # the platform's id for them
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["post", "reporter"], condition=~models.Q(reporter=""), name="one_report"
            )
        ]

    def __str__(self) -> str:
        return f"report of post {self.post_id}"


class Note(models.Model):
    """For colleagues. It never leaves Ghirbal."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="notes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"note on post {self.post_id}"


class Appeal(models.Model):
    class State(models.TextChoices):
        OPEN = "open", _("Open")
        UPHELD = "upheld", _("Decision upheld")
        OVERTURNED = "overturned", _("Decision overturned")

    decision = models.OneToOneField(Decision, models.CASCADE, related_name="appeal")
    text = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)  # who filed it
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    ruling = models.OneToOneField(Decision, models.CASCADE, null=True, related_name="ruled")
    response = models.TextField(blank=True)  # for the appellant
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"appeal {self.pk}"


class Tally(models.Model):
    """A day's first scores in reviewed sources. Predictions forget them at a rescore."""

    day = models.DateField(primary_key=True)
    scored = models.PositiveIntegerField(default=0)
    flagged = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"tally of {self.day}"
