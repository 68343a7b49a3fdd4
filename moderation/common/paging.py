from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.functional import cached_property
from django.utils.http import url_has_allowed_host_and_scheme

PAGE_SIZE = 50
_AHEAD = 1000


class _Pages(Paginator):  # type: ignore[type-arg]
    """Counting a million rows takes longer than showing fifty, so it stops a little way ahead."""

    limit = 0  # none

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        if not isinstance(rows, QuerySet):
            return len(rows)
        return rows.order_by().values("pk")[: self.limit].count()

    @property
    def is_partial(self) -> bool:
        return 0 < self.limit <= self.count


def page_of(
    request: HttpRequest, items: Any, loaded_from: QuerySet[Any] | None = None
) -> "Page[Any]":
    """With `loaded_from`, `items` only finds the ids, so that a costly filter runs once."""
    asked, pages = request.GET.get("page", "")[:9], _Pages(items, PAGE_SIZE)
    if isinstance(items, QuerySet):
        pages.limit = (int(asked if asked.isdecimal() else 0) * PAGE_SIZE // _AHEAD + 1) * _AHEAD
    if loaded_from is None:
        return pages.get_page(asked)
    pages.object_list = list(items.values_list("pk", flat=True)[: pages.limit])
    page = pages.get_page(asked)
    rows = loaded_from.in_bulk(list(page))
    page.object_list = [rows[pk] for pk in page if pk in rows]
    return page


def back(request: HttpRequest, otherwise: str) -> str:
    """The page that a form was on."""
    asked = request.POST.get("next") or request.GET.get("next", "")
    return asked if url_has_allowed_host_and_scheme(asked, None) else otherwise
