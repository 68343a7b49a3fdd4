"""Files from the browser wait in the home while their owner confirms the preview."""

import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_noop

from moderation.accounts.models import User
from moderation.common import storage
from moderation.common.files import write_whole
from moderation.exchange import importing
from moderation.exchange.columns import given_columns
from moderation.exchange.files import File
from moderation.exchange.reading import Layout
from moderation.exchange.survey import survey
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.posts.services import storable

_FOLDER = "uploads"
_KEPT = 24 * 3600  # seconds that a preview stays open


def request_survey(*, upload: "UploadedFile[Any]", user: User, source: str, **options: Any) -> Job:
    """`options` are `split`, `auxiliary` and `reviewed`."""
    params = {
        "stored": uuid4().hex,
        "file": storable(upload.name or ""),
        "source": source,
        **options,
    }
    file = File(storage.local(_name(params)), params["file"])
    file.check_size(upload.size or 0)
    importing.check_destination(source)
    file.path.parent.mkdir(mode=0o700, exist_ok=True)
    write_whole(file.path, upload.chunks())
    storage.publish(_name(params))
    return jobs.enqueue(Job.Kind.SURVEY, params=params, user=user)


def _name(params: dict[str, Any]) -> str:
    return f"{_FOLDER}/{params.get('stored')}"


def file_of(job: Job) -> File:
    return File(storage.fetch(_name(job.params)), job.params["file"])


def is_waiting(job: Job) -> bool:
    return storage.exists(_name(job.params))


def _discard(name: str) -> None:
    """The preview quotes the file, so it goes too."""
    storage.delete(name)
    Job.objects.filter(kind=Job.Kind.SURVEY, params__stored=name.partition("/")[2]).update(
        result={}
    )


def run_survey(run: Run) -> Result:
    run.report(gettext_noop("Checking the file"), 0)
    return {"survey": survey(file_of(run.job))}


def request_import(*, surveyed: Job, user: User, layout: dict[str, Any]) -> Job:
    """`layout` has the fields of a `Layout` that the preview settled."""
    given_columns(File(Path(), surveyed.params["file"]), layout["columns"], [*layout["columns"]])
    params = {**surveyed.params, **layout, "preview": surveyed.pk}
    return jobs.enqueue(Job.Kind.IMPORT, params=params, user=user)


def run_import(run: Run) -> Result:
    params, file = run.job.params, file_of(run.job)
    settled = {name: params[name] for name in ("values", "first_is_header") if name in params}
    run.report(gettext_noop("Checking the file"), 0)
    delivery = importing.read_upload(
        file,
        Layout(params["columns"], params["split"], skips_bad_rows=True, **settled),
        source=params["source"],
        auxiliary=params["auxiliary"],
        reviewed=params["reviewed"],
    )
    result = importing.store(run, [delivery])
    if run.row.exists():  # otherwise another attempt has the job now, and needs the file
        _discard(_name(params))
    return result


def discard_abandoned() -> None:
    """Delete the files that were never imported."""
    waiting = Job.objects.active().filter(kind__in=[Job.Kind.SURVEY, Job.Kind.IMPORT])
    needed = {_name(job.params) for job in waiting}
    for name, at in storage.changed_at(_FOLDER).items():
        if name not in needed and at < time.time() - _KEPT:
            _discard(name)
