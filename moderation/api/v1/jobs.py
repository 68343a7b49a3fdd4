"""Background jobs, and the log of webhooks."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from moderation.api.base import Scope
from moderation.jobs import outbox, services
from moderation.jobs.models import Delivery, Job

# What these say of themselves may quote a file's rows.
_QUOTING = (Job.Kind.SURVEY, Job.Kind.IMPORT)


class JobOut(serializers.ModelSerializer[Job]):
    seconds_left = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "state", "params", "step", "progress", "seconds_left", "log"),
            *("result", "error", "created_at", "started_at", "finished_at"),
        ]


class _Visible(generics.GenericAPIView[Job]):
    reads = Scope.READ
    queryset = Job.objects.all()
    serializer_class = JobOut

    def filter_queryset(self, queryset: Any) -> Any:
        key: Any = self.request.auth
        visible = queryset if key.may(Scope.ADMIN) else queryset.exclude(kind__in=_QUOTING)
        return super().filter_queryset(visible)


class Jobs(_Visible, generics.ListAPIView[Job]):
    """Background jobs. Only an admin key sees those that read files."""

    filterset_fields = ["kind", "state"]


class OneJob(_Visible, generics.RetrieveAPIView[Job]):
    """A finished retrain's result has version, and trained, which is false if it was skipped."""


class Cancel(APIView):
    @extend_schema(request=None, responses=JobOut)
    def post(self, request: Request, pk: int) -> Response:
        """Ask a job to stop."""
        services.cancel(job=get_object_or_404(Job, pk=pk))
        return Response(JobOut(Job.objects.get(pk=pk)).data)


class DeliveryOut(serializers.ModelSerializer[Delivery]):
    class Meta:
        model = Delivery
        fields = ["id", "endpoint", "event_id", "type", "data", "state", "log", "created_at"]


class Deliveries(generics.ListAPIView[Delivery]):
    """The log of webhooks."""

    queryset = Delivery.objects.all()
    serializer_class = DeliveryOut
    filterset_fields = ["state", "type"]


class Replay(APIView):
    @extend_schema(request=None, responses=DeliveryOut)
    def post(self, request: Request, pk: int) -> Response:
        """Send a webhook again."""
        outbox.replay(Delivery.objects.filter(pk=get_object_or_404(Delivery, pk=pk).pk))
        return Response(DeliveryOut(Delivery.objects.get(pk=pk)).data)
