"""Each key's requests a minute, counted in the database so that every process shares the count."""

import time
from threading import Lock

from django.db.models import Case, F, Q, When

from moderation.accounts.models import ApiKey

_SHARES = 100  # a process takes one at a time, so that few requests write

_lock = Lock()
_taken: dict[str, tuple[int, int]] = {}  # by key's digest: a minute, and its requests left here


def seconds_to_wait(key: ApiKey) -> int:
    """Count one request. 0 if it may go ahead."""
    minute, second = divmod(int(time.time()), 60)
    with _lock:
        at, left = _taken.get(key.digest, (0, 0))
        if at == minute and left:
            _taken[key.digest] = minute, left - 1
            return 0
    share = max(key.per_minute // _SHARES, 1)
    is_spent = key.minute >= minute and key.used + share > key.per_minute
    has_room = Q(minute__lt=minute) | Q(used__lte=F("per_minute") - share)
    used = Case(When(minute__lt=minute, then=share), default=F("used") + share)
    if is_spent or not ApiKey.objects.filter(has_room, pk=key.pk).update(minute=minute, used=used):
        return 60 - second
    with _lock:
        at, left = _taken.get(key.digest, (0, 0))
        _taken[key.digest] = minute, share - 1 + (left if at == minute else 0)
    return 0
