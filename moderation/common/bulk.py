"""Bulk inserts for the hot paths, where `bulk_create` spends most of its time on model objects."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from django.db import connection, models
from django.db.models.expressions import RawSQL

from moderation.common.batches import batches

_VARIABLES = 32_000  # in one statement of SQLite's


def insert(
    model: type[models.Model], rows: Sequence[Mapping[str, Any]], *, or_update: Sequence[str] = ()
) -> None:
    """Call it in a transaction.

    The rows share their keys, which are column names; other columns take their defaults.
    `or_update` names unique columns: a row that has the same ones takes the other given values.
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
    table = f"{quote(meta.db_table)} ({', '.join(quote(field.attname) for field in fields)})"
    upsert = ""
    if or_update:
        changes = [
            f"{quote(name)} = excluded.{quote(name)}" for name in rows[0] if name not in or_update
        ]
        upsert = (
            f" ON CONFLICT ({', '.join(map(quote, or_update))}) DO UPDATE SET {', '.join(changes)}"
        )
    insert_values(table, list(zip(*columns, strict=True)), upsert)


def insert_values(table: str, rows: Sequence[Sequence[Any]], upsert: str = "") -> None:
    """`table` names its columns, and the values are as the database takes them."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Many rows a statement, since the full-text index writes itself out after each.
            marks = f"({','.join('?' * len(rows[0]))})"
            for some in batches(rows, _VARIABLES // len(rows[0])):
                sql = f"INSERT INTO {table} VALUES {','.join([marks] * len(some))}{upsert}"
                with connection.wrap_database_errors:
                    connection.connection.execute(sql, list(chain.from_iterable(some)))
        elif upsert:
            marks = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO {table} VALUES ({marks}){upsert}", rows)
        else:
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return lambda value: "{}" if value == {} else json.dumps(value)
    if isinstance(field, models.DateTimeField):
        return lru_cache(connection.ops.adapt_datetimefield_value)
    return None


def among(values: Collection[int] | Collection[str]) -> RawSQL | tuple[()]:
    """For `__in`. The ORM spends longer on a list of a thousand than the database does."""
    if not (listed := list(values)):
        return ()
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(listed, ensure_ascii=False)])
    kind = "text" if isinstance(listed[0], str) else "bigint"
    return RawSQL(f"SELECT unnest(%s::{kind}[])", [listed])


def refresh_statistics() -> None:
    """PostgreSQL looks once a minute, and till then plans as if a growing table were small."""
    grown = """SELECT s.relname FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid
        WHERE s.schemaname = current_schema() AND s.n_mod_since_analyze > 2 * c.reltuples + 500"""
    with connection.cursor() as cursor:
        cursor.execute(grown)
        for (table,) in cursor.fetchall():
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(table)}")
