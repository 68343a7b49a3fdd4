from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifiers import data
from moderation.common.languages import in_current_language
from moderation.common.retraction import RetractableQuerySet
from moderation.posts.models import Picked, Post, Source

UNSURE = ""
BUILT_IN = ("offensive", "hate", "hate_target", "vulgar", "violent")


class Task(models.Model):
    """A question about a post. Model files name it by its key, so the key never changes."""

    key = models.SlugField(primary_key=True)
    names = models.JSONField()  # by language
    classes = models.JSONField(default=list)  # [{"key", "names"}]; empty for yes or no
    implies = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # The task applies only to posts that are a "yes" for this other one.
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "key"]

    def __str__(self) -> str:
        return in_current_language(self.names)

    @property
    def is_binary(self) -> bool:
        return not self.classes

    @property
    def spec(self) -> data.Task:
        return data.Task(self.key, tuple(each["key"] for each in self.classes) or data.BINARY)

    @property
    def definition(self) -> dict[str, Any]:
        """What another home needs to make it."""
        return {
            name: getattr(self, name)
            for name in ("key", "names", "classes", "implies_id", "parent_id")
        }

    @property
    def class_names(self) -> list[str]:
        return [self.class_name(value) for value in self.spec.classes]

    def class_name(self, value: str) -> str:
        names = {each["key"]: in_current_language(each["names"]) for each in self.classes}
        common = {data.YES: gettext("Yes"), data.NO: gettext("No"), UNSURE: gettext("Unsure")}
        return names.get(value) or common.get(value, value)


class Basis(models.TextChoices):
    """In what capacity an answer was given, from the strongest to the weakest."""

    ADJUDICATOR = "adjudicator", _("Adjudicator")
    ANNOTATOR = "annotator", _("Annotator")
    MODERATOR = "moderator", _("Moderator")
    IMPORTED = "imported", _("Imported")


class Valued(models.Model):
    """A value of one task for one post."""

    task = models.ForeignKey(Task, models.PROTECT, db_index=False, related_name="+")
    value = models.CharField(max_length=50, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.task_id}={self.value}"

    @property
    def value_name(self) -> str:
        return self.task.class_name(self.value)


class SetAside(models.Model):
    """A person none of whose answers count."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="set_aside"
    )

    def __str__(self) -> str:
        return f"labels of user {self.user_id} set aside"


class AnnotationQuerySet(RetractableQuerySet["Annotation"]):
    def counted(self) -> "AnnotationQuerySet":
        return self.standing().filter(user__set_aside=None)


class Annotation(Valued):
    """One answer. Append-only: an undo is another row, which retracts this one."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="annotations")
    basis = models.CharField(max_length=12, choices=Basis)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    picked = models.CharField(max_length=12, choices=Picked)
    blind = models.BooleanField(default=False)  # given without seeing a label or a score
    retracts = models.OneToOneField("self", models.CASCADE, null=True, related_name="retraction")
    job = models.ForeignKey("jobs.Job", models.PROTECT, null=True)  # the import that brought it
    created_at = models.DateTimeField(default=timezone.now)

    objects = AnnotationQuerySet.as_manager()


class Label(Valued):
    """The resolved label. Only `resolution.py` writes it. No row means unknown."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="labels", db_index=False)
    basis = models.CharField(max_length=12, choices=Basis)
    representative = models.BooleanField()  # no model's opinion decided that it be labelled

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "task"], name="one_label")]
        indexes = [models.Index(fields=["task", "value", "post"], name="labels_by_value")]


class Dispute(models.Model):
    """A post that waits for an adjudicator. Only `resolution.py` writes it."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="dispute")

    def __str__(self) -> str:
        return f"dispute over post {self.post_id}"


class GoldSet(models.Model):
    """Posts with trusted labels, which no model trains on."""

    name = models.CharField(max_length=120, unique=True)
    source = models.OneToOneField(Source, models.CASCADE, null=True)  # if it is its test split
    is_fair = models.BooleanField(default=True)  # not picked for being hard, or by a filter
    revision = models.PositiveIntegerField(default=0)  # rises whenever its labels change
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class GoldLabel(Valued):
    """Kept apart from the resolved label, so that daily work cannot move the yardstick."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="labels", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="gold_labels")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gold_set", "post", "task"], name="one_gold_label")
        ]


class GoldCorrection(Valued):
    """Who changed a gold label to this value. An empty value means that the label was removed."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="corrections")
    post = models.ForeignKey(Post, models.CASCADE, related_name="gold_corrections")
    was = models.CharField(max_length=50, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    created_at = models.DateTimeField(default=timezone.now)
