"""For the queries that every API request makes, where the ORM takes longer than scoring a post."""

import json
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models

Row = TypeVar("Row", bound=models.Model)


class Lookup(Generic[Row]):
    """It does not read times. A field that is not named loads when it is used."""

    def __init__(self, model: type[Row], names: str, where: str) -> None:
        self._model = model
        self._fields = [field for field in model._meta.fields if field.attname in names.split()]
        self._names = [field.attname for field in self._fields]
        self._sql = f"SELECT {', '.join(self._names)} FROM {model._meta.db_table} WHERE {where}"

    def first(self, *parameters: Any) -> Row | None:
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            row = cursor.fetchone()
        if row is None:
            return None
        values = [
            json.loads(value) if isinstance(field, models.JSONField) else field.to_python(value)
            for field, value in zip(self._fields, row, strict=True)
        ]
        return self._model.from_db(DEFAULT_DB_ALIAS, self._names, values)
