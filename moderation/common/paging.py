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


def page_of(
    request: HttpRequest, items: Any, loaded_from: QuerySet[Any] | None = None
) -> "Page[Any]":
    """With `loaded_from`, `items` only finds the ids, so that a costly filter runs once."""
    asked, pages = request.GET.get("page", "")[:9], _Pages(items, PAGE_SIZE)
    pages.limit = (int(asked if asked.isdecimal() else 0) * PAGE_SIZE // _AHEAD + 1) * _AHEAD
    if loaded_from is None:
        return pages.get_page(asked)
    ids = list(items.values_list("pk", flat=True)[: pages.limit])
    pages.count = len(ids)
    page = pages.get_page(asked)
    shown = ids[(page.number - 1) * PAGE_SIZE :][:PAGE_SIZE]
    rows = loaded_from.in_bulk(shown)
    page.object_list = [rows[pk] for pk in shown if pk in rows]
    return page


def back(request: HttpRequest, otherwise: str) -> str:
    """The page that a form was on."""
    asked = request.POST.get("next") or request.GET.get("next", "")
    return asked if url_has_allowed_host_and_scheme(asked, None) else otherwise
