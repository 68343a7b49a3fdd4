"""What the banners at the top of every page say."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from moderation.accounts.models import User
from moderation.jobs import workers
from moderation.jobs.models import Job
from moderation.learning.versions import live_version
from moderation.review import queue


def banners(request: HttpRequest) -> dict[str, Any]:
    return {"status": SimpleLazyObject(lambda: _status(request))}


def _status(request: HttpRequest) -> dict[str, Any]:
    version = live_version()
    return {
        "unserved": [each.label for each in workers.unserved_queues()],
        "version": version,
        "alerts": queue.alerts(request.user) if isinstance(request.user, User) else {},
        "job": Job.objects.active().order_by("-state", "pk").first(),  # "running" before "queued"
    }
