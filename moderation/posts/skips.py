"""The posts that a person has passed over. They stay in line for everyone else."""

from django.http import HttpRequest

_REMEMBERED = 500


def skipped(request: HttpRequest, purpose: str) -> list[int]:
    return list(request.session.get(f"skipped:{purpose}", []))


def skip(request: HttpRequest, purpose: str, post_id: int) -> None:
    request.session[f"skipped:{purpose}"] = [*skipped(request, purpose), post_id][-_REMEMBERED:]


def forget(request: HttpRequest, purpose: str) -> None:
    request.session.pop(f"skipped:{purpose}", None)
