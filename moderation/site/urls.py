from django.urls import include, path
from django.views.i18n import set_language

from moderation.accounts.access import Can, allow
from moderation.site import health, views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("status/", views.status, name="status"),
    path("system/", views.system, name="system"),
    path("metrics", allow(Can.VISIT)(health.Metrics.as_view()), name="api_metrics"),
    path("language/", allow(Can.VISIT)(set_language), name="language"),
    path("", include("moderation.api.urls")),
    path("", include("moderation.exchange.urls")),
    path("", include("moderation.review.urls")),
    path("", include("moderation.annotation.urls")),
    path("", include("moderation.learning.urls")),
    path("", include("moderation.jobs.urls")),
    path("", include("moderation.accounts.urls")),
]
