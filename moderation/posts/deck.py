"""What the desks share: a hand of two posts, kept full by `static/js/deck.js`.

The script shows the next post at once and sends the answer behind it, with the posts that it still
holds. The reply tops up the hand. Without the script, each answer loads the page again.
"""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from moderation.posts.leases import HAND, Line, Row

_REMEMBERED = 500  # skipped posts


def _skipped(request: HttpRequest, purpose: str) -> list[int]:
    return list(request.session.get(f"skipped:{purpose}", []))


def skip(request: HttpRequest, purpose: str, subject: int) -> None:
    """It stays in line for everyone else."""
    request.session[f"skipped:{purpose}"] = [*_skipped(request, purpose), subject][-_REMEMBERED:]


def unskip(request: HttpRequest, purpose: str, subject: int | None = None) -> None:
    """One post, or all."""
    left = [each for each in _skipped(request, purpose) if subject not in (None, each)]
    request.session[f"skipped:{purpose}"] = left


def is_scripted(request: HttpRequest) -> bool:
    return "X-Holding" in request.headers


def wants_page(request: HttpRequest) -> HttpResponse | None:
    """After an answer sent without the script, the way back to the desk."""
    if request.method == "POST" and not is_scripted(request):
        return redirect(request.get_full_path())
    return None


def deal(request: HttpRequest, line: Line[Row]) -> tuple[list[Row], dict[str, Any]]:
    """The new rows, and what `parts/deck.html` needs besides their turns."""
    named = request.headers.get("X-Holding", "").split(",")[:HAND]
    holding = [int(each) for each in named if each.isdecimal() and len(each) < 19]
    skipped = _skipped(request, line.purpose)
    rows, lost = line.deal(holding, skipped)
    context: dict[str, Any] = {"lost": lost, "holding": len(holding) - len(lost)}
    if not rows and not context["holding"]:
        context |= {"skipped": line.about(skipped).exists(), "held": line.rows.exists()}
    return rows, context


def show(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    frame = "parts/reply.html" if is_scripted(request) else "base.html"
    return render(request, template, {**context, "frame": frame})
