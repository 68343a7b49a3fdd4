from typing import Self, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)


class RetractableQuerySet(models.QuerySet[Row]):
    """For an append-only table, where an undo is a row whose `retracts` names another."""

    def standing(self) -> Self:
        # As `retracts=None`, SQLite would take that nearly empty unique index for the best one.
        return self.exclude(retracts__isnull=False).filter(retraction=None)
