from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Queue(models.TextChoices):
    """Each has its own workers, so scoring never waits. The others run one job at a time."""

    SCORING = "scoring", _("scoring")
    IMPORTS = "imports", _("imports")
    TRAINING = "training", _("training")


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def awaiting_worker(self) -> "JobQuerySet":
        return self.filter(state=Job.State.QUEUED, attached=False).order_by("pk")


class Job(models.Model):
    """The truth about a piece of background work. A broker message carries only its id."""

    class Kind(models.TextChoices):
        IMPORT = "import", _("Import a file")
        SURVEY = "survey", _("Read a file")
        UNDO = "undo", _("Undo an import")
        EXPIRE = "expire", _("Erase old posts")
        CORPUS = "corpus", _("Add public corpora")
        TRAIN = "train", _("Train a model")
        SCORE = "score", _("Score posts")
        MEASURE = "measure", _("Compare a model with gold")
        BATCH = "batch", _("Pick a batch")
        RELABEL = "relabel", _("Resolve labels again")

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    kind = models.CharField(max_length=20, choices=Kind)
    queue = models.CharField(max_length=20, choices=Queue)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    params = models.JSONField(default=dict)
    attached = models.BooleanField(default=False)  # a command runs it, so no worker may
    language = models.CharField(max_length=10)  # of its error message
    step = models.CharField(max_length=200, blank=True)  # in English; translated when shown
    progress = models.FloatField(default=0)
    log = models.JSONField(default=list)  # {"seconds", "step", "detail"} as each step began
    claimed = models.JSONField(default=list)  # by a scoring job: its batch's first and last post
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["queue"],
                condition=models.Q(state="running") & ~models.Q(queue="scoring"),
                name="one_job_a_queue",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def step_text(self) -> str:
        return gettext(self.step) if self.step else ""

    @property
    def seconds_left(self) -> int | None:
        """At its pace so far, once it has shown one."""
        if self.state != self.State.RUNNING or not self.started_at or self.progress < 0.05:
            return None
        spent = (timezone.now() - self.started_at).total_seconds()
        return round(spent * (1 - self.progress) / self.progress) if spent > 5 else None

    @property
    def log_lines(self) -> list[tuple[str, str, str]]:
        return [
            ("{}:{:02}".format(*divmod(line["seconds"], 60)), gettext(line["step"]), line["detail"])
            for line in self.log
        ]


QUEUE_OF = {
    Job.Kind.IMPORT: Queue.IMPORTS,
    Job.Kind.SURVEY: Queue.IMPORTS,
    Job.Kind.UNDO: Queue.IMPORTS,
    Job.Kind.EXPIRE: Queue.IMPORTS,
    Job.Kind.CORPUS: Queue.IMPORTS,
    Job.Kind.BATCH: Queue.IMPORTS,
    Job.Kind.RELABEL: Queue.IMPORTS,
    Job.Kind.TRAIN: Queue.TRAINING,
    Job.Kind.MEASURE: Queue.TRAINING,
    Job.Kind.SCORE: Queue.SCORING,
}


class Worker(models.Model):
    """A worker process that checks in. The SQL broker cannot ping."""

    name = models.CharField(max_length=300, unique=True)
    queue = models.CharField(max_length=20, choices=Queue)
    device = models.CharField(max_length=10, blank=True)  # "cuda" or "cpu", if it runs models
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Endpoint(models.Model):
    """Where webhooks go."""

    url = models.URLField(max_length=2000)
    secret = models.CharField(max_length=100)
    is_paused = models.BooleanField(default=False)  # its events wait
    failures = models.PositiveIntegerField(default=0)  # connections in a row
    # Nobody sends to it until then: it is down, or a sender has it.
    resting_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return urlsplit(self.url).hostname or ""  # the rest may hold a token


class Delivery(models.Model):
    """One event for one endpoint, written in the transaction that caused it."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="deliveries")
    event_id = models.UUIDField(default=uuid4)
    type = models.CharField(max_length=30)
    subject = models.BigIntegerField(db_index=True)  # events that share one are sent in order
    data = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveIntegerField(default=0)  # since it was last queued
    log = models.JSONField(default=list)  # the latest attempts: {"at", "result"}
    due_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["endpoint", "due_at"], condition=models.Q(state="pending"), name="outbox"
            )
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.event_id}"
