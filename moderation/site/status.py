"""What the banners at the top of every page say."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from moderation.jobs import workers
from moderation.jobs.models import Job
from moderation.learning.versions import live_version


def banners(request: HttpRequest) -> dict[str, Any]:
    return {"status": SimpleLazyObject(_status)}


def _status() -> dict[str, Any]:
    version = live_version()
    return {
        "unserved": [queue.label for queue in workers.unserved_queues()],
        "version": version,
        "job": Job.objects.active().order_by("-state", "pk").first(),  # "running" before "queued"
    }
