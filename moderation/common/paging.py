from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

PAGE_SIZE = 50


def page_of(request: HttpRequest, items: Any) -> "Page[Any]":
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))
