"""Files from the browser wait in the home until a worker has imported them."""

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
from moderation.exchange.files import File
from moderation.exchange.reading import Layout
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run

_SETTLED = 600  # seconds; a younger file may be about to get its job


def _folder() -> Path:
    return Path(settings.HOME, "uploads")


def request_import(*, upload: "UploadedFile[Any]", user: User, source: str, **options: Any) -> Job:
    """`options` are `columns`, `split`, `auxiliary` and `reviewed`."""
    file = File(_folder() / uuid4().hex, upload.name or "")
    file.check_size(upload.size or 0)
    importing.check_destination(source)
    _folder().mkdir(mode=0o700, exist_ok=True)
    with file.path.open("wb") as stored:
        shutil.copyfileobj(upload, stored)
    params = {"stored": file.path.name, "file": file.name, "source": source, **options}
    return jobs.enqueue(Job.Kind.IMPORT, params=params, user=user)


def run_import(run: Run) -> Result:
    params = run.job.params
    file = File(_folder() / params["stored"], params["file"])
    try:
        run.report(gettext_noop("Checking the file"), 0)
        delivery = importing.read_upload(
            file,
            Layout(params["columns"], params["split"]),
            source=params["source"],
            auxiliary=params["auxiliary"],
            reviewed=params["reviewed"],
        )
        return importing.store(run, [delivery])
    finally:
        if run.row.exists():  # otherwise another attempt has the job now, and needs the file
            file.path.unlink(missing_ok=True)


def discard_abandoned() -> None:
    """Delete the files of jobs that were cancelled or lost before they ran."""
    waiting = Job.objects.active().filter(kind=Job.Kind.IMPORT)
    needed = {job.params.get("stored") for job in waiting}
    for path in _folder().glob("*"):
        if path.name not in needed and path.stat().st_mtime < time.time() - _SETTLED:
            path.unlink(missing_ok=True)
