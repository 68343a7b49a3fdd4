import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from moderation.jobs import workers
from moderation.jobs.models import Queue


class Command(BaseCommand):
    help = "Fail unless this machine's worker, or scheduler, has checked in lately."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=[*Queue.values, workers.SCHEDULER])

    def handle(self, *, name: str, **options: Any) -> None:
        if not workers.alive().filter(name__startswith=f"{name}@{socket.gethostname()}:").exists():
            raise CommandError(f"No {name} process on this machine has checked in.")
