from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.annotation import batches, streams
from moderation.common.remembering import remembered
from moderation.exchange import corpora
from moderation.jobs import workers
from moderation.jobs.models import Job
from moderation.labels.models import Dispute, Label
from moderation.learning import evaluation
from moderation.learning.versions import live_version
from moderation.posts.models import Post, Source
from moderation.review import queue
from moderation.site import health


def _sizes() -> dict[str, int]:
    return {
        "posts": Post.objects.filter(is_current=True).count(),
        "labelled": Label.objects.values("post").distinct().count(),
    }


@allow(Can.BROWSE)
@require_safe
def home(request: Request) -> HttpResponse:
    user, version = request.user, live_version()
    context: dict[str, Any] = {"version": version}
    if user.is_moderator:
        context["review"] = queue.summary(user)
    if user.is_annotator:
        context["labelling"] = streams.summary(user)
        context["batches"] = [(b, batches.left_for(b, user).count()) for b in batches.open_to(user)]
    if user.is_adjudicator:
        context["disputes"] = Dispute.objects.count()
    if user.is_admin:
        context |= {
            **remembered(_sizes),
            "sample": Source.objects.filter(kind=Source.Kind.SAMPLE).first(),
            "starter": None if version and not version.used_sample else corpora.STARTER,
            "headline": evaluation.headline(version) if version else [],
            "jobs": Job.objects.select_related("created_by").order_by("-pk")[:4],
        }
    return render(request, "site/home.html", context)


@allow(Can.BROWSE)
@require_safe
def status(request: Request) -> HttpResponse:
    return render(request, "site/status.html")


@allow(Can.ADMINISTER)
@require_safe
def system(request: Request) -> HttpResponse:
    parts = [
        (_("Database"), connection.display_name),
        (_("Broker"), "SQLite" if settings.BROKER_FILE else "Redis"),
        (_("Storage"), settings.SHARED_STORAGE or settings.HOME),
    ]
    context = {"workers": workers.alive(), "gauges": health.gauges(), "parts": parts}
    return render(request, "site/system.html", context)


@allow(Can.VISIT)
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("no database", content_type="text/plain", status=503)
    return HttpResponse("ok", content_type="text/plain")
