from argparse import ArgumentParser
from typing import Any

from moderation.common import commands
from moderation.exchange import erasure
from moderation.posts.services import source_named


class Command(commands.Command):
    help = "Erase a post, or all of an author's, with their labels and decisions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--source", required=True, metavar="NAME")
        parser.add_argument("--id", default="", help="the post's, in its source")
        parser.add_argument("--author", default="")

    def handle(self, *, source: str, id: str, author: str, **options: Any) -> None:
        count = erasure.erase_on_request(source_named(source), external_id=id, author=author)
        self.stdout.write(f"{count:,} posts erased.")
