import os
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning

from classifiers.hardware import device_kind
from moderation.common import commands
from moderation.jobs import broker, workers
from moderation.jobs.models import Queue
from moderation.site.celery import app


class Command(commands.Command):
    help = "Run only the Celery worker for one queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=Queue.values)

    def handle(self, *, queue: str, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every page's code
        warnings.simplefilter("ignore", SecurityWarning)  # about root, which `serve` says once
        os.nice(15 if queue == Queue.TRAINING else 5)  # people wait for the web server
        broker.prepare()
        # The solo pool never forks, so a loaded model stays loaded and may use CUDA.
        arguments = f"--queues {queue} --hostname {queue}@%h --pool solo"
        quiet = "--without-gossip --without-mingle --without-heartbeat"
        device = "" if queue == Queue.IMPORTS else device_kind()
        if device:
            self.note(f"The {queue} worker runs models on: {device}")
        with workers.present(queue, device):
            app.worker_main(f"--quiet worker {arguments} {quiet}".split())
