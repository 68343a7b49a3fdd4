from typing import Self, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)


class RetractableQuerySet(models.QuerySet[Row]):
    """For an append-only table, where an undo is a row whose `retracts` names another."""

    def standing(self) -> Self:
        return self.filter(retracts=None, retraction=None)
