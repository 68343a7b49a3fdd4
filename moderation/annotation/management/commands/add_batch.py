from argparse import ArgumentParser
from typing import Any

from moderation.accounts.services import user_named
from moderation.annotation import batches
from moderation.annotation.models import Batch
from moderation.common import commands
from moderation.jobs.models import Job
from moderation.jobs.runner import run_here
from moderation.labels.services import task_named
from moderation.posts.services import source_named


class Command(commands.Command):
    help = "Make a batch for annotators, and print its number."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--people", nargs="+", required=True, metavar="NAME")
        parser.add_argument("--tasks", nargs="+", default=["offensive", "hate", "hate_target"])
        parser.add_argument("--picking", choices=Batch.Picking.values, default="informative")
        parser.add_argument("--size", type=int, default=250)
        parser.add_argument("--overlap", type=int, default=1, help="people for each post")
        parser.add_argument("--source", metavar="NAME", help="all own sources by default")
        parser.add_argument("--suggest", action="store_true", help="fill in the model's answers")

    def handle(self, *, name: str, source: str | None, **options: Any) -> None:
        batch = batches.create(
            name=name,
            tasks=[task_named(key) for key in options["tasks"]],
            people=[user_named(each) for each in options["people"]],
            blind=not options["suggest"],
            filter={"source": str(source_named(source).pk)} if source else {},
            **{key: options[key] for key in ("picking", "size", "overlap")},
        )
        try:
            result = run_here(Job.Kind.BATCH, params={"batch": batch.pk}, watch=self.note)
        except BaseException:
            batches.close(batch=batch)
            raise
        self.note(f"Picked {result['picked']:,} posts for this batch:")
        self.stdout.write(str(batch.pk))
