"""Retrains, model versions, their evaluations and thresholds."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifiers.recipes import RECIPES
from moderation.api.base import Busy, Scope
from moderation.api.fields import Strict, Text, optional, valid
from moderation.api.v1.jobs import JobOut
from moderation.jobs.models import Job
from moderation.learning import evaluation, gate, retraining, thresholds, versions
from moderation.learning.models import Evaluation, ModelVersion
from moderation.posts.services import MAX_NAME


class RetrainIn(Strict):
    recipe = serializers.ChoiceField(list(RECIPES), required=False)
    settings = serializers.DictField(required=False)
    target = optional(MAX_NAME, help_text="The source to tune for.")
    seed = serializers.IntegerField(min_value=0, max_value=retraining.MAX_SEED, required=False)
    force = serializers.BooleanField(required=False, help_text="Train though nothing has changed.")

    def validate_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        if not all(isinstance(value, str | int | float) for value in settings.values()):
            raise serializers.ValidationError("A setting is text, a number, true or false.")
        if any(value in (float("inf"), float("-inf")) for value in settings.values()):
            raise serializers.ValidationError("A number is too large.")
        clean = Text().to_internal_value
        return {clean(k): clean(v) if isinstance(v, str) else v for k, v in settings.items()}


class Retrains(generics.ListAPIView[Job]):
    """The jobs of retrains."""

    reads = Scope.READ
    queryset = Job.objects.filter(kind=Job.Kind.TRAIN)
    serializer_class = JobOut
    filterset_fields = ["state"]

    @extend_schema(request=RetrainIn, responses={202: JobOut})
    def post(self, request: Request) -> Response:
        """Start a retrain. A recipe's settings are checked by its job."""
        asked = valid(RetrainIn, request)
        if running := retraining.under_way():
            raise Busy(f"Job {running.pk} is training, and only one runs at a time.")
        if not asked.keys() & {"recipe", "settings"}:
            asked |= retraining.repeating(versions.live_version())
        return Response(JobOut(retraining.request_training(user=None, **asked)).data, 202)


class VersionOut(serializers.ModelSerializer[ModelVersion]):
    gate = serializers.SerializerMethodField()

    class Meta:
        model = ModelVersion
        fields = [
            *("id", "recipe", "settings", "seed", "target", "device", "thresholds", "metrics"),
            *("contributions", "gate", "is_live", "created_at", "promoted_at", "pruned_at"),
        ]

    def get_gate(self, version: ModelVersion) -> dict[str, Any] | None:
        return {**version.gate, "message": gate.explain(version.gate)} if version.gate else None


class Models(generics.ListAPIView[ModelVersion]):
    """Model versions."""

    reads = Scope.READ
    queryset = ModelVersion.objects.defer("findings", "on_dev")
    serializer_class = VersionOut
    filterset_fields = ["is_live", "recipe"]


class OneModel(generics.RetrieveAPIView[ModelVersion]):
    """One version."""

    reads = Scope.READ
    queryset = ModelVersion.objects.all()
    serializer_class = VersionOut


class Promote(APIView):
    @extend_schema(request=None, responses=VersionOut)
    def post(self, request: Request, pk: int) -> Response:
        """Make a version live, whatever the gate said."""
        versions.promote(version=get_object_or_404(ModelVersion, pk=pk))
        versions.request_rescoring()
        return Response(VersionOut(ModelVersion.objects.get(pk=pk)).data)


class EvaluationOut(serializers.ModelSerializer[Evaluation]):
    gold_set = serializers.CharField(source="gold_set.name")
    figures = serializers.SerializerMethodField()

    class Meta:
        model = Evaluation
        fields = ["id", "gold_set", "task", "report", "figures", "trained_on", "is_current"]

    def get_figures(self, result: Evaluation) -> dict[str, Any]:
        return evaluation.as_json(evaluation.all_figures(result.task.spec, result.cells))


class Evaluations(generics.ListAPIView[Evaluation]):
    """A version's results on each gold set and task."""

    reads = Scope.READ
    queryset = Evaluation.objects.select_related("task", "gold_set")
    serializer_class = EvaluationOut
    filterset_fields = ["task"]

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> Any:
        version = get_object_or_404(ModelVersion, pk=self.kwargs["pk"])
        return super().filter_queryset(queryset.filter(version=version))


class ThresholdIn(Strict):
    at = serializers.FloatField(required=False)
    precision = serializers.FloatField(required=False, help_text="To reach on dev, in place of at.")

    def validate(self, attrs: Any) -> Any:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either at or precision.")
        return attrs


class ThresholdOut(serializers.Serializer[Any]):
    task = serializers.CharField()
    at = serializers.FloatField()


class Threshold(APIView):
    @extend_schema(request=ThresholdIn, responses=ThresholdOut)
    def put(self, request: Request, name: str) -> Response:
        """Set the score from which a task flags live posts."""
        asked = valid(ThresholdIn, request)
        return self._set(name, asked.get("at"), asked.get("precision"))

    @extend_schema(responses={200: ThresholdOut})
    def delete(self, request: Request, name: str) -> Response:
        """Follow the live version's own threshold again."""
        return self._set(name, None, None)

    def _set(self, task: str, at: float | None, precision: float | None) -> Response:
        used = thresholds.set_threshold(task=task, value=at, precision=precision)
        versions.request_rescoring()
        return Response({"task": task, "at": used})
