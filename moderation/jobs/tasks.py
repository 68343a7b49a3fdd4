import subprocess
import sys

from celery import shared_task

from moderation.jobs import runner, services
from moderation.jobs.models import Job, Queue


@shared_task
def run_job(job_id: int) -> None:
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None:
        return  # a repeated message, or a cancelled job
    if job.queue == Queue.TRAINING:
        # A fresh process gives its memory back, and finds CUDA untouched.
        subprocess.run([sys.executable, "-P", "-m", "django", "run_job", str(job_id)], check=False)
    else:
        runner.run_queued(job_id)


@shared_task
def sweep() -> None:
    services.sweep()
