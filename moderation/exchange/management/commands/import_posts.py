from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.exchange import importing
from moderation.exchange.columns import split_names
from moderation.exchange.files import File
from moderation.exchange.reading import Layout
from moderation.jobs.models import Job
from moderation.posts.models import Split


def _label_file(argument: str) -> tuple[str, File]:
    task, _, path = argument.partition("=")
    if not path:
        raise ArgumentTypeError("write it as TASK=FILE")
    return task, File.at(Path(path).expanduser())


class Command(commands.Command):
    help = "Import posts, with their labels if they have any."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--source", required=True, metavar="NAME")
        parser.add_argument("--split", default="", choices=Split.values)
        parser.add_argument("--auxiliary", action="store_true", help="it only helps training")
        parser.add_argument(
            "--columns",
            type=split_names,
            default=[],
            metavar="id,text,offensive,...",
            help="what each column is, by position; - skips one",
        )
        parser.add_argument(
            "--labels",
            type=_label_file,
            nargs="+",
            action="extend",
            default=[],
            metavar="TASK=FILE",
            help="labels in a file of their own",
        )

    def handle(self, *, file: Path, source: str, auxiliary: bool, **options: Any) -> None:
        layout = Layout(options["columns"], options["split"], dict(options["labels"]))
        delivery = importing.read_upload(File.at(file), layout, source=source, auxiliary=auxiliary)
        report = importing.store_here(Job.Kind.IMPORT, delivery, watch=self.note)
        self.stdout.write(importing.describe(report))
