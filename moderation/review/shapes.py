"""Decisions as JSON: the same in the API and in webhooks."""

from django.db.models import QuerySet
from rest_framework import serializers

from moderation.posts.models import Post
from moderation.review import policy, statements
from moderation.review.models import Decision


class PostName(serializers.ModelSerializer[Post]):
    source = serializers.CharField(source="source.name")  # type: ignore[assignment]

    class Meta:
        model = Post
        fields = ["id", "source", "external_id", "revision", "is_current", "outcome"]


class DecisionOut(serializers.ModelSerializer[Decision]):
    post = PostName()
    automatic = serializers.SerializerMethodField()
    appeal = serializers.SerializerMethodField(help_text="The appeal that this decides, if any.")
    statement = serializers.SerializerMethodField(
        help_text="Of reasons for a removal, by language."
    )

    class Meta:
        model = Decision
        fields = [
            *("id", "post", "action", "reason", "automatic", "retracts", "appeal", "statement"),
            *("version", "scores", "created_at"),
        ]

    @staticmethod
    def rows() -> QuerySet[Decision]:
        return Decision.objects.select_related("post__source", "ruled")

    def get_automatic(self, decision: Decision) -> bool:
        return decision.user_id is None

    def get_appeal(self, decision: Decision) -> int | None:
        return decision.ruled.pk if hasattr(decision, "ruled") else None

    def get_statement(self, decision: Decision) -> dict[str, str] | None:
        if decision.action != Decision.Action.REMOVE or decision.retracts_id:
            return None
        if "terms" not in self.context:
            self.context["terms"] = policy.current()  # type: ignore[index]
        return statements.statement(
            decision, self.context["terms"], is_final=hasattr(decision, "ruled")
        )
