"""What django-axes needs to throttle sign-ins, and ending those of a deactivated person."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from moderation.accounts.models import User


def username(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """Every spelling that signs in counts together."""
    typed = (credentials or request.POST).get("username") or ""
    return User.normalize_username(typed).strip().upper().lower()


def address(request: HttpRequest) -> str:
    """Behind the proxy, the one that it added: a client can forge those before it."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_TLS else ""
    for given in (forwarded.rpartition(",")[2].strip(), request.META.get("REMOTE_ADDR", "")):
        with suppress(ValueError):
            return str(ip_address(given))
    return "0.0.0.0"


def locked_out(request: HttpRequest, *rest: Any) -> HttpResponse:
    minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
    return render(request, "accounts/locked.html", {"minutes": minutes}, status=429)


def end(user: User) -> None:
    """Otherwise they would work again if the person were reactivated."""
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    user.lease_set.all().delete()
