import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from classifiers.explanations import explain
from moderation.common import commands
from moderation.common.batches import batches
from moderation.exchange.columns import split_names
from moderation.exchange.files import File
from moderation.exchange.reading import Layout, read_entries
from moderation.learning import thresholds
from moderation.learning.versions import classifier_of, require_live_version


class Command(commands.Command):
    help = "Score a file with the live model, as JSON lines. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--columns", type=split_names, default=[], help="as for import_posts")
        parser.add_argument(
            "--explain", action="store_true", help="add the words behind each score"
        )

    def handle(self, *, file: Path, columns: list[str], **options: Any) -> None:
        version = require_live_version()
        entries = read_entries(File.at(file), Layout(columns), with_labels=False)
        if version.used_sample:
            self.note("The live model learned from the sample, so expect many mistakes.")
        classifier = classifier_of(version).with_thresholds(thresholds.operating())
        for batch in batches(entries, 2000):
            texts = [entry.post.text for entry in batch]
            records: list[Any] = classifier.predict(texts).records()
            if options["explain"]:
                for record, spans in zip(records, explain(classifier, texts), strict=True):
                    record["spans"] = spans
            lines = [
                json.dumps({"line": entry.line, "id": entry.post.external_id or None, **record})
                for entry, record in zip(batch, records, strict=True)
            ]
            self.stdout.write("\n".join(lines))
