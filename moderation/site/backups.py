"""Backups: a ZIP of every table as JSON lines, and of the model files. Any database can take it.

It names the migrations that its tables follow. A restore builds that shape, fills it, and
migrates on, so a backup opens in every later release.
"""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.common import bulk, commands, storage
from moderation.common.errors import Refused
from moderation.common.files import replacing
from moderation.jobs.models import Endpoint
from moderation.learning import folders
from moderation.learning.models import ModelVersion

FORMAT = 1
_MANIFEST = "backup.json"
_PASSING = {"jobs.Worker", "posts.Lease"}  # they describe what is running now
_WORK = ("accounts.User", "accounts.ApiKey", "posts.Source", "learning.ModelVersion")
_ROWS = 2000


def _ours() -> set[str]:
    return {app.label for app in apps.get_app_configs() if app.name.startswith("moderation.")}


def _tables(registry: Apps) -> list[Any]:
    every = registry.get_models(include_auto_created=True)
    return [m for m in every if m._meta.app_label in _ours() and m._meta.label not in _PASSING]


@contextmanager
def _one_moment() -> Iterator[None]:
    """A reading transaction. `atomic` would take SQLite's write lock, and stop everyone."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def back_up(path: Path) -> dict[str, int]:
    """Returns each table's number of rows."""
    leaves = MigrationExecutor(connection).loader.graph.leaf_nodes()
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with _one_moment():
            counts = {model._meta.label: _write(archive, model) for model in _tables(apps)}
            versions = list(ModelVersion.objects.filter(pruned_at=None))
        for version in versions:
            for fast in (False, True):
                folders.fetched(version, fast=fast)
            for name in folders.names(version):
                archive.write(storage.local(name), name)
        state = [leaf for leaf in leaves if leaf[0] in _ours()]
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "migrations": state}))
    audit.record(gettext_noop("Made a backup"), path.name)
    return counts


def _write(archive: ZipFile, model: Any) -> int:
    """The first line names the columns."""
    columns = [field.attname for field in model._meta.concrete_fields]
    rows, key = (
        model._base_manager.order_by("pk").values_list(*columns),
        columns.index(model._meta.pk.attname),
    )
    encode, count = json.JSONEncoder(ensure_ascii=False, default=str).encode, 0
    with archive.open(f"tables/{model._meta.label}.jsonl", "w", force_zip64=True) as file:
        file.write(f"{encode(columns)}\n".encode())
        batch = list(rows[:_ROWS])
        while batch:
            file.write(
                "".join(f"{encode(row)}\n" for row in batch).encode(errors="backslashreplace")
            )
            count += len(batch)
            batch = list(rows.filter(pk__gt=batch[-1][key])[:_ROWS])
    return count


def restore(path: Path) -> dict[str, int]:
    """Into a home with no people, keys, posts or models. A failure leaves it so."""
    if any(apps.get_model(name)._base_manager.exists() for name in _WORK):
        raise Refused("This home is in use. Restore into an empty one, before anything is started.")
    try:
        with ZipFile(path) as archive:
            targets = _migrations_of(archive)
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} is damaged")
            counts = _restore(archive, targets)
    except (BadZipFile, KeyError, ValueError, EOFError, zlib.error) as error:
        raise Refused(f"{path} is not a whole backup: {error}") from error
    commands.migrate()
    # A trial restore must not tell the platform of old decisions again.
    Endpoint.objects.update(is_paused=True)
    audit.record(gettext_noop("Restored a backup"), path.name)
    return counts


def _migrations_of(archive: ZipFile) -> list[tuple[str, str]]:
    manifest = json.loads(archive.read(_MANIFEST))
    targets = [(app, name) for app, name in manifest["migrations"]]
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest["format"] > FORMAT or any(target not in known for target in targets):
        raise Refused("A newer Ghirbal made this backup. Upgrade Ghirbal to restore it.")
    return targets


def _restore(archive: ZipFile, targets: list[tuple[str, str]]) -> dict[str, int]:
    for name in archive.namelist():
        if name.startswith("models/") and ".." not in Path(name).parts:
            storage.local(name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(name) as packed, replacing(storage.local(name)) as file:
                shutil.copyfileobj(packed, file)
            storage.publish(name)
    graph = MigrationExecutor(connection).loader.graph
    if set(targets) != {leaf for leaf in graph.leaf_nodes() if leaf[0] in _ours()}:
        _drop_tables()
    tables = _tables(MigrationExecutor(connection).migrate(targets).apps)
    counts = {}
    with transaction.atomic(), connection.cursor() as cursor:
        for model in tables:  # migrations put the built-in tasks and rules there
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in tables:
            with archive.open(f"tables/{model._meta.label}.jsonl") as lines:
                counts[model._meta.label] = _fill(model, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
    return counts


def _drop_tables() -> None:
    """Ghirbal's own, and the record of their migrations, so that an older shape can be built."""
    ours, cascade = _ours(), "" if connection.vendor == "sqlite" else " CASCADE"
    names = [
        m._meta.db_table
        for m in apps.get_models(include_auto_created=True)
        if m._meta.app_label in ours
    ]
    with connection.schema_editor() as editor:
        for name in names + ["posts_search"] * (connection.vendor == "sqlite"):
            editor.execute(f"DROP TABLE IF EXISTS {editor.quote_name(name)}{cascade}")
        if connection.vendor != "sqlite":
            editor.execute("DROP FUNCTION IF EXISTS ghirbal_words")
        MigrationExecutor(connection).recorder.migration_qs.filter(app__in=ours).delete()


def _fill(model: Any, lines: IO[bytes]) -> int:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in json.loads(next(lines))]
    quote, count = connection.ops.quote_name, 0
    table = f"{quote(model._meta.db_table)} ({', '.join(quote(field.column) for field in fields)})"
    special = (models.DateField, models.UUIDField, models.JSONField)
    adapted = [(place, field) for place, field in enumerate(fields) if isinstance(field, special)]
    database = connections["default"]  # itself, since its proxy is slow
    while rows := [json.loads(line) for line in islice(lines, _ROWS)]:
        for row in rows:
            for place, field in adapted:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
        bulk.insert_values(table, rows)
        count += len(rows)
    return count


def describe(counts: dict[str, int]) -> str:
    shown = {"posts": "posts.Post", "labels": "labels.Label", "decisions": "review.Decision"}
    shown["model versions"] = "learning.ModelVersion"
    return ", ".join(f"{counts[label]:,} {name}" for name, label in shown.items())
