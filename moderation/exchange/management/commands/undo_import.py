from argparse import ArgumentParser
from typing import Any

from moderation.common import commands
from moderation.exchange import undoing
from moderation.jobs.models import Job
from moderation.jobs.runner import run_here


class Command(commands.Command):
    help = "Take an import back. Posts that people have worked on stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int, help="its job's, which import_posts prints")

    def handle(self, *, number: int, **options: Any) -> None:
        params = {"job": undoing.undoable(number).pk}
        result = run_here(Job.Kind.UNDO, params=params, watch=self.note)
        self.stdout.write(f"{result['deleted']:,} posts deleted, {result['kept']:,} kept.")
