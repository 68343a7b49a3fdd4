from celery import shared_task

from moderation.jobs.models import Job
from moderation.jobs.runner import handles
from moderation.review import scoring

handles(Job.Kind.SCORE)(scoring.score_backlog)


@shared_task
def catch_up() -> None:
    scoring.catch_up()
