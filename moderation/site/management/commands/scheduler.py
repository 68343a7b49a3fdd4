from threading import Thread
from typing import Any

from moderation.common import commands
from moderation.jobs import broker, sender, workers
from moderation.site.celery import app


class Command(commands.Command):
    help = "Run only the scheduler, which restarts lost work and sends webhooks."

    def handle(self, **options: Any) -> None:
        Thread(target=sender.run, daemon=True).start()
        broker.prepare()
        # In memory: the schedule holds only short intervals, and the default one is a pickle.
        with workers.present(workers.SCHEDULER):
            app.Beat(scheduler="celery.beat:Scheduler", loglevel="WARNING", quiet=True).run()
