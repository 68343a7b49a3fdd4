"""Webhooks: their endpoints, and the events that wait for them. `sender.py` delivers those."""

import base64
import secrets
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.common.errors import Refused
from moderation.jobs import addresses
from moderation.jobs.models import Delivery, Endpoint

KEPT = timedelta(days=30)  # in the log, once it is no longer waiting

Event = tuple[str, int, dict[str, Any]]  # its type, its subject and its data


def add_endpoint(url: str) -> Endpoint:
    try:
        # The validator wants a full stop in a host's name, which one in a private network may lack.
        URLValidator(["http", "https"], regex=r"^https?://[^\s/@]+(/\S*)?\Z")(url)
        addresses.check_literal(url)
    except (ValidationError, ValueError) as error:
        raise Refused(_("Give an http or https address, with no password in it.")) from error
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    endpoint = Endpoint.objects.create(url=url, secret=secret)
    audit.record(gettext_noop("Added a webhook"), endpoint)
    return endpoint


def pause(*, endpoint: Endpoint, paused: bool) -> None:
    Endpoint.objects.filter(pk=endpoint.pk).update(is_paused=paused)
    audit.record(gettext_noop("Changed a webhook"), endpoint, paused=paused)


def remove_endpoint(endpoint: Endpoint) -> None:
    audit.record(gettext_noop("Removed a webhook"), endpoint)
    endpoint.delete()


def publish(events: Callable[[], Iterable[Event]]) -> None:
    """Call it in the transaction that caused them. They are made only if anyone listens."""
    if endpoints := list(Endpoint.objects.values_list("pk", flat=True)):
        Delivery.objects.bulk_create(
            Delivery(endpoint_id=endpoint, type=kind, subject=subject, data=data)
            for kind, subject, data in events()
            for endpoint in endpoints
        )


def replay(deliveries: QuerySet[Delivery]) -> int:
    """Send them again at once, under the same ids."""
    now = timezone.now()
    Endpoint.objects.filter(pk__in=deliveries.values("endpoint"), failures__gt=0).update(
        resting_until=now
    )
    return deliveries.update(state=Delivery.State.PENDING, attempts=0, due_at=now, queued_at=now)


def prune() -> None:
    old = Delivery.objects.filter(
        created_at__lt=timezone.now() - KEPT, queued_at__lt=timezone.now() - KEPT
    )
    Delivery.objects.filter(
        pk__in=old.exclude(state=Delivery.State.PENDING).values("pk")[:1000]
    ).delete()
