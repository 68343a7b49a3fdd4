from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.functional import cached_property
from django.utils.http import url_has_allowed_host_and_scheme

PAGE_SIZE = 50
_AHEAD = 2000


class _Pages(Paginator):  # type: ignore[type-arg]
    """Counting a million rows takes longer than showing fifty, so it stops a little way ahead."""

    limit = 0

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        if not isinstance(rows, QuerySet):
            return len(rows)
        return rows.order_by().values("pk")[: self.limit].count()

    @property
    def is_partial(self) -> bool:
        return isinstance(self.object_list, QuerySet) and self.count >= self.limit


def page_of(request: HttpRequest, items: Any) -> "Page[Any]":
    asked, pages = request.GET.get("page", "")[:9], _Pages(items, PAGE_SIZE)
    pages.limit = (int(asked if asked.isdecimal() else 0) * PAGE_SIZE // _AHEAD + 1) * _AHEAD
    return pages.get_page(asked)


def back(request: HttpRequest, otherwise: str) -> str:
    """The page that a form was on."""
    asked = request.POST.get("next") or request.GET.get("next", "")
    return asked if url_has_allowed_host_and_scheme(asked, None) else otherwise
