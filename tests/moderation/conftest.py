"""A fixed cast, and short ways to put posts and a model in the database."""

import pytest
from django.test import Client
from django.utils import translation

from moderation.accounts.services import create_user
from moderation.exchange import sample
from moderation.learning.versions import live_version
from tests.moderation.helpers import quiet
from tests.support import PASSWORD


@pytest.fixture(autouse=True)
def database_and_home(db, settings, tmp_path):
    settings.HOME = tmp_path
    with translation.override("en"):
        yield


def _person(name, role):
    @pytest.fixture(name=name)
    def fixture():
        return create_user(username=name, roles=[role], password=PASSWORD)

    return fixture


admin = _person("admin", "admin")
moderator = _person("moderator", "moderator")
colleague = _person("colleague", "moderator")
lead = _person("lead", "lead")
annotator = _person("annotator", "annotator")
adjudicator = _person("adjudicator", "adjudicator")


@pytest.fixture
def signed_in():
    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


@pytest.fixture
def version():
    """The sample is loaded, a model of it is live, and the queue is full."""
    sample.set_up(watch=quiet)
    return live_version()
