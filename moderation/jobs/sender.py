"""Delivers the outbox. It runs beside the scheduler, so it needs no broker and delays no worker."""

import base64
import hmac
import json
import logging
import time
from datetime import timedelta
from typing import Any, NoReturn

import urllib3
from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone
from urllib3.exceptions import HTTPError, NewConnectionError

from moderation.common.errors import Refused
from moderation.jobs import addresses
from moderation.jobs.models import Delivery, Endpoint

logger = logging.getLogger(__name__)

TIMEOUT = 10  # seconds for a receiver to answer
GIVE_UP_AFTER = timedelta(days=7)
_LONGEST_WAIT = 300  # seconds between attempts
_TURN = 5  # seconds for one endpoint, before the others have theirs
_CLAIM = timedelta(seconds=_TURN + 3 * TIMEOUT)
_IDLE = 0.5
_LOGGED = 10


def run() -> NoReturn:
    while True:
        try:
            sent = send_due()
        except Exception:
            logger.exception("Could not send webhooks.")
            connection.close()
            sent = 0
            time.sleep(TIMEOUT)
        time.sleep(0 if sent else _IDLE)


def _back_off(failures: int) -> timedelta:
    return timedelta(seconds=min(2 ** min(failures, 20), _LONGEST_WAIT))


def send_due() -> int:
    """One turn for each endpoint. Returns how many attempts reached a receiver."""
    reached = 0
    for endpoint in Endpoint.objects.filter(is_paused=False, resting_until__lte=timezone.now()):
        row = Endpoint.objects.filter(pk=endpoint.pk)
        claim = row.filter(resting_until=endpoint.resting_until)
        if not (due := _due(endpoint)) or not claim.update(resting_until=timezone.now() + _CLAIM):
            continue
        ends, failures = time.monotonic() + _TURN, 0
        for delivery in due:
            if not _attempt(endpoint, delivery):
                failures = endpoint.failures + 1
                break
            reached += 1
            endpoint.failures = 0
            if time.monotonic() > ends:
                break
        rest = _back_off(failures) if failures else timedelta()
        row.update(failures=failures, resting_until=timezone.now() + rest)
    return reached


def _due(endpoint: Endpoint) -> list[Delivery]:
    pending = endpoint.deliveries.filter(state=Delivery.State.PENDING)
    earlier = pending.filter(subject=OuterRef("subject"), pk__lt=OuterRef("pk"))
    return list(
        pending.filter(~Exists(earlier), due_at__lte=timezone.now()).order_by("due_at")[:100]
    )


def _attempt(endpoint: Endpoint, delivery: Delivery) -> bool:
    """Whether the receiver answered at all."""
    status = 0
    try:
        result = str(status := _post(endpoint.url, *signed(endpoint.secret, delivery)))
    except (HTTPError, OSError, UnicodeError, Refused) as error:
        result = str(error.__cause__ or error)[:200]
    now = timezone.now()
    state = (
        Delivery.State.PENDING
        if now < delivery.queued_at + GIVE_UP_AFTER
        else Delivery.State.FAILED
    )
    Delivery.objects.filter(pk=delivery.pk).update(
        state=Delivery.State.DELIVERED if 200 <= status < 300 else state,
        attempts=delivery.attempts + 1,
        log=[*delivery.log, {"at": now.isoformat(), "result": result}][-_LOGGED:],
        due_at=now + _back_off(delivery.attempts + 1),
    )
    return bool(status)


def signed(secret: str, delivery: Delivery) -> tuple[bytes, dict[str, str]]:
    """The body and the headers, as the Standard Webhooks specification has them."""
    event = {"type": delivery.type, "timestamp": delivery.created_at.isoformat()}
    body = json.dumps({**event, "sequence": delivery.pk, "data": delivery.data}).encode()
    sent = {"webhook-id": str(delivery.event_id), "webhook-timestamp": str(int(time.time()))}
    key = base64.b64decode(secret.removeprefix("whsec_"))
    digest = hmac.digest(key, ".".join([*sent.values(), ""]).encode() + body, "sha256")
    signature = {"webhook-signature": "v1," + base64.b64encode(digest).decode()}
    return body, {"Content-Type": "application/json", "User-Agent": "Ghirbal", **sent, **signature}


def _post(address: str, body: bytes, headers: dict[str, str]) -> int:
    url = urllib3.util.parse_url(address)
    host, is_tls = url.host or "", url.scheme == "https"
    port = url.port or (443 if is_tls else 80)
    tls: dict[str, Any] = {"server_hostname": host.strip("[]")} if is_tls else {}
    kind = urllib3.HTTPSConnectionPool if is_tls else urllib3.HTTPConnectionPool
    left = addresses.resolve(host, port)
    while True:
        try:
            with kind(left.pop(0), port, timeout=urllib3.Timeout(total=TIMEOUT), **tls) as pool:
                options: Any = {"redirect": False, "retries": False, "preload_content": False}
                reply = pool.urlopen(
                    "POST", url.request_uri, body, {**headers, "Host": url.netloc or ""}, **options
                )
                reply.close()
                return reply.status
        except NewConnectionError:
            if not left:
                raise
