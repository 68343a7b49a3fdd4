from django.db import models

from moderation.jobs.models import Job


class Rejection(models.Model):
    """A row that an import left out."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="rejections")
    line = models.PositiveIntegerField()
    cause = models.TextField()
    cells = models.JSONField()

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


class Retention(models.Model):
    """How long the team's own posts are kept. It has one row."""

    days = models.PositiveIntegerField(null=True)  # from their arrival; or for ever
    spares_labelled = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"kept for {self.days} days"

    @classmethod
    def current(cls) -> "Retention":
        return cls.objects.first() or cls()
