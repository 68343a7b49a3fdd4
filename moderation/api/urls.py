from typing import Any

from django.urls import path, re_path
from rest_framework import exceptions, permissions
from rest_framework.views import APIView

from moderation.accounts.access import Can, allow
from moderation.api import pages
from moderation.api.compatible import openai, perspective
from moderation.api.v1 import jobs, labels, models, posts, review

_V1: dict[str, type[APIView]] = {
    "score": posts.Score,
    "posts": posts.Posts,
    "posts/batch": posts.ManyPosts,
    "posts/<int:pk>": posts.OnePost,
    "exports/posts.<slug:extension>": posts.Export,
    "erasures": posts.Erase,
    "reports": review.Reports,
    "decisions": review.Decisions,
    "appeals": review.Appeals,
    "rules": review.Rules,
    "policy": review.Policy,
    "transparency": review.Transparency,
    "labels": labels.Labels,
    "tasks": labels.Tasks,
    "batches": labels.Batches,
    "batches/<int:pk>": labels.OneBatch,
    "retrains": models.Retrains,
    "models": models.Models,
    "models/<int:pk>": models.OneModel,
    "models/<int:pk>/promote": models.Promote,
    "models/<int:pk>/evaluations": models.Evaluations,
    "thresholds/<slug:name>": models.Threshold,
    "jobs": jobs.Jobs,
    "jobs/<int:pk>": jobs.OneJob,
    "jobs/<int:pk>/cancel": jobs.Cancel,
    "deliveries": jobs.Deliveries,
    "deliveries/<int:pk>/replay": jobs.Replay,
}
_ENDPOINTS = {f"api/v1/{route}": view for route, view in _V1.items()} | {
    "v1/moderations": openai.Moderations,
    "v1alpha1/comments:analyze": perspective.Analyze,
    "v1alpha1/comments:suggestscore": perspective.SuggestScore,
}


class Missing(APIView):
    permission_classes = [permissions.AllowAny]
    schema = None

    def http_method_not_allowed(self, *arguments: Any, **options: Any) -> Any:
        raise exceptions.NotFound("There is no such endpoint. See /api/docs/.")


# A key admits the caller, not a session.
urlpatterns = [
    *(
        path(route, allow(Can.VISIT)(view.as_view()), name=f"api_{view.__name__.lower()}")
        for route, view in _ENDPOINTS.items()
    ),
    path("api/v1/openapi.json", pages.openapi, name="openapi"),
    re_path("^api/v1/", allow(Can.VISIT)(Missing.as_view()), name="api_missing"),
    path("$discovery/rest", allow(Can.VISIT)(perspective.discovery), name="discovery"),
    path("api/docs/", pages.documentation, name="documentation"),
    path("try/", pages.try_it, name="try_it"),
    path("keys/", pages.key_list, name="keys"),
    path("keys/<int:pk>/revoke/", pages.revoke_key, name="revoke_key"),
    path("webhooks/", pages.webhooks, name="webhooks"),
    path("webhooks/<int:pk>/", pages.webhook, name="webhook"),
]
