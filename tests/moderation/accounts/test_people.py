import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError
from django.test import RequestFactory

from moderation.accounts.models import User
from moderation.accounts.services import create_first_admin, create_user
from tests.moderation.helpers import command
from tests.support import PASSWORD


def sign_in(**given):
    return authenticate(RequestFactory().post("/"), **given)


def test_an_admin_adds_a_person_with_two_roles(signed_in, admin):
    form = {"username": "مراجعة", "password": PASSWORD, "roles": ["moderator", "annotator"]}
    signed_in(admin).post("/people/", form)
    assert sign_in(username="مراجعة", password=PASSWORD).roles == [
        "moderator",
        "annotator",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"username": "ADMIN"}, "already has that username"),
        ({"username": "<b>"}, "valid username"),
        ({"password": "12345678"}, "too common"),
        ({"roles": []}, "required"),
    ],
)
def test_a_bad_form_says_why(signed_in, admin, change, cause):
    form = {"username": "new", "password": PASSWORD, "roles": ["moderator"]} | change
    assert cause in signed_in(admin).post("/people/", form).text
    assert User.objects.count() == 1


@pytest.mark.parametrize("form", [{"roles": "admin"}, {"roles": "moderator", "is_active": "on"}])
def test_the_last_admin_stays(signed_in, admin, form):
    assert "needs one active admin" in signed_in(admin).post(f"/people/{admin.pk}/", form).text
    assert User.objects.filter(is_admin=True, is_active=True).exists()


def test_deactivating_ends_a_sign_in(signed_in, admin, moderator):
    theirs = signed_in(moderator)
    signed_in(admin).post(f"/people/{moderator.pk}/", {"roles": "moderator"})
    assert theirs.get("/review/").url.startswith("/sign-in/")


@pytest.mark.parametrize(("typed", "works"), [("", PASSWORD), ("another phrase", "another phrase")])
def test_an_admin_may_reset_a_password(signed_in, admin, moderator, typed, works):
    form = {"roles": "moderator", "is_active": "on", "password": typed}
    signed_in(admin).post(f"/people/{moderator.pk}/", form)
    assert sign_in(username="Moderator", password=works) == moderator


def test_the_first_admin_is_made_once_and_takes_no_one_elses_name():
    create_user(username="admin", roles=["moderator"], password=PASSWORD)
    user, password = create_first_admin()
    assert sign_in(username="admin2", password=password) == user
    assert create_first_admin() is None


def test_add_user_prints_a_working_password():
    password = command("add_user", "lead", "--role", "admin", "--role", "moderator").strip()
    assert sign_in(username="lead", password=password).roles == [
        "admin",
        "moderator",
    ]
    with pytest.raises(CommandError, match="already"):
        command("add_user", "lead", "--role", "admin")
