"""Walks the URLconf, so a new URL fails here until someone says who may open it."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from moderation.accounts.keys import create_key

MODERATORS, ANNOTATORS = {"moderator", "lead"}, {"annotator", "adjudicator"}
EVERYONE = {"admin", *MODERATORS, *ANNOTATORS}
WHO = {
    "healthz language sign_in sign_out openapi discovery documentation": EVERYONE | {"visitor"},
    "home status password comfort posts post model version cell": EVERYONE,
    "try_it model_card threshold evaluation compare": EVERYONE,
    "review review_post decide_many undo note appeals appeal file_appeal": MODERATORS,
    "escalated": {"lead"},
    "dashboard transparency log": {"lead", "admin"},
    "label label_post label_stream label_batch my_labels revise correct_gold": ANNOTATORS,
    "adjudicate adjudicate_post": {"adjudicator"},
    "people person jobs job cancel_job retrain recipes promote schedule measure": {"admin"},
    "set_threshold policy rules rule tasks task labellers set_aside": {"admin"},
    "batches new_batch batch close_batch make_gold": {"admin"},
    "import_preview rejected undo_import export privacy system keys revoke_key webhooks webhook": {
        "admin"
    },
    "sources source import add_corpus starter remove_sample": {"admin"},
}
# For each scope but admin, what it opens. A view that reads and writes is listed with its method.
SCOPES = {
    "score": "score moderations analyze",
    "submit": "post:posts manyposts post:reports post:appeals post:labels suggestscore",
    "posts": "get:posts onepost export get:reports decisions get:appeals get:labels transparency",
    "erase": "erase",
    "read": "metrics rules get:tasks get:retrains models onemodel evaluations jobs onejob",
}
ALLOWED = {name: roles for names, roles in WHO.items() for name in names.split()}


def patterns(resolver):
    for each in resolver.url_patterns:
        yield from patterns(each) if isinstance(each, URLResolver) else [each]


def address(pattern):
    names = re.findall(r"\?P<(\w+)>", pattern.pattern.regex.pattern)
    return reverse(pattern.name, kwargs={n: "random" if n == "name" else 99999 for n in names})


@pytest.mark.parametrize("scope", [*SCOPES, "admin"])
def test_each_scope_opens_exactly_its_endpoints_and_no_page(scope):
    key = create_key(name="key", scopes=[scope])
    client, opened = (
        Client(headers={"Authorization": f"Bearer {key}"}),
        SCOPES.get(scope, "").split(),
    )
    for pattern in patterns(get_resolver()):
        if not (name := pattern.name).startswith("api_"):
            is_refused = "/sign-in/?next=" in client.get(address(pattern)).get("Location", "")
            assert is_refused == ("visitor" not in ALLOWED[name]), name
            continue
        for method in ("get", "post", "put", "patch", "delete"):
            if hasattr(pattern.callback.cls, method):
                is_open = scope == "admin" or {name[4:], f"{method}:{name[4:]}"} & set(opened)
                status = getattr(client, method)(address(pattern)).status_code
                assert (status != 403) == bool(is_open), (name, method)


@pytest.mark.parametrize("role", ["visitor", *sorted(EVERYONE)])
@pytest.mark.parametrize("method", ["get", "post"])
def test_each_url_admits_exactly_its_roles(request, signed_in, role, method):
    for pattern in patterns(get_resolver()):
        client = Client() if role == "visitor" else signed_in(request.getfixturevalue(role))
        response = getattr(client, method)(address(pattern))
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
