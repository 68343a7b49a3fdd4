"""What every endpoint shares: keys, scopes, limits, paging and the shape of an error."""

import logging
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core import exceptions as django_exceptions
from django.db import OperationalError
from rest_framework import (
    authentication,
    exceptions,
    negotiation,
    pagination,
    parsers,
    permissions,
    throttling,
)
from rest_framework.request import Request
from rest_framework.response import Response

from classifiers.errors import ClassifierError
from moderation.accounts import audit, limits
from moderation.accounts.keys import find_key
from moderation.accounts.models import ApiKey
from moderation.common import jsons
from moderation.common.errors import NotReady, Refused
from moderation.common.paging import PAGE_SIZE

logger = logging.getLogger(__name__)

Scope = ApiKey.Scope
MAX_PAGE = 1000


class BearerKey(authentication.BaseAuthentication):
    advice = "Send a valid key as: Authorization: Bearer KEY"

    def given(self, request: Request) -> str:
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        return key if scheme.lower() == "bearer" else ""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey]:
        if key := find_key(self.given(request).strip()):
            audit.act_as(key)
            return AnonymousUser(), key
        raise exceptions.AuthenticationFailed(self.advice)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def scope_for(view: Any, method: str) -> str:
    """A view names the scope that reads it and the one that writes. Otherwise it is `admin`."""
    return getattr(view, "reads" if method in permissions.SAFE_METHODS else "writes", Scope.ADMIN)


class HasScope(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        needed = scope_for(view, request.method or "")
        self.message = f"This needs a key with the scope {needed}."
        return isinstance(request.auth, ApiKey) and request.auth.may(needed)


class PerKey(throttling.BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        self._wait = limits.seconds_to_wait(request.auth) if isinstance(request.auth, ApiKey) else 0
        return not self._wait

    def wait(self) -> int:
        return self._wait


class TooLarge(exceptions.APIException):
    status_code = 413
    default_code = "too_large"
    default_detail = f"A body holds at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB."


class Busy(exceptions.APIException):
    status_code = 409
    default_code = "busy"


class Unavailable(exceptions.APIException):
    status_code = 503
    default_code = "unavailable"
    default_detail = "The database is not answering. Try again."
    wait = 5


class BoundedJson(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return jsons.loads(stream.read(), parse_constant=int)  # which refuses NaN and Infinity
        except jsons.TooDeep as error:
            raise exceptions.ParseError(
                f"JSON may be nested {jsons.MAX_DEPTH} deep at most."
            ) from error
        except ValueError as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}") from error


class AlwaysJson(negotiation.DefaultContentNegotiation):
    """Whatever a client says that it accepts, as the services that Ghirbal stands in for do."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]


class NewestFirst(pagination.CursorPagination):
    ordering = "-pk"
    page_size = PAGE_SIZE
    page_size_query_param = "limit"
    max_page_size = MAX_PAGE

    def decode_cursor(self, request: Request) -> pagination.Cursor | None:
        cursor = super().decode_cursor(request)
        position = str(cursor.position if cursor and cursor.position is not None else 0)
        if not (position.isascii() and position.isdecimal() and len(position) < 19):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


def one_shape(error: Exception, context: dict[str, Any]) -> Response | None:
    """The compatible endpoints reshape this."""
    from rest_framework.views import exception_handler  # that module imports this one

    if isinstance(error, django_exceptions.RequestDataTooBig):
        error = TooLarge()
    elif isinstance(error, OperationalError | NotReady):
        logger.warning("Could not answer: %s", error)
        error = Unavailable(str(error) if isinstance(error, NotReady) else None)
    elif isinstance(error, Refused | ClassifierError | django_exceptions.TooManyFieldsSent):
        return Response({"error": {"code": "refused", "message": _writable(str(error))}}, 400)
    if response := exception_handler(error, context):
        if isinstance(error, exceptions.ValidationError):
            found = {"code": "invalid", "message": "See fields.", "fields": response.data}
        else:
            found = {"code": response.data["detail"].code, "message": response.data["detail"]}
        response.data = {"error": _writable(found)}
    return response


def _writable(value: Any) -> Any:
    """A message may quote half an emoji. Of a long list's errors, the first ten do."""
    if isinstance(value, list) and not all(isinstance(each, str) for each in value):
        value = {str(place): each for place, each in enumerate(value) if each}
    if isinstance(value, dict):
        return {_writable(str(key)): _writable(value[key]) for key in list(value)[:10]}
    if isinstance(value, list):
        return [_writable(each) for each in value]
    return str(value)[:500].encode(errors="replace").decode()


def first_problem(error: dict[str, Any]) -> tuple[str | None, str]:
    """Of an error in `one_shape`: the field at fault, if any, and one sentence."""
    path, found = [], error.get("fields", error["message"])
    while isinstance(found, dict):
        path.append(next(iter(found)))
        found = found[path[-1]]
    message = found[0] if isinstance(found, list) else found
    return next(iter(path), None), ": ".join(filter(None, [".".join(path), message]))
