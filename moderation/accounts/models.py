import json

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    MODERATOR = "moderator", _("Moderator")
    LEAD = "lead", _("Lead moderator")
    ANNOTATOR = "annotator", _("Annotator")
    ADJUDICATOR = "adjudicator", _("Adjudicator")


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)  # phones capitalise the first letter


class User(AbstractBaseUser):
    """People are deactivated, never deleted, so their work keeps its author."""

    class Theme(models.TextChoices):
        SYSTEM = "", _("As my device is set")
        LIGHT = "light", _("Light")
        DARK = "dark", _("Dark")

    class TextSize(models.TextChoices):
        SMALL = "small", _("Small")
        MEDIUM = "", _("Medium")
        LARGE = "large", _("Large")
        HUGE = "huge", _("Very large")

    username = models.CharField(
        _("Username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    is_admin = models.BooleanField(default=False)
    is_moderator = models.BooleanField(default=False)
    is_lead = models.BooleanField(default=False)
    is_annotator = models.BooleanField(default=False)
    is_adjudicator = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    theme = models.CharField(max_length=5, choices=Theme, blank=True, default="")
    text_size = models.CharField(max_length=5, choices=TextSize, blank=True, default="")
    masks = models.BooleanField(default=False)  # the marked words, until they are revealed
    created_at = models.DateTimeField(auto_now_add=True)

    objects = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]


class ApiKey(models.Model):
    class Scope(models.TextChoices):
        SCORE = "score", _("Score texts")
        SUBMIT = "submit", _("Submit posts, reports, appeals and labels")
        POSTS = "posts", _("Read posts, labels and decisions")
        READ = "read", _("Read models and jobs")
        ERASE = "erase", _("Erase posts")
        ADMIN = "admin", _("Do all that, retrain and change the policy")

    USUAL_RATE = 6000

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField()
    per_minute = models.PositiveIntegerField(default=USUAL_RATE)
    minute = models.BigIntegerField(default=0)  # since 1970; the one that `used` counts
    used = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(revoked_at=None), name="one_key_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def may(self, scope: str) -> bool:
        return scope in self.scopes or self.Scope.ADMIN in self.scopes


class AuditEntry(models.Model):
    """Append-only. With neither a person nor a key, a command or the schedule did it."""

    user = models.ForeignKey(User, models.PROTECT, null=True)
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True)
    action = models.CharField(max_length=100)  # in English; translated when shown
    subject = models.TextField(blank=True)
    detail = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return gettext(self.action)

    @property
    def detail_lines(self) -> list[str]:
        return [f"{name}: {json.dumps(v, ensure_ascii=False)}" for name, v in self.detail.items()]
