import re

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classifiers.text.normalize import fingerprint_of

_ARABIC = re.compile("[\u0621-\u06d3\ufb50-\ufdff\ufe70-\ufefc]")
_BLANK_LINES = re.compile(r"\n\s*\n")


def readable(text: str) -> str:
    """With the line breaks that public corpora write as a placeholder.

    Blank lines go, or they could push the words that matter out of sight.
    """
    return _BLANK_LINES.sub("\n", text.replace("<LF>", "\n"))


def key_of(source_id: int, name: str) -> int | None:
    """For an author or a thread, which mean nothing outside their source."""
    return fingerprint_of(f"{source_id} {name}") if name else None


class Source(models.Model):
    class Kind(models.TextChoices):
        FEED = "feed", _("Feed")
        UPLOAD = "upload", _("Upload")
        CORPUS = "corpus", _("Public corpus")
        SAMPLE = "sample", _("Sample")

    class Use(models.TextChoices):
        OWN = "own", _("Our own posts")
        AUXILIARY = "auxiliary", _("Only helps training")
        TEST_ONLY = "test_only", _("Only for testing")

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    use = models.CharField(max_length=10, choices=Use, default=Use.OWN)
    reviewed = models.BooleanField(default=True)  # its flagged posts go to moderators, if own
    credit = models.TextField(blank=True)
    terms = models.TextField(blank=True)
    url = models.URLField(max_length=500, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Split(models.TextChoices):
    """From the least guarded to the most."""

    TRAIN = "train", _("Training")
    DEV = "dev", _("Development")
    TEST = "test", _("Test")


class Picked(models.TextChoices):
    """Why a person was shown a post. Only the first two give a fair sample of a source."""

    IMPORTED = "imported"
    RANDOM = "random"
    FLAGGED = "flagged"
    INFORMATIVE = "informative"
    BROWSED = "browsed"
    AUDIT = "audit"  # at random, but for a moderator, whose keys leave many questions unanswered


class Outcome(models.TextChoices):
    """What the platform should do with a post."""

    PUBLISH = "publish", _("Published")
    HOLD = "hold", _("Held")
    REMOVE = "remove", _("Removed")


class Post(models.Model):
    """One revision of a post. An edit is a new row, so a judgement stays with its text."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="posts")
    external_id = models.CharField(max_length=255)
    revision = models.PositiveIntegerField(default=1)
    is_current = models.BooleanField(default=True)
    text = models.TextField()  # as received
    plain = models.TextField()  # normalised, for search
    fingerprint = models.BigIntegerField(db_index=True)  # shared with its duplicates
    split = models.CharField(max_length=5, choices=Split)
    author = models.TextField(blank=True)
    thread = models.TextField(blank=True)
    # Hashes, since an index cannot hold text of any length. See `key_of`.
    author_key = models.BigIntegerField(null=True)
    thread_key = models.BigIntegerField(null=True)
    article = models.TextField(blank=True)
    link = models.TextField(blank=True)
    posted_at = models.DateTimeField(null=True)
    metadata = models.JSONField(default=dict)
    received_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey("jobs.Job", models.PROTECT, null=True)  # the import that brought it
    awaits_scoring = models.BooleanField(default=True)
    outcome = models.CharField(max_length=7, choices=Outcome, default=Outcome.PUBLISH.value)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source", "external_id", "revision"], name="one_row_a_revision"
            )
        ]
        indexes = [
            models.Index(
                fields=["id"], condition=models.Q(awaits_scoring=True), name="posts_to_score"
            ),
            *(
                models.Index(
                    fields=[f"{name}_key", "id"],
                    condition=models.Q(**{f"{name}_key__isnull": False}),
                    name=f"posts_by_{name}",
                )
                for name in ("author", "thread")
            ),
        ]

    def __str__(self) -> str:
        return f"post {self.pk}"

    @property
    def direction(self) -> str:
        """`auto` goes by the first letter, which in an Arabic reply is often a Latin mention's."""
        return "rtl" if _ARABIC.search(self.text) else "auto"

    @property
    def readable(self) -> str:
        return readable(self.text)

    @property
    def web_link(self) -> str:
        """The link, if a browser can follow it without running it."""
        return self.link if self.link.lower().startswith(("http://", "https://")) else ""


class Lease(models.Model):
    """Keeps a post for one person for a while."""

    subject = models.BigIntegerField()  # the id of the post, or of the first of its group
    purpose = models.CharField(max_length=30)  # a desk, or a batch
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["purpose", "subject", "user"], name="one_lease_each")
        ]

    def __str__(self) -> str:
        return f"{self.purpose} lease on post {self.subject}"
