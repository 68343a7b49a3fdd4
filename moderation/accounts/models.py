from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    MODERATOR = "moderator", _("Moderator")
    ANNOTATOR = "annotator", _("Annotator")


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)  # phones capitalise the first letter


class User(AbstractBaseUser):
    """People are deactivated, never deleted, so their work keeps its author."""

    username = models.CharField(
        _("Username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    is_admin = models.BooleanField(default=False)
    is_moderator = models.BooleanField(default=False)
    is_annotator = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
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
        READ = "read"
        ADMIN = "admin"

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField()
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
