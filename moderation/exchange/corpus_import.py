"""Reads a public corpus from a folder, or downloads it from its authors."""

import io
import zipfile
from collections.abc import Sequence
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from urllib.request import urlopen

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.recipes import FAST
from moderation.accounts.models import User
from moderation.common.errors import Refused
from moderation.exchange import importing
from moderation.exchange.corpora import CORPORA, Corpus
from moderation.exchange.files import File
from moderation.exchange.importing import Delivery
from moderation.exchange.reading import Layout, identify, read
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.posts.models import Source

_MAX_DOWNLOAD = 20 * 2**20
_TIMEOUT = 30  # seconds


def read_corpus(corpus: Corpus, folder: Path | None, *, auxiliary: bool) -> Delivery:
    importing.check_destination(corpus.source, Source.Kind.CORPUS)
    if folder is None:
        with TemporaryDirectory() as scratch:
            Path(scratch, corpus.parts[0].file).write_bytes(_download(corpus))
            return read_corpus(corpus, Path(scratch), auxiliary=auxiliary)

    needed = [name for part in corpus.parts for name in (part.file, *part.label_files.values())]
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise Refused(f"{folder} lacks these files of {corpus.title}: {', '.join(missing)}.")
    entries = []
    for part in corpus.parts:
        file = File.at(folder / part.file)
        label_files = {column: File.at(folder / name) for column, name in part.label_files.items()}
        layout = Layout(part.columns.split(","), part.split, label_files, corpus.labels)
        reading = read(file, layout)
        for number, entry in enumerate(reading.entries, part.first_id):
            entry.post.external_id = entry.post.external_id or str(number)
        entries += identify(reading)
    use = Source.Use.TEST_ONLY if corpus.test_only else Source.Use.AUXILIARY if auxiliary else ""
    about = {"credit": corpus.credit, "terms": corpus.terms, "url": corpus.url}
    return Delivery(corpus.source, Source.Kind.CORPUS, entries, use, about)


def _download(corpus: Corpus) -> bytes:
    pinned = corpus.download
    if pinned is None:
        raise Refused(
            f"Ghirbal downloads a corpus only from its authors' own repository, and {corpus.title} "
            "has none. Get its files, and give their folder with --from."
        )
    path = quote(f"{pinned.repository}/{pinned.commit}/{pinned.path}")
    url = f"{settings.CORPUS_MIRROR.rstrip('/')}/{path}"
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            data: bytes = response.read(_MAX_DOWNLOAD)
    except (OSError, HTTPException) as error:
        raise Refused(
            _(
                "%(title)s could not be downloaded from %(url)s (%(cause)s). Check this server's "
                "connection, or get the file elsewhere and run: %(command)s"
            )
            % {
                "title": corpus.title,
                "url": url,
                "cause": getattr(error, "reason", error),
                "command": f"ghirbal add_corpus {corpus.name} --from FOLDER",
            }
        ) from error
    if sha256(data).hexdigest() != pinned.sha256:
        raise Refused(
            _("The download of %(title)s is not the file that Ghirbal expects, so it was not used.")
            % {"title": corpus.title}
        )
    return zipfile.ZipFile(io.BytesIO(data)).read(pinned.member) if pinned.member else data


def request_corpora(*, corpora: Sequence[Corpus], user: User, then_train: bool) -> Job:
    params = {"names": [corpus.name for corpus in corpora], "then_train": then_train}
    return jobs.enqueue(Job.Kind.CORPUS, params=params, user=user)


def run_corpora(run: Run) -> Result:
    """Nothing is stored until every download is in. A new source only helps training."""
    deliveries = []
    for name in run.job.params["names"]:
        run.report(gettext_noop("Downloading"), 0)
        is_new = not Source.objects.filter(name=CORPORA[name].source).exists()
        deliveries.append(read_corpus(CORPORA[name], None, auxiliary=is_new))
    result = importing.store(run, deliveries)
    if run.job.params["then_train"]:
        params = {"recipe": FAST, "stopgap": True}
        result["next_job"] = jobs.enqueue(Job.Kind.TRAIN, params=params, user=run.job.created_by).pk
    return result
