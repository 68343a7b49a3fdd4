"""What every endpoint shares: keys, scopes, paging and the shape of an error."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import authentication, exceptions, pagination, permissions
from rest_framework.request import Request
from rest_framework.response import Response

from classifiers.errors import ClassifierError
from moderation.accounts import audit
from moderation.accounts.keys import find_key
from moderation.accounts.models import ApiKey
from moderation.common.errors import Refused
from moderation.common.paging import PAGE_SIZE


class BearerKey(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey]:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (key := find_key(given.strip())):
            audit.act_as(key)
            return AnonymousUser(), key
        raise exceptions.AuthenticationFailed("Send a valid key as: Authorization: Bearer KEY")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScope(permissions.BasePermission):
    message = "This needs a key with the scope admin."

    def has_permission(self, request: Request, view: Any) -> bool:
        reads = request.method in permissions.SAFE_METHODS
        needed = ApiKey.Scope.READ if reads else ApiKey.Scope.ADMIN
        return isinstance(request.auth, ApiKey) and needed in request.auth.scopes


class NewestFirst(pagination.CursorPagination):
    ordering = "-pk"
    page_size = PAGE_SIZE


def one_shape(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module imports this one

    if isinstance(error, Refused | ClassifierError):
        return Response({"error": {"code": "refused", "message": str(error)}}, 400)
    if response := exception_handler(error, context):
        if isinstance(error, exceptions.ValidationError):
            found = {"code": "invalid", "message": "See fields.", "fields": response.data}
        else:
            found = {"code": response.data["detail"].code, "message": response.data["detail"]}
        response.data = {"error": found}
    return response
