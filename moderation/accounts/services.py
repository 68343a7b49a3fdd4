from collections.abc import Collection
from itertools import count

from axes.utils import reset
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit, sign_ins
from moderation.accounts.models import Role, User
from moderation.common.errors import Refused

_NEEDS: dict[str, str] = {Role.LEAD: Role.MODERATOR, Role.ADJUDICATOR: Role.ANNOTATOR}


def new_password() -> str:
    return get_random_string(20, "abcdefghjkmnpqrstuvwxyz23456789")  # nothing easy to misread


def user_named(name: str) -> User:
    if user := User.objects.filter(username__iexact=name).first():
        return user
    raise Refused(_("Nobody has the username “%(name)s”.") % {"name": name})


def create_user(*, username: str, roles: Collection[str], password: str) -> User:
    user = User(username=User.normalize_username(username))
    if User.objects.filter(username__iexact=user.username).exists():
        raise Refused(_("Someone already has that username."))
    return update_user(user=user, roles=roles, password=password)


def update_user(
    *, user: User, roles: Collection[str], is_active: bool = True, password: str | None = None
) -> User:
    if not roles:
        raise Refused(_("Choose at least one role."))
    roles = {*roles, *(_NEEDS[role] for role in roles if role in _NEEDS)}
    action = gettext_noop("Changed a person") if user.pk else gettext_noop("Added a person")
    was_admin = user.is_admin and user.is_active
    for role in Role:
        setattr(user, f"is_{role}", role in roles)
    user.is_active = is_active
    try:
        if password is not None:
            validate_password(password, user)
            user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    with transaction.atomic():
        admins = User.objects.select_for_update().filter(is_admin=True, is_active=True)
        if was_admin and not (user.is_admin and is_active) and len(admins) < 2:
            raise Refused(_("Ghirbal needs one active admin. Make someone else an admin first."))
        user.save()
        if not is_active:
            sign_ins.end(user)
        if password is not None:
            reset(username=user.username.upper().lower())
        changes = {"roles": user.roles, "active": is_active, "new_password": password is not None}
        audit.record(action, user.username, **changes)
    return user


def create_first_admin() -> tuple[User, str] | None:
    """If there is no admin, add one who holds every role, and return the generated password."""
    if User.objects.filter(is_admin=True).exists():
        return None
    names = (f"admin{n}" if n > 1 else "admin" for n in count(1))
    name = next(n for n in names if not User.objects.filter(username__iexact=n).exists())
    password = new_password()
    return create_user(username=name, roles=Role.values, password=password), password
