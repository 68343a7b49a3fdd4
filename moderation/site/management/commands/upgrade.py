from typing import Any

from moderation.common import commands


class Command(commands.Command):
    help = "Only bring the database up to date, as every command does first."

    def handle(self, **options: Any) -> None:
        self.note("The database is up to date.")
