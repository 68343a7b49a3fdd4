from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.site import backups


class Command(commands.Command):
    help = "Write the database and the models to one file. Ghirbal may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        self.stdout.write(f"Backed up {backups.describe(backups.back_up(file))}.")
