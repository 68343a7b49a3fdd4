"""The public corpora in a throwaway home, gathered for training as `ghirbal train` gathers them."""

import gzip
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import django

from benchmarks.harness import Home
from classifiers.data import Dataset, Mask, Task

OFFENSIVE, HATE = Task("offensive"), Task("hate")
NAMES = ("osact4", "osact5", "l-hsab", "mpold", "mlma", "alakrot", "mubarak2017")


def unlabelled_texts(corpora: Path) -> list[str]:
    with gzip.open(corpora / "unlabelled" / "posts.tsv.gz", "rt", newline="\n") as file:
        return [line.rstrip("\n").partition("\t")[2] for line in file]


@dataclass(frozen=True)
class Splits:
    train: Dataset
    dev: Dataset
    test: Dataset
    tune_on: Mapping[Task, Mask]
    held_out: Sequence[int]
    texts: Sequence[str]  # for word vectors: the unlabelled posts, and these corpora's train texts


class Corpora:
    """Make only one in a process, since it sets Django up."""

    def __init__(self, corpora: Path, scratch: Path) -> None:
        home = Home(scratch / "home")
        for name in (*NAMES, "hatecheck"):
            home.run("add_corpus", name, "--from", corpora / name)
        file = scratch / "unlabelled.jsonl"
        texts = filter(str.strip, unlabelled_texts(corpora))
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        home.run("import_posts", file, "--source", "unlabelled", "--split", "train", "--auxiliary")
        os.environ.update(
            GHIRBAL_HOME=str(home.path),
            DATABASE_URL="",
            DJANGO_SETTINGS_MODULE="moderation.site.settings",
        )
        django.setup()
        from moderation.learning.dataset import gather

        self.texts = list(gather().unlabelled)

    def splits(self, name: str, external: Sequence[str] = ()) -> Splits:
        """Only `name` and the external corpora give labels, and only `name` has dev and test."""
        from moderation.labels.models import GoldLabel
        from moderation.learning.dataset import gather
        from moderation.posts.models import Post, Source

        Source.objects.update(use=Source.Use.TEST_ONLY)
        Source.objects.filter(name=name).update(use=Source.Use.OWN)
        Source.objects.filter(name__in=[*external, "unlabelled"]).update(use=Source.Use.AUXILIARY)
        data = gather()
        posts = Post.objects.filter(source__name=name, split="test").order_by("pk")
        found = GoldLabel.objects.filter(post__in=posts).values_list("post", "task", "value")
        gold = {(post, task): value for post, task, value in found}
        labels = {
            task: [gold.get((post.pk, task.key)) for post in posts] for task in data.dev.labels
        }
        test = Dataset.of([post.text for post in posts], labels)
        lists = list(data.held_out), list(data.unlabelled)
        return Splits(data.dataset, data.dev, test, data.tune_on, *lists)

    def labelled(self, name: str) -> Dataset:
        """All of a corpus, whatever the split."""
        from moderation.labels.models import Label
        from moderation.posts.models import Post

        posts = Post.objects.filter(source__name=name).order_by("pk")
        found = Label.objects.filter(post__in=posts).values_list("post", "task", "value")
        known = {(post, task): value for post, task, value in found}
        labels = {t: [known.get((post.pk, t.key)) for post in posts] for t in (OFFENSIVE, HATE)}
        return Dataset.of([post.text for post in posts], labels)

    def metadata(self, name: str, column: str) -> list[str]:
        from moderation.posts.models import Post

        return [p.metadata[column] for p in Post.objects.filter(source__name=name).order_by("pk")]
