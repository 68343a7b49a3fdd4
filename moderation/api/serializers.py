from typing import Any

from rest_framework import serializers

from classifiers.recipes import RECIPES
from moderation.jobs.models import Job
from moderation.learning import evaluation, gate
from moderation.learning.models import Evaluation, ModelVersion
from moderation.learning.retraining import MAX_SEED


class Strict(serializers.Serializer[Any]):
    """A misspelt field is an error, where it would otherwise fall back to a default."""

    def validate(self, attrs: Any) -> Any:
        if strays := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError({strays[0]: "There is no such field."})
        return attrs


class RetrainIn(Strict):
    recipe = serializers.ChoiceField(list(RECIPES), required=False)
    settings = serializers.DictField(required=False)
    target = serializers.CharField(max_length=100, required=False, allow_blank=True)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, required=False)
    force = serializers.BooleanField(required=False)

    def validate_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        if not all(isinstance(value, str | int | float) for value in settings.values()):
            raise serializers.ValidationError("A setting is text, a number, true or false.")
        return settings


class ThresholdIn(Strict):
    at = serializers.FloatField(required=False)
    precision = serializers.FloatField(required=False)

    def validate(self, attrs: Any) -> Any:
        if len(super().validate(attrs)) != 1:
            raise serializers.ValidationError("Give either at or precision.")
        return attrs


class JobOut(serializers.ModelSerializer[Job]):
    seconds_left = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "state", "params", "step", "progress", "seconds_left", "log"),
            *("result", "error", "created_at", "started_at", "finished_at"),
        ]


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


class EvaluationOut(serializers.ModelSerializer[Evaluation]):
    gold_set = serializers.CharField(source="gold_set.name")
    figures = serializers.SerializerMethodField()

    class Meta:
        model = Evaluation
        fields = ["id", "gold_set", "task", "report", "figures", "trained_on", "is_current"]

    def get_figures(self, result: Evaluation) -> dict[str, Any]:
        return evaluation.as_json(evaluation.all_figures(result.task.spec, result.cells))
