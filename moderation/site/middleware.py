from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from moderation.exchange.files import MAX_BYTES, too_large

Handler = Callable[[HttpRequest], HttpResponse]

_FORM_FIELDS = 2**16  # bytes
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def page_headers(get_response: Handler) -> Handler:
    """Pages run only Ghirbal's own files, and no cache keeps the posts that they show."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def size_limit(get_response: Handler) -> Handler:
    """Django would write an upload of any size to disk before a view could refuse it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        is_api = request.path.startswith(("/api/", "/v1"))  # which has a lower limit of its own
        if not is_api and length.isdecimal() and int(length) > MAX_BYTES + _FORM_FIELDS:
            return HttpResponse(too_large(), "text/plain; charset=utf-8", status=413)
        return get_response(request)

    return middleware
