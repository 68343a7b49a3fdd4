"""Labels, tasks and batches."""

from typing import Any

import django_filters as filters
from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from moderation.accounts.services import user_named
from moderation.annotation import batches, quality
from moderation.annotation.models import Batch
from moderation.api.base import Scope
from moderation.api.fields import Names, Several, Strict, Text, optional, valid
from moderation.api.v1.review import AboutPost, ByPost, post_named
from moderation.labels import custom
from moderation.labels import services as labels
from moderation.labels.models import Basis, Label, Task
from moderation.posts.models import Picked
from moderation.posts.services import source_named
from moderation.review.shapes import PostName


class LabelOut(serializers.ModelSerializer[Label]):
    post = PostName()

    class Meta:
        model = Label
        fields = ["post", "task", "value", "basis"]


class LabelsIn(AboutPost):
    labels = serializers.DictField(child=Text(50), help_text="By task: yes, no, or a class.")


class Resolved(serializers.Serializer[Any]):
    labels = serializers.DictField(child=serializers.CharField())


class LabelFilters(ByPost):
    task = filters.CharFilter()
    value = filters.CharFilter()
    basis = filters.ChoiceFilter(choices=Basis.choices)


class Labels(generics.ListAPIView[Label]):
    """Resolved labels, the latest to change first. A batch's answers appear once a post has all."""

    reads, writes = Scope.POSTS, Scope.SUBMIT
    queryset = Label.objects.select_related("post__source")
    serializer_class = LabelOut
    filterset_class = LabelFilters

    @extend_schema(request=LabelsIn, responses=Resolved)
    def post(self, request: Request) -> Response:
        """Give labels that your own people made. They count as imported, below any given here."""
        asked = valid(LabelsIn, request)
        post_id = post_named(asked)
        labels.check(asked["labels"])
        labels.import_labels(labels={post_id: asked["labels"]}, picked=Picked.BROWSED)
        return Response({"labels": asked["labels"]})


class TaskIn(Strict):
    names = Names()
    classes = Several(child=Names(), max_length=custom.MOST_CLASSES, required=False)
    within = optional(50, help_text="The key of a task whose yes this one needs.")


class TaskOut(serializers.ModelSerializer[Task]):
    class Meta:
        model = Task
        fields = ["key", "names", "classes", "implies", "parent"]


class Tasks(generics.ListAPIView[Task]):
    """A task with no classes takes yes or no."""

    reads = Scope.READ
    queryset = Task.objects.all()
    serializer_class = TaskOut
    pagination_class = None

    @extend_schema(request=TaskIn, responses={201: TaskOut})
    def post(self, request: Request) -> Response:
        """Add a task."""
        asked = valid(TaskIn, request)
        within = labels.task_named(key) if (key := asked.pop("within", "")) else None
        return Response(TaskOut(custom.add_task(**asked, within=within)).data, 201)


class BatchIn(Strict):
    name = Text(100, trim_whitespace=True)
    tasks = Several(child=Text(50), min_length=1, max_length=100)
    people = Several(child=Text(150), min_length=1, max_length=200, help_text="Usernames.")
    picking = serializers.ChoiceField(Batch.Picking.choices)
    size = serializers.IntegerField(min_value=1, max_value=batches.MAX_SIZE)
    overlap = serializers.IntegerField(min_value=1, max_value=batches.MAX_OVERLAP, required=False)
    blind = serializers.BooleanField(required=False)
    guidelines = optional(batches.MAX_GUIDELINES)
    filter = serializers.DictField(
        child=Text(500),
        required=False,
        help_text="Any of source, q, flagged, label, state and split.",
    )


class BatchOut(serializers.ModelSerializer[Batch]):
    class Meta:
        model = Batch
        fields = ["id", "name", "state", "tasks", "picking", "size", "overlap", "blind", "job"]


class Batches(generics.ListAPIView[Batch]):
    """Batches for annotators."""

    queryset = Batch.objects.prefetch_related("tasks")
    serializer_class = BatchOut
    filterset_fields = ["state"]

    @extend_schema(request=BatchIn, responses={202: BatchOut})
    @transaction.atomic
    def post(self, request: Request) -> Response:
        """Make a batch. Its job picks the posts."""
        asked = valid(BatchIn, request)
        asked["tasks"] = [labels.task_named(key) for key in asked["tasks"]]
        asked["people"] = [user_named(name) for name in asked["people"]]
        if source := asked.get("filter", {}).get("source"):
            asked["filter"]["source"] = str(source_named(source).pk)
        batches.request_picking(batch := batches.create(**asked))
        return Response(BatchOut(batch).data, 202)


class Standing(serializers.Serializer[Any]):
    posts, finished, answers_left, disputed = (serializers.IntegerField() for _ in range(4))
    seconds_left = serializers.FloatField(allow_null=True, help_text="Of one person's work.")
    alpha = serializers.DictField(
        child=serializers.FloatField(allow_null=True), help_text="Krippendorff's, by task."
    )


class BatchInFull(BatchOut):
    progress = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = [*BatchOut.Meta.fields, "progress"]

    @extend_schema_field(Standing)
    def get_progress(self, batch: Batch) -> dict[str, Any]:
        found = quality.quality(batch, done := quality.progress(batch))
        alpha = {each.task.key: each.alpha for each in found.agreement}
        return {**vars(done), "seconds_left": found.seconds_left, "alpha": alpha}


class OneBatch(generics.RetrieveAPIView[Batch]):
    """With its progress and agreement."""

    queryset = Batch.objects.all()
    serializer_class = BatchInFull
