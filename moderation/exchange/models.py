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
