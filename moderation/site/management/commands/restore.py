from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.jobs.models import Endpoint
from moderation.site import backups


class Command(commands.Command):
    help = "Fill an empty home from a backup, whichever database it came from."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        self.stdout.write(f"Restored {backups.describe(backups.restore(file))}.")
        if Endpoint.objects.exists():
            self.note("Its webhooks are paused. Resume them under Settings if this home goes live.")
