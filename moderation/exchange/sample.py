"""The built-in sample, which lets a first start show a working app with no network."""

from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext_noop

from classifiers.recipes import FAST
from moderation.exchange import importing
from moderation.exchange.files import File
from moderation.exchange.reading import Layout, read_entries
from moderation.jobs.models import Job
from moderation.jobs.runner import Watch
from moderation.learning.models import ModelVersion
from moderation.learning.retraining import train_here
from moderation.posts.models import Post, Source

FILE = Path(__file__).with_name("sample.tsv")

_ABOUT = {
    "credit": gettext_noop("Model-written and model-labelled. No real person wrote these posts."),
    "terms": "Apache-2.0",
}


def load(*, watch: Watch) -> None:
    entries = read_entries(File.at(FILE), Layout())
    delivery = importing.Delivery("sample", Source.Kind.SAMPLE, entries, if_new=_ABOUT)
    importing.store_here(Job.Kind.IMPORT, delivery, watch=watch)


def set_up(*, watch: Watch) -> None:
    """On an empty home, or one where this was cut short: load, train and fill the queue."""
    if ModelVersion.objects.exists() or Source.objects.exclude(kind=Source.Kind.SAMPLE).exists():
        return
    watch("Loading the sample, which is model-written and model-labelled…")
    load(watch=watch)
    train_here(recipe=FAST, stopgap=True, watch=watch)


@transaction.atomic
def remove() -> None:
    """Erase the sample's posts, with their labels and decisions. Model versions stay."""
    Post.objects.filter(source__kind=Source.Kind.SAMPLE).delete()
    Source.objects.filter(kind=Source.Kind.SAMPLE).delete()
