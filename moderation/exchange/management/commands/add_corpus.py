from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moderation.common import commands
from moderation.exchange import importing
from moderation.exchange.corpora import CORPORA
from moderation.exchange.corpus_import import read_corpus
from moderation.jobs.models import Job


class Command(commands.Command):
    help = "Add a public corpus, from a folder or from its authors' repository."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=CORPORA)
        parser.add_argument("--from", dest="folder", type=Path, metavar="DIR")
        parser.add_argument("--auxiliary", action="store_true", help="it only helps training")

    def handle(self, *, name: str, folder: Path | None, auxiliary: bool, **options: Any) -> None:
        corpus = CORPORA[name]
        delivery = read_corpus(corpus, folder, auxiliary=auxiliary)
        report = importing.store_here(Job.Kind.CORPUS, delivery, watch=self.note)
        self.stdout.write(importing.describe(report))
        self.stdout.write(f"Credit: {corpus.credit}\nTerms: {corpus.terms}")
