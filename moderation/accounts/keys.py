"""Keys for the API. Only a hash is stored, so a key is shown once."""

import secrets
from collections.abc import Collection
from hashlib import sha256

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.accounts.models import ApiKey
from moderation.common.errors import Refused
from moderation.common.rows import Lookup

MAX_RATE = 10**9
_BY_DIGEST = Lookup(
    ApiKey, "id name digest scopes per_minute minute used", "digest = %s AND revoked_at IS NULL"
)


def _digest(key: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing.
    return sha256(key.encode(errors="replace")).hexdigest()


def create_key(*, name: str, scopes: Collection[str], per_minute: int = ApiKey.USUAL_RATE) -> str:
    if not 0 < per_minute <= MAX_RATE:
        raise Refused(f"A key may make from 1 to {MAX_RATE:,} requests a minute.")
    if not 0 < len(name.strip()) <= 100:
        raise Refused("A key's name has 1 to 100 characters.")
    key = f"ghb_{secrets.token_urlsafe(32)}"
    fields = {"digest": _digest(key), "scopes": sorted(set(scopes)), "per_minute": per_minute}
    if not ApiKey.objects.get_or_create(name=name.strip(), revoked_at=None, defaults=fields)[1]:
        raise Refused(_("The name “%(name)s” is in use.") % {"name": name})
    audit.record(gettext_noop("Added a key"), name, scopes=fields["scopes"])
    return key


def revoke_key(*, name: str) -> None:
    if not ApiKey.objects.filter(name=name, revoked_at=None).update(revoked_at=timezone.now()):
        names = ApiKey.objects.filter(revoked_at=None).values_list("name", flat=True)
        raise Refused(f"There is no key named {name}. Keys: {', '.join(names) or 'none'}.")
    audit.record(gettext_noop("Revoked a key"), name)


def find_key(key: str) -> ApiKey | None:
    return _BY_DIGEST.first(_digest(key))
