"""Reports, decisions, appeals and the policy."""

from dataclasses import asdict, replace
from typing import Any

import django_filters as filters
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from moderation.accounts.models import ApiKey
from moderation.api.base import Scope
from moderation.api.fields import IdFilter, MomentFilter, Several, Strict, Text, optional, valid
from moderation.posts.models import Post
from moderation.posts.services import MAX_ID, MAX_NAME
from moderation.review import appeals, figures, policy, remarks, transparency
from moderation.review.models import Appeal, Decision, Report, Rule
from moderation.review.shapes import DecisionOut, PostName


class AboutPost(Strict):
    source = Text(MAX_NAME, trim_whitespace=True)  # type: ignore[assignment]
    external_id = Text(MAX_ID, trim_whitespace=True)


def post_named(asked: dict[str, Any]) -> int:
    """The id of the current revision. It takes the two names out of `asked`."""
    posts = Post.objects.filter(
        source__name=asked.pop("source"), external_id=asked.pop("external_id")
    )
    if pk := posts.filter(is_current=True).values_list("pk", flat=True).first():
        return pk
    raise exceptions.NotFound("That source has no post with that external_id. Submit it first.")


class ByPost(filters.FilterSet):  # type: ignore[misc]
    post = IdFilter()
    source = filters.CharFilter("post__source__name")
    external_id = filters.CharFilter("post__external_id")


class ByPostAndTime(ByPost):
    since = MomentFilter("created_at", "gte")


class ReportIn(AboutPost):
    reporter = optional(MAX_ID, help_text="Your id for the reader, who then counts once.")
    reason = optional(remarks.MAX_TEXT)


class ReportOut(serializers.ModelSerializer[Report]):
    post = PostName()

    class Meta:
        model = Report
        fields = ["id", "post", "reporter", "reason", "created_at"]


class Reports(generics.ListAPIView[Report]):
    """Readers' reports."""

    reads, writes = Scope.POSTS, Scope.SUBMIT
    queryset = Report.objects.select_related("post__source")
    serializer_class = ReportOut
    filterset_class = ByPostAndTime

    @extend_schema(request=ReportIn, responses={200: ReportOut, 201: ReportOut})
    def post(self, request: Request) -> Response:
        """Pass on a reader's report. It queues the post, or moves it up the queue."""
        asked = valid(ReportIn, request)
        report, is_new = remarks.report(post_id=post_named(asked), **asked)
        return Response(ReportOut(report).data, 201 if is_new else 200)


class DecisionFilters(ByPostAndTime):
    action = filters.ChoiceFilter(choices=Decision.Action.choices)
    reason = filters.CharFilter(help_text="A rule's key.")
    automatic = filters.BooleanFilter("user", "isnull")


class Decisions(generics.ListAPIView[Decision]):
    """Every decision. An undo is a row of its own, whose retracts names the one undone."""

    reads = Scope.POSTS
    queryset = DecisionOut.rows()
    serializer_class = DecisionOut
    filterset_class = DecisionFilters


class AppealIn(AboutPost):
    text = optional(appeals.MAX_TEXT, default="", help_text="The appellant's own words.")


class AppealOut(serializers.ModelSerializer[Appeal]):
    post = PostName(source="decision.post")

    class Meta:
        model = Appeal
        fields = ["id", "post", "decision", "text", "state", "ruling", "response", "created_at"]


class AppealFilters(filters.FilterSet):  # type: ignore[misc]
    post = IdFilter("decision__post")
    source = filters.CharFilter("decision__post__source__name")
    external_id = filters.CharFilter("decision__post__external_id")
    state = filters.ChoiceFilter(choices=Appeal.State.choices)


class Appeals(generics.ListAPIView[Appeal]):
    """Appeals, with the reply to each that is decided."""

    reads, writes = Scope.POSTS, Scope.SUBMIT
    queryset = Appeal.objects.select_related("decision__post__source")
    serializer_class = AppealOut
    filterset_class = AppealFilters

    @extend_schema(request=AppealIn, responses={200: AppealOut, 201: AppealOut})
    def post(self, request: Request) -> Response:
        """Appeal against the decision on a post. Each decision has one appeal."""
        asked, key = valid(AppealIn, request), request.auth
        assert isinstance(key, ApiKey)
        appeal, is_new = appeals.file(post_id=post_named(asked), text=asked["text"], by=key)
        return Response(AppealOut(appeal).data, 201 if is_new else 200)


class RuleOut(serializers.ModelSerializer[Rule]):
    class Meta:
        model = Rule
        fields = ["key", "names", "texts", "task", "is_retired"]


class Rules(generics.ListAPIView[Rule]):
    """The rules that posts are removed under."""

    reads = Scope.READ
    queryset = Rule.objects.all()
    serializer_class = RuleOut
    pagination_class = None


def _share(**options: Any) -> serializers.FloatField:
    return serializers.FloatField(
        min_value=0.001, max_value=0.9999, allow_null=True, required=False, **options
    )


class Line(Strict):
    signal = Text(100, help_text="A task's key, or TASK:CLASS.")
    source = serializers.IntegerField(allow_null=True, required=False)  # type: ignore[assignment]
    review_at, remove_at = _share(), _share()


class WordList(Strict):
    name = Text(60)
    words = Several(child=Text(200), max_length=policy.MAX_WORDS)
    action = Text(
        50, required=False, help_text="review, alert, or the key of a rule to remove under."
    )


class AppealTexts(Strict):
    en, ar = optional(1000), optional(1000)


class Terms(Strict):
    hold = serializers.BooleanField(required=False)
    review_unjudged = serializers.BooleanField(required=False)
    hurry = serializers.BooleanField(required=False)
    alert_at = _share()
    audit_share = serializers.FloatField(min_value=0, max_value=1, required=False)
    reports = serializers.IntegerField(min_value=1, max_value=10**6, required=False)
    severity = serializers.DictField(
        child=serializers.IntegerField(min_value=0, max_value=policy.MAX_SEVERITY), required=False
    )
    lines = Several(child=Line(), max_length=100, required=False)
    word_lists = Several(child=WordList(), max_length=100, required=False)
    appeal_texts = AppealTexts(required=False)


class Policy(APIView):
    @extend_schema(responses=Terms)
    def get(self, request: Request) -> Response:
        """The policy in force. A task's usual score for review is under thresholds."""
        return Response(asdict(policy.current()))

    @extend_schema(request=Terms, responses=Terms)
    def patch(self, request: Request) -> Response:
        """Replace the parts that are given."""
        asked = valid(Terms, request)
        given = policy.Terms.of(asked)
        policy.save(
            terms=replace(policy.current(), **{n: getattr(given, n) for n in asked}), review_at={}
        )
        return self.get(request)


class Days(serializers.Serializer[Any]):
    first = serializers.DateField()
    last = serializers.DateField(required=False, help_text="Today by default.")


class Figure(serializers.Serializer[Any]):
    section, key, measure = (serializers.CharField() for _ in range(3))
    value, low, high = (serializers.FloatField(allow_null=True) for _ in range(3))


class Figures(serializers.Serializer[Any]):
    results = Figure(many=True)


class Transparency(APIView):
    reads = Scope.POSTS

    @extend_schema(parameters=[Days], responses=Figures)
    def get(self, request: Request) -> Response:
        """The transparency report for a period."""
        (days := Days(data=request.query_params)).is_valid(raise_exception=True)
        period = figures.period_of(**{"last": timezone.localdate(), **days.validated_data})
        return Response({"results": [row._asdict() for row in transparency.rows(period)]})
