"""Who may open what. A view that names no capability is refused to everyone."""

from collections.abc import Callable
from enum import Enum, auto
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from moderation.accounts import audit
from moderation.accounts.models import Role, User

View = Callable[..., HttpResponseBase]


class Can(Enum):
    VISIT = auto()  # without signing in
    BROWSE = auto()
    REVIEW = auto()
    LEAD = auto()  # decide what is escalated
    OVERSEE = auto()
    LABEL = auto()
    ADJUDICATE = auto()
    ADMINISTER = auto()


_GRANTS = {
    Role.ADMIN: {Can.BROWSE, Can.OVERSEE, Can.ADMINISTER},
    Role.MODERATOR: {Can.BROWSE, Can.REVIEW},
    Role.LEAD: {Can.LEAD, Can.OVERSEE},
    Role.ANNOTATOR: {Can.BROWSE, Can.LABEL},
    Role.ADJUDICATOR: {Can.ADJUDICATE},
}


class Request(HttpRequest):
    """A request from someone who has signed in."""

    user: User


def allow(capability: Can) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def allowed(*args: Any, **kwargs: Any) -> HttpResponseBase:
            return view(*args, **kwargs)

        allowed.__dict__["capability"] = capability
        return allowed

    return decorate


def may(user: User, view: View) -> bool:
    return any(getattr(view, "capability", None) in _GRANTS[role] for role in user.roles)


class AccessMiddleware(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        with audit.acting():
            return super().__call__(request)

    def process_view(self, request: HttpRequest, view: View, *rest: Any) -> HttpResponse | None:
        if getattr(view, "capability", None) is Can.VISIT:
            return None
        if not isinstance(request.user, User):
            if "HX-Request" in request.headers:
                return HttpResponse(status=401, headers={"HX-Refresh": "true"})
            return redirect_to_login(request.get_full_path())
        if not may(request.user, view):
            raise PermissionDenied
        audit.act_as(request.user)
        return None
