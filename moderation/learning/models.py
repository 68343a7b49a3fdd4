from pathlib import Path

from django import conf
from django.db import models
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from moderation.labels.models import GoldSet, Task
from moderation.posts.models import Post


class ModelVersion(models.Model):
    """The permanent record of one training. Its folder never changes."""

    folder = models.CharField(max_length=100, unique=True)  # under the home's `models`
    digests = models.JSONField(default=dict)  # see `folders`
    recipe = models.CharField(max_length=50)
    recipe_chosen = models.BooleanField(default=False)  # by a person, so retrains repeat it
    settings = models.JSONField(default=dict)  # those that differ from the recipe's
    seed = models.PositiveIntegerField()
    target = models.CharField(max_length=100, blank=True)  # a source's name; empty for all own
    data_fingerprint = models.CharField(max_length=64)
    data = models.JSONField()  # a `dataset.Summary`
    thresholds = models.JSONField()  # by binary task
    metrics = models.JSONField()  # by trained task, out of fold or on dev
    findings = models.JSONField(default=dict)  # by member, what it noted in training
    contributions = models.JSONField(default=dict)  # by member, what it adds to the stack
    on_dev = models.JSONField(default=dict)  # see `thresholds.histograms`
    gate = models.JSONField(default=dict)  # a `gate.Outcome`
    device = models.CharField(max_length=10, blank=True)  # that of the machine that trained it
    is_live = models.BooleanField(default=False)
    promoted_at = models.DateTimeField(null=True)  # when it last went live
    pruned_at = models.DateTimeField(null=True)  # when its folder was deleted
    created_by = models.ForeignKey(conf.settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["is_live"], condition=models.Q(is_live=True), name="one_live_version"
            )
        ]

    def __str__(self) -> str:
        return f"version {self.pk}"

    @property
    def path(self) -> Path:
        return Path(conf.settings.HOME, "models", self.folder)

    @property
    def is_waiting(self) -> bool:
        """The gate held it back, and nobody has overruled that."""
        return bool(self.gate and not (self.gate["passed"] or self.promoted_at or self.pruned_at))

    @property
    def used_sample(self) -> bool:
        return bool(self.data["sample_posts"])

    @property
    def knows_only_sample(self) -> bool:
        return bool(self.data["sample_posts"] == self.data["posts"])


class Prediction(models.Model):
    """A post's current scores. The JSON fields are those of `classifiers.classifier.Record`."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True)
    version = models.ForeignKey(ModelVersion, models.PROTECT, db_index=False)
    scores = models.JSONField()
    flags = models.JSONField()
    classes = models.JSONField()
    votes = models.JSONField()
    spans = models.JSONField(default=dict)  # by flagged task; see `classifiers.explanations`
    cannot_judge = models.BooleanField(default=False)
    flagged = models.BooleanField()  # for any task
    top_score = models.FloatField(db_index=True)
    scored_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["version", "post"]),
            models.Index(fields=["post"], condition=models.Q(cannot_judge=True), name="unjudged"),
            models.Index(fields=["top_score"], condition=models.Q(flagged=False), name="unflagged"),
        ]

    def __str__(self) -> str:
        return f"prediction for post {self.post_id}"


class Evaluation(models.Model):
    """One version against one gold set, on one task."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="evaluations")
    gold_set = models.ForeignKey(GoldSet, models.CASCADE)
    gold_revision = models.PositiveIntegerField()
    task = models.ForeignKey(Task, models.PROTECT, related_name="+")
    report = models.JSONField()  # a `classifiers.evaluation.Report`
    trained_on = models.PositiveIntegerField()  # gold posts whose text trained or tuned the version
    cells = models.JSONField()  # by true class, then by verdict: [post id, score], surest first
    breakdown = models.JSONField(default=dict)  # an `evaluation.Breakdown`
    created_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "gold_set", "task"], name="one_evaluation")
        ]

    def __str__(self) -> str:
        return f"version {self.version_id} on gold set {self.gold_set_id}: {self.task_id}"

    @property
    def is_current(self) -> bool:
        return self.gold_revision == self.gold_set.revision


class OperatingThreshold(models.Model):
    """An admin's threshold for live posts. Scores are calibrated, so it outlasts a version."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    value = models.FloatField()
    set_by = models.ForeignKey(conf.settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    set_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"{self.task_id} from {self.value}"


class RetrainPlan(models.Model):
    """When retrains start by themselves, and how many versions keep their files. It has one row."""

    class Every(models.TextChoices):
        NEVER = "", _("Not on a schedule")
        DAY = "day", _("Every day")
        WEEK = "week", _("Every week")

    every = models.CharField(max_length=4, choices=Every, blank=True, default="")
    weekday = models.PositiveSmallIntegerField(choices=list(WEEKDAYS.items()), default=4)
    hour = models.PositiveSmallIntegerField(default=3)
    after_labels = models.PositiveIntegerField(null=True, blank=True)
    keep = models.PositiveSmallIntegerField(default=10)
    counted_from = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True)  # a version from before then is out of date
    last_annotation = models.BigIntegerField(default=0)  # the newest that a training has had

    def __str__(self) -> str:
        return "the retraining plan"

    @classmethod
    def current(cls, *, locked: bool = False) -> "RetrainPlan":
        plans = cls.objects.select_for_update() if locked else cls.objects.all()
        return plans.get_or_create(pk=1)[0]
