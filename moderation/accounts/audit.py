"""The audit log: who changed how Ghirbal behaves. Decisions and labels keep their own history."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from moderation.accounts.models import ApiKey, AuditEntry, User

Actor = User | ApiKey | None  # nobody is a command, or the schedule

_actor: ContextVar[Actor] = ContextVar("actor", default=None)


@contextmanager
def acting() -> Iterator[None]:
    """One request or job. `act_as` holds until it ends."""
    token = _actor.set(None)
    try:
        yield
    finally:
        _actor.reset(token)


def act_as(actor: Actor) -> None:
    _actor.set(actor)


def person() -> User | None:
    return actor if isinstance(actor := _actor.get(), User) else None


def record(action: str, subject: object = "", **detail: Any) -> None:
    """`action` is in English, marked with `gettext_noop`. Never pass a post's text or a secret."""
    actor = _actor.get()
    AuditEntry.objects.create(
        user=person(),
        key=actor if isinstance(actor, ApiKey) else None,
        action=action,
        subject=str(subject),
        detail=detail,
    )
