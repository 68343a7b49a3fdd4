from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.common.files import write_whole
from moderation.exchange import exporting
from moderation.posts.services import source_named
from moderation.review.filters import PostFilter


class Command(commands.Command):
    help = "Export posts with their labels, scores and decisions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="ends in .csv, .xlsx or .jsonl")
        parser.add_argument("--source", metavar="NAME")
        parser.add_argument("--search", dest="q", metavar="WORDS")
        parser.add_argument("--label", metavar="TASK:VALUE", help="or none")
        parser.add_argument("--flagged", metavar="yes|no|cannot_judge")
        parser.add_argument("--state", metavar="waiting|escalated|kept|removed")
        parser.add_argument("--split", metavar="train|dev|test")

    def handle(self, *, file: Path, source: str | None, **options: Any) -> None:
        posts = PostFilter({**options, "source": source and source_named(source).pk}).required()
        write_whole(file, exporting.export(posts, file.name))
        self.note(f"Wrote {file}.")
