from argparse import ArgumentParser
from typing import Any

from moderation.common import commands
from moderation.jobs.models import Job
from moderation.jobs.runner import run_or_hand_over
from moderation.learning import thresholds, versions


class Command(commands.Command):
    help = "Set the score from which live posts are flagged for a task."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("task")
        how = parser.add_mutually_exclusive_group(required=True)
        how.add_argument("--at", type=float, metavar="SCORE", help="such as 0.6")
        how.add_argument("--precision", type=float, help="the precision to reach on dev, as 0.95")
        how.add_argument("--reset", action="store_true", help="follow the live version's own")

    def handle(self, *, task: str, at: float | None, precision: float | None, **_: Any) -> None:
        used = thresholds.set_threshold(task=task, value=at, precision=precision)
        run_or_hand_over(Job.Kind.SCORE, versions.RESCORE, watch=self.note)
        self.stdout.write(f"{task} is flagged from {used:.2f} up.")
