from argparse import ArgumentParser
from typing import Any

from moderation.common import commands
from moderation.jobs import runner


class Command(commands.Command):
    help = "Run one waiting job. The training worker calls this."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int)

    def handle(self, *, job: int, **options: Any) -> None:
        runner.run_queued(job)
