from argparse import ArgumentParser
from typing import Any

from moderation.accounts.keys import create_key
from moderation.accounts.models import ApiKey
from moderation.common import commands


class Command(commands.Command):
    help = "Add a key for the API, and print it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--scope",
            action="append",
            default=[],
            choices=ApiKey.Scope.values,
            help="may be repeated; all but erase and admin by default",
        )
        parser.add_argument("--per-minute", type=int, default=ApiKey.USUAL_RATE, metavar="REQUESTS")

    def handle(self, *, name: str, scope: list[str], **options: Any) -> None:
        scopes = scope or [each for each in ApiKey.Scope.values if each not in ("erase", "admin")]
        self.stdout.write(create_key(name=name, scopes=scopes, per_minute=options["per_minute"]))
