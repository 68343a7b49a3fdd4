from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.utils import timezone

from moderation.common import commands
from moderation.review import figures, transparency


class Command(commands.Command):
    help = "Print the transparency report for a period, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("first", type=date.fromisoformat, help="a day, such as 2027-01-01")
        parser.add_argument("last", type=date.fromisoformat, nargs="?", help="today by default")

    def handle(self, *, first: date, last: date | None, **options: Any) -> None:
        period = figures.period_of(first, last or timezone.localdate())
        self.stdout.write(b"".join(transparency.as_csv(period)).decode(), ending="")
