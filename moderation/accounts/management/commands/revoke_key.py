from argparse import ArgumentParser
from typing import Any

from moderation.accounts.keys import revoke_key
from moderation.common import commands


class Command(commands.Command):
    help = "Stop a key from working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *, name: str, **options: Any) -> None:
        revoke_key(name=name)
        self.note(f"Revoked {name}.")
