from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

PAGE_SIZE = 50


def page_of(request: HttpRequest, items: Any) -> "Page[Any]":
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def back(request: HttpRequest, otherwise: str) -> str:
    """The page that a form was on."""
    asked = request.POST.get("next") or request.GET.get("next", "")
    return asked if url_has_allowed_host_and_scheme(asked, None) else otherwise
