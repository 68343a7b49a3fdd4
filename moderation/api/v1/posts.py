"""Scoring, submitting and reading posts."""

from typing import Any

import django_filters as filters
from django.db.models import Prefetch, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifiers.recipes import FAST
from moderation.api.base import Scope
from moderation.api.fields import MomentFilter, Several, Strict, Text, optional, valid
from moderation.common.downloads import download
from moderation.exchange import erasure, exporting
from moderation.learning import predictions
from moderation.learning.models import ModelVersion, Prediction
from moderation.learning.versions import require_live_version
from moderation.posts.models import Outcome, Post, Split
from moderation.posts.services import MAX_ID, MAX_NAME, Incoming, source_named
from moderation.review import intake
from moderation.review.filters import matching
from moderation.review.models import QueueItem
from moderation.review.shapes import PostName

_SAID = ("scores", "flags", "classes", "cannot_judge")
_MAX_DETAILS = 100


class Scores(serializers.Serializer[Any]):
    scores = serializers.DictField(
        child=serializers.FloatField(), help_text="By task, the probability of yes."
    )
    flags = serializers.DictField(
        child=serializers.BooleanField(), help_text="By task, whether it reaches the threshold."
    )
    classes = serializers.DictField(
        child=serializers.DictField(child=serializers.FloatField()),
        help_text="By multi-class task, each class's probability.",
    )
    cannot_judge = serializers.BooleanField(
        help_text="It has too little Arabic, so its scores mean nothing."
    )


class Explained(Scores):
    spans = serializers.DictField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.FloatField())),
        help_text="With explain: by flagged task, [start, end, weight] of the words behind it.",
    )


