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
            help="may be repeated; every key can read",
        )

    def handle(self, *, name: str, scope: list[str], **options: Any) -> None:
        self.stdout.write(create_key(name=name, scopes=scope))
