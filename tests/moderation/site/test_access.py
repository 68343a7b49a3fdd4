"""Walks the URLconf, so a new URL fails here until someone says who may open it."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

EVERYONE = {"admin", "moderator", "annotator"}
WHO = {
    "healthz language sign_in sign_out": EVERYONE | {"visitor"},
    "home status password posts post model version cell": EVERYONE,
    "model_card threshold evaluation compare": EVERYONE,
    "review escalated review_unskip review_post decide undo": {"moderator"},
    "label label_post label_stream label_unskip correct_gold": {"annotator"},
    "people person jobs job cancel_job retrain recipes promote schedule measure set_threshold": {
        "admin"
    },
    "sources source import add_corpus starter remove_sample": {"admin"},
}
ALLOWED = {name: roles for names, roles in WHO.items() for name in names.split()}


def patterns(resolver):
    for each in resolver.url_patterns:
        yield from patterns(each) if isinstance(each, URLResolver) else [each]


@pytest.mark.parametrize("role", ["visitor", *sorted(EVERYONE)])
@pytest.mark.parametrize("method", ["get", "post"])
def test_each_url_admits_exactly_its_roles(request, signed_in, role, method):
    for pattern in patterns(get_resolver()):
        client = Client() if role == "visitor" else signed_in(request.getfixturevalue(role))
        names = re.findall(r"\?P<(\w+)>", pattern.pattern.regex.pattern)
        url = reverse(pattern.name, kwargs={n: "random" if n == "name" else 99999 for n in names})
        response = getattr(client, method)(url)
        if pattern.name.startswith("api_"):
            assert response.status_code == 401, "a session is no key"
            continue
        refused = response.status_code == 403 or "/sign-in/?next=" in response.get("Location", "")
        assert refused == (role not in ALLOWED[pattern.name]), pattern.name


def test_a_form_needs_its_csrf_token(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    assert "This form has expired" in client.post("/sources/remove-sample/").text


def test_a_poll_after_signing_out_reloads_the_page(client):
    assert client.get("/status/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"