class Speaker(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    recipe = serializers.CharField(help_text="Which of the version's models spoke.")
    final = serializers.BooleanField(help_text="False if the whole ensemble may yet say otherwise.")


def speaker(version: ModelVersion, stored: predictions.Scored | None = None) -> dict[str, Any]:
    """Of a stored prediction, which in a backlog may be the fast model's, or else of that model."""
    recipe = version.recipe if stored and list(stored["votes"]) != [FAST] else FAST
    return {
        "version": version.pk,
        "recipe": recipe,
        "final": bool(stored) or version.recipe == FAST,
    }


class ScoreIn(Strict):
    texts = Several(child=Text(allow_blank=True), min_length=1, max_length=intake.MAX_BATCH)
    explain = serializers.BooleanField(default=False)


class ScoreOut(serializers.Serializer[Any]):
    model = Speaker()
    results = Explained(many=True)


class Score(APIView):
    writes = Scope.SCORE

    @extend_schema(request=ScoreIn, responses=ScoreOut)
    def post(self, request: Request) -> Response:
        """Score texts with the live version's fast model. Nothing is stored."""
        asked, version = valid(ScoreIn, request), require_live_version()
        records = predictions.at_once(version, asked["texts"], explained=asked["explain"])
        results = [{name: record[name] for name in (*_SAID, "spans")} for record in records]
        return Response({"model": speaker(version), "results": results})


class NewPost(Strict):
    external_id = Text(MAX_ID, trim_whitespace=True, help_text="Your own id for the post.")
    text = Text()
    author, thread, article, link = optional(), optional(), optional(), optional()
    posted_at = serializers.DateTimeField(required=False, allow_null=True)
    metadata = serializers.DictField(child=Text(allow_blank=True), required=False)

    def validate_text(self, text: str) -> str:
        if not text.strip():
            self.fields["text"].fail("blank")
        return text

    def validate_posted_at(self, at: Any) -> Any:
        if at and not 1970 <= at.year < 3000:
            raise serializers.ValidationError("The year is out of range.")
        return at

    def validate_metadata(self, details: dict[str, str]) -> dict[str, str]:
        if len(details) > _MAX_DETAILS:
            raise serializers.ValidationError(f"A post has at most {_MAX_DETAILS} details.")
        return {Text().to_internal_value(name)[:MAX_ID]: value for name, value in details.items()}


class PostIn(NewPost):
    source = Text(MAX_NAME, trim_whitespace=True, help_text="It is made if it is new.")  # type: ignore[assignment]


class PostsIn(Strict):
    source = Text(MAX_NAME, trim_whitespace=True, help_text="It is made if it is new.")  # type: ignore[assignment]
    posts = Several(child=NewPost(), min_length=1, max_length=intake.MAX_BATCH)


class Accepted(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    external_id = serializers.CharField()
    revision = serializers.IntegerField()
    status = serializers.ChoiceField(["added", "edited", "known"])
    outcome = serializers.ChoiceField(Outcome.choices)
    model = Speaker(allow_null=True, help_text="Null while there is no model.")
    prediction = Scores(allow_null=True)


class AllAccepted(serializers.Serializer[Any]):
    results = Accepted(many=True)


def _submit(source: str, posts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    replies = intake.submit(source=intake.feed_named(source), posts=[Incoming(**p) for p in posts])
    return [
        {
            **{
                name: getattr(reply.post, name)
                for name in ("id", "external_id", "revision", "outcome")
            },
            "status": reply.status,
            "model": reply.version
            and speaker(reply.version, reply.record if reply.is_final else None),
            "prediction": reply.record and {name: reply.record[name] for name in _SAID},
        }
        for reply in replies
    ]


class Stored(Scores, serializers.ModelSerializer[Prediction]):
    class Meta:
        model = Prediction
        fields = [*_SAID, "votes", "spans", "version", "scored_at"]


class PostOut(PostName):
    prediction = Stored(allow_null=True)
    state = serializers.ChoiceField(
        QueueItem.State.choices, source="queue_item.state", allow_null=True
    )
    labels = serializers.SerializerMethodField()

    class Meta:
        model = Post
        fields = [
            *PostName.Meta.fields,
            *("text", "author", "thread", "article", "link", "posted_at", "metadata", "split"),
            *("received_at", "prediction", "state", "labels"),
        ]

    def get_labels(self, post: Any) -> dict[str, str]:
        return {label.task_id: label.value for label in post.own_labels}


class PostFilters(filters.FilterSet):  # type: ignore[misc]
    source = filters.CharFilter("source__name")
    external_id = filters.CharFilter()
    outcome = filters.ChoiceFilter(choices=Outcome.choices)
    since = MomentFilter("received_at", "gte")
    q = filters.CharFilter(method="as_browsed", max_length=500, help_text="Words to search for.")
    flagged = filters.ChoiceFilter(
        method="as_browsed", choices=[(v, v) for v in ("yes", "no", "cannot_judge")]
    )
    label = filters.CharFilter(method="as_browsed", help_text="TASK:VALUE, or none.")
    state = filters.ChoiceFilter(method="as_browsed", choices=QueueItem.State.choices)
    split = filters.ChoiceFilter(choices=Split.choices)

    def as_browsed(self, posts: QuerySet[Post], name: str, value: str) -> QuerySet[Post]:
        return matching({name: value}, posts)


_POSTS = Post.objects.select_related("source", "prediction", "queue_item").prefetch_related(
    Prefetch("labels", to_attr="own_labels")
)


class Posts(generics.ListAPIView[Post]):
    """The current revisions."""

    reads, writes = Scope.POSTS, Scope.SUBMIT
    queryset = _POSTS.filter(is_current=True)
    serializer_class = PostOut
    filterset_class = PostFilters

    @extend_schema(request=PostIn, responses={200: Accepted, 201: Accepted})
    def post(self, request: Request) -> Response:
        """Submit a post, and learn what to do with it. A new text for a known id is an edit."""
        post = valid(PostIn, request)
        [reply] = _submit(post.pop("source"), [post])
        return Response(reply, 200 if reply["status"] == "known" else 201)


class ManyPosts(APIView):
    writes = Scope.SUBMIT

    @extend_schema(request=PostsIn, responses=AllAccepted)
    def post(self, request: Request) -> Response:
        """Submit up to 1,000 posts. All are stored or none, and the results are in their order."""
        return Response({"results": _submit(**valid(PostsIn, request))})


class OnePost(generics.RetrieveAPIView[Post]):
    """Any revision."""

    reads = Scope.POSTS
    queryset = _POSTS
    serializer_class = PostOut


class Export(generics.GenericAPIView[Post]):
    reads = Scope.POSTS
    queryset = Post.objects.filter(is_current=True)
    filterset_class = PostFilters
    pagination_class = None

    @extend_schema(
        filters=True,
        parameters=[OpenApiParameter("extension", str, "path", enum=["csv", "xlsx", "jsonl"])],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, extension: str) -> HttpResponseBase:
        """Every matching post as a file, with labels, scores and decisions."""
        name = f"posts.{extension}"
        return download(name, exporting.export(self.filter_queryset(self.get_queryset()), name))


class ErasureIn(Strict):
    source = Text(MAX_NAME, trim_whitespace=True)  # type: ignore[assignment]
    external_id = optional(MAX_ID)
    author = optional(help_text="In place of external_id: every post of theirs.")


class Erased(serializers.Serializer[Any]):
    erased = serializers.IntegerField(help_text="Each revision counts.")


class Erase(APIView):
    writes = Scope.ERASE

    @extend_schema(request=ErasureIn, responses=Erased)
    def post(self, request: Request) -> Response:
        """Erase a post, or all of an author's, with their labels and decisions."""
        asked = valid(ErasureIn, request)
        return Response(
            {"erased": erasure.erase_on_request(source_named(asked.pop("source")), **asked)}
        )
