from argparse import ArgumentParser
from typing import Any

from moderation.common import commands
from moderation.jobs.models import Job
from moderation.jobs.runner import run_or_hand_over
from moderation.learning import versions


class Command(commands.Command):
    help = "Make a model version live, whatever the gate said."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int)

    def handle(self, *, number: int, **options: Any) -> None:
        versions.promote(version=versions.version_numbered(number))
        run_or_hand_over(Job.Kind.SCORE, versions.RESCORE, watch=self.note)
        self.stdout.write(f"Version {number} is live.")
