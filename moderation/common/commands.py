"""The base of Ghirbal's commands: each works on an empty home, and fails without a traceback."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from classifiers.errors import ClassifierError
from moderation.common.errors import Refused


def migrate() -> None:
    """Bring the database up to date. Commands that start together take turns."""
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        ours = {app for app, _ in graph.nodes}
        applied = executor.loader.applied_migrations
        if any(key[0] in ours and key not in graph.nodes for key in applied):
            raise Refused("A newer Ghirbal wrote this database. Upgrade Ghirbal to open it.")
        if executor.migration_plan(graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)


class Command(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate()
            return super().execute(*args, **options)
        except (Refused, ClassifierError) as error:
            raise CommandError(error) from error

    def note(self, text: str) -> None:
        """Say something that is not a result."""
        self.stderr.write(text, style_func=str)
