from celery import shared_task

from moderation.jobs.models import Job
from moderation.jobs.runner import handles
from moderation.learning import evaluation, retraining, training

handles(Job.Kind.TRAIN)(training.run_training)
handles(Job.Kind.MEASURE)(evaluation.run_measuring)


@shared_task
def retrain_if_due() -> None:
    retraining.retrain_if_due()
