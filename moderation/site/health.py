"""How the installation is doing: for its status page, and for Prometheus."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Min
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from rest_framework.request import Request
from rest_framework.views import APIView

from moderation.api.base import Scope
from moderation.jobs import workers
from moderation.jobs.models import Delivery, Job, Queue
from moderation.learning.versions import live_version
from moderation.posts.models import Post
from moderation.review import queue
from moderation.review.models import QueueItem


@dataclass(frozen=True)
class Gauge:
    name: str
    title: str
    values: dict[str, float]  # by the value of its one label, or under "" if it has none
    label: str = ""

    @property
    def total(self) -> float:
        return sum(self.values.values())


def _age(since: datetime | None) -> dict[str, float]:
    return {"": (timezone.now() - since).total_seconds() if since else 0}


def _counted(rows: Any, field: str, every: list[Any]) -> dict[str, float]:
    return dict.fromkeys(map(str, every), 0) | dict(
        rows.order_by().values_list(field).annotate(Count("pk"))
    )


def gauges() -> list[Gauge]:
    waiting, unscored = (
        QueueItem.objects.filter(state__in=queue.OPEN),
        Post.objects.filter(awaits_scoring=True),
    )
    first = (
        unscored.filter(prediction=None)
        .order_by("pk")
        .values_list("received_at", flat=True)
        .first()
    )
    failed, live = Job.objects.filter(state=Job.State.FAILED), live_version()
    return [
        Gauge(
            "backlog_posts",
            _("Posts waiting for a moderator"),
            _counted(waiting, "state", [*queue.OPEN]),
            "state",
        ),
        Gauge(
            "backlog_age_seconds",
            _("Age of the oldest of those"),
            _age(waiting.aggregate(at=Min("created_at"))["at"]),
        ),
        Gauge("unscored_posts", _("Posts waiting for a score"), {"": unscored.count()}),
        Gauge("scoring_lag_seconds", _("Scoring lag"), _age(first)),
        Gauge("failed_jobs", _("Failed jobs"), _counted(failed, "kind", Job.Kind.values), "kind"),
        Gauge(
            "workers",
            _("Workers"),
            _counted(workers.alive(), "queue", [*Queue.values, workers.SCHEDULER]),
            "queue",
        ),
        Gauge(
            "webhooks_waiting",
            _("Webhooks waiting"),
            {"": Delivery.objects.filter(state=Delivery.State.PENDING).count()},
        ),
        Gauge("live_version", _("Live model version"), {"": live.pk if live else 0}),
    ]


class _Collector:
    def collect(self) -> Iterator[GaugeMetricFamily]:
        for gauge in gauges():
            labels = [gauge.label] * bool(gauge.label)
            family = GaugeMetricFamily(f"ghirbal_{gauge.name}", gauge.title, labels=labels)
            for label, value in gauge.values.items():
                family.add_metric([label] * len(labels), value)
            yield family


class Metrics(APIView):
    reads = Scope.READ
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(_Collector()), CONTENT_TYPE_LATEST)
