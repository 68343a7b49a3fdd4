"""Bulk inserts for the hot paths, where `bulk_create` spends most of its time on model objects."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.db import connection, models


def insert(
    model: type[models.Model], rows: Sequence[Mapping[str, Any]], *, or_update: bool = False
) -> None:
    """Call it in a transaction.

    The rows share their keys, which are column names; other columns take their defaults.
    `or_update` overwrites the given columns of a row that has the same primary key.
    """
    if not rows:
        return
    meta, quote = model._meta, connection.ops.quote_name
    fields = [field for field in meta.fields if field.attname in rows[0] or not field.primary_key]
    columns = []
    for field in fields:
        adapt = _adapter(field)
        if field.attname in rows[0]:
            values = [row[field.attname] for row in rows]
            columns.append(list(map(adapt, values)) if adapt else values)
        else:
            default = field.get_default()
            columns.append([adapt(default) if adapt else default] * len(rows))
    names = ", ".join(quote(field.attname) for field in fields)
    sql = f"INSERT INTO {quote(meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    if or_update:
        changes = [
            f"{quote(name)} = excluded.{quote(name)}" for name in rows[0] if name != meta.pk.attname
        ]
        sql += f" ON CONFLICT ({quote(meta.pk.attname)}) DO UPDATE SET {', '.join(changes)}"
    with connection.cursor() as cursor:
        cursor.executemany(sql, list(zip(*columns, strict=True)))


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return json.dumps
    if isinstance(field, models.DateTimeField):
        return lru_cache(connection.ops.adapt_datetimefield_value)
    return None
