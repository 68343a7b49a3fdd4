from celery import shared_task

from moderation.exchange import corpus_import, erasure, undoing, uploads
from moderation.jobs.models import Job
from moderation.jobs.runner import handles

handles(Job.Kind.SURVEY)(uploads.run_survey)
handles(Job.Kind.EXPIRE)(erasure.run_expiry)
handles(Job.Kind.UNDO)(undoing.run_undo)
handles(Job.Kind.IMPORT)(uploads.run_import)
handles(Job.Kind.CORPUS)(corpus_import.run_corpora)


@shared_task
def tidy_uploads() -> None:
    uploads.discard_abandoned()


@shared_task
def expire_if_due() -> None:
    erasure.expire_if_due()
