"""Files from the browser wait in the home while their owner confirms the preview."""

import shutil
import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_noop

from moderation.accounts.models import User
from moderation.exchange import importing
from moderation.exchange.columns import given_columns
from moderation.exchange.files import File
from moderation.exchange.reading import Layout
from moderation.exchange.survey import survey
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run

_KEPT = 24 * 3600  # seconds that a preview stays open


def _folder() -> Path:
    return Path(settings.HOME, "uploads")


def request_survey(*, upload: "UploadedFile[Any]", user: User, source: str, **options: Any) -> Job:
    """`options` are `split`, `auxiliary` and `reviewed`."""
    file = File(_folder() / uuid4().hex, upload.name or "")
    file.check_size(upload.size or 0)
    importing.check_destination(source)
    _folder().mkdir(mode=0o700, exist_ok=True)
    with file.path.open("wb") as stored:
        shutil.copyfileobj(upload, stored)
    params = {"stored": file.path.name, "file": file.name, "source": source, **options}
    return jobs.enqueue(Job.Kind.SURVEY, params=params, user=user)


def file_of(job: Job) -> File:
    return File(_folder() / job.params["stored"], job.params["file"])


def run_survey(run: Run) -> Result:
    run.report(gettext_noop("Checking the file"), 0)
    return {"survey": survey(file_of(run.job))}


def request_import(*, surveyed: Job, user: User, layout: dict[str, Any]) -> Job:
    """`layout` has the fields of a `Layout` that the preview settled."""
    given_columns(file_of(surveyed), layout["columns"], [*layout["columns"]])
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
        file.path.unlink(missing_ok=True)
    return result


def discard_abandoned() -> None:
    """Delete the files that were never imported."""
    waiting = Job.objects.active().filter(kind__in=[Job.Kind.SURVEY, Job.Kind.IMPORT])
    needed = {job.params.get("stored") for job in waiting}
    for path in _folder().glob("*"):
        if path.name not in needed and path.stat().st_mtime < time.time() - _KEPT:
            path.unlink(missing_ok=True)
