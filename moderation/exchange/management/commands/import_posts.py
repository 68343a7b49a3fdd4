from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.common.errors import Refused
from moderation.common.files import write_whole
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
        parser.add_argument(
            "--value",
            nargs=3,
            action="append",
            default=[],
            metavar=("COLUMN", "VALUE", "MEANING"),
            help="what a label means, as in: offensive abusive yes,hate=no; * is any other value",
        )
        parser.add_argument(
            "--rejected",
            type=Path,
            metavar="FILE",
            help="import the good rows, and list the rest here",
        )

    def handle(self, *, file: Path, source: str, auxiliary: bool, **options: Any) -> None:
        rejected = options["rejected"]
        if rejected and rejected.resolve() == file.resolve():
            raise Refused("--rejected would overwrite the file that is imported.")
        layout = Layout(
            options["columns"],
            options["split"],
            dict(options["labels"]),
            values=options["value"],
            skips_bad_rows=bool(rejected),
        )
        delivery = importing.read_upload(File.at(file), layout, source=source, auxiliary=auxiliary)
        report = importing.store_here(Job.Kind.IMPORT, delivery, watch=self.note)
        self.stdout.write(importing.describe(report))
        self.note(f"To take it back: ghirbal undo_import {report['job']}")
        if rejected:
            write_whole(rejected, importing.rejected_as_csv(Job.objects.get(pk=report["job"])))
