"""Retrains, jobs, models and thresholds. `docs/api.md` describes them."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from moderation.api import serializers
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.learning import retraining, thresholds, versions
from moderation.learning.models import Evaluation, ModelVersion


def _valid(kind: type[serializers.Strict], request: Request) -> dict[str, Any]:
    given = kind(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


class Retrains(generics.ListAPIView[Job]):
    queryset = Job.objects.filter(kind=Job.Kind.TRAIN)
    serializer_class = serializers.JobOut

    def post(self, request: Request) -> Response:
        asked = _valid(serializers.RetrainIn, request)
        if running := retraining.under_way():
            message = f"Job {running.pk} is training, and only one runs at a time."
            return Response({"error": {"code": "busy", "message": message}}, 409)
        if not asked.keys() & {"recipe", "settings"}:
            asked |= retraining.repeating(versions.live_version())
        job = retraining.request_training(user=None, **asked)
        return Response(serializers.JobOut(job).data, status.HTTP_202_ACCEPTED)


class OneJob(generics.RetrieveAPIView[Job]):
    queryset = Job.objects.filter(kind__in=[Job.Kind.TRAIN, Job.Kind.MEASURE, Job.Kind.SCORE])
    serializer_class = serializers.JobOut


class Cancel(APIView):
    def post(self, request: Request, pk: int) -> Response:
        jobs.cancel(job=get_object_or_404(Job, pk=pk))
        return Response(serializers.JobOut(Job.objects.get(pk=pk)).data)


class Models(generics.ListAPIView[ModelVersion]):
    queryset = ModelVersion.objects.defer("findings", "on_dev")
    serializer_class = serializers.VersionOut


class OneModel(generics.RetrieveAPIView[ModelVersion]):
    queryset = ModelVersion.objects.all()
    serializer_class = serializers.VersionOut


class Promote(APIView):
    def post(self, request: Request, pk: int) -> Response:
        versions.promote(version=get_object_or_404(ModelVersion, pk=pk))
        versions.request_rescoring()
        return Response(serializers.VersionOut(ModelVersion.objects.get(pk=pk)).data)


class Evaluations(generics.ListAPIView[Evaluation]):
    serializer_class = serializers.EvaluationOut

    def get_queryset(self) -> Any:
        version = get_object_or_404(ModelVersion, pk=self.kwargs["pk"])
        return version.evaluations.select_related("task", "gold_set")


class Threshold(APIView):
    def put(self, request: Request, name: str) -> Response:
        asked = _valid(serializers.ThresholdIn, request)
        return self._set(name, asked.get("at"), asked.get("precision"))

    def delete(self, request: Request, name: str) -> Response:
        return self._set(name, None, None)

    def _set(self, task: str, at: float | None, precision: float | None) -> Response:
        used = thresholds.set_threshold(task=task, value=at, precision=precision)
        versions.request_rescoring()
        return Response({"task": task, "at": used})
