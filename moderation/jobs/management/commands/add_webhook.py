from argparse import ArgumentParser
from typing import Any

from moderation.common import commands
from moderation.jobs import outbox


class Command(commands.Command):
    help = "Send decisions to an address, and print the secret that signs them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url")

    def handle(self, *, url: str, **options: Any) -> None:
        self.stdout.write(outbox.add_endpoint(url).secret)
