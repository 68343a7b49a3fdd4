import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.common.batches import batches
from moderation.exchange.columns import split_names
from moderation.exchange.files import File
from moderation.exchange.reading import Layout, read_entries
from moderation.learning.versions import classifier_of, require_live_version


class Command(commands.Command):
    help = "Score a file with the live model, as JSON lines. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--columns", type=split_names, default=[], help="as for import_posts")

    def handle(self, *, file: Path, columns: list[str], **options: Any) -> None:
        version = require_live_version()
        entries = read_entries(File.at(file), Layout(columns), with_labels=False)
        if version.used_sample:
            self.note("The live model learned from the sample, so expect many mistakes.")
        for batch in batches(entries, 2000):
            records = classifier_of(version).predict([e.post.text for e in batch]).records()
            lines = [
                json.dumps({"line": entry.line, "id": entry.post.external_id or None, **record})
                for entry, record in zip(batch, records, strict=True)
            ]
            self.stdout.write("\n".join(lines))
