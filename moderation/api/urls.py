from django.urls import path
from rest_framework.views import APIView

from moderation.accounts.access import Can, allow
from moderation.api import views

_ENDPOINTS: dict[str, type[APIView]] = {
    "retrains": views.Retrains,
    "jobs/<int:pk>": views.OneJob,
    "jobs/<int:pk>/cancel": views.Cancel,
    "models": views.Models,
    "models/<int:pk>": views.OneModel,
    "models/<int:pk>/promote": views.Promote,
    "models/<int:pk>/evaluations": views.Evaluations,
    "thresholds/<slug:name>": views.Threshold,
}

# A key admits the caller, not a session.
urlpatterns = [
    path(f"api/v1/{route}", allow(Can.VISIT)(view.as_view()), name=f"api_{view.__name__.lower()}")
    for route, view in _ENDPOINTS.items()
]
