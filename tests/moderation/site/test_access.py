"""Walks the URLconf, so a new URL fails here until someone says who may open it."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

MODERATORS, ANNOTATORS = {"moderator", "lead"}, {"annotator", "adjudicator"}
EVERYONE = {"admin", *MODERATORS, *ANNOTATORS}
WHO = {
    "healthz language sign_in sign_out": EVERYONE | {"visitor"},
    "home status password comfort posts post model version cell": EVERYONE,
    "model_card threshold evaluation compare": EVERYONE,
    "review review_post decide_many undo note appeals appeal file_appeal": MODERATORS,
    "escalated": {"lead"},
    "dashboard transparency log": {"lead", "admin"},
    "label label_post label_stream label_batch my_labels revise correct_gold": ANNOTATORS,
    "adjudicate adjudicate_post": {"adjudicator"},
    "people person jobs job cancel_job retrain recipes promote schedule measure": {"admin"},
    "set_threshold policy rules rule tasks task labellers set_aside": {"admin"},
    "batches new_batch batch close_batch make_gold": {"admin"},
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
