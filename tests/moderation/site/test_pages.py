import re

import polib
import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from moderation.accounts.services import create_first_admin
from moderation.jobs import workers
from moderation.jobs.models import Queue
from tests.moderation.helpers import add_post, command, retrain
from tests.support import ROOT

SECTIONS = """
/ /review/ /review/escalated/ /review/appeals/ /label/ /label/mine/ /adjudicate/ /batches/
/batches/new/ /labellers/ /tasks/ /posts/ /model/ /model/recipes/ /sources/ /dashboard/
/transparency/ /log/ /policy/ /rules/ /jobs/ /people/ /comfort/ /try/ /keys/ /webhooks/
/api/docs/ /privacy/ /system/
""".split()  # noqa: SIM905


@pytest.mark.parametrize(("language", "direction"), [("en", "ltr"), ("ar", "rtl")])
def test_every_section_opens_on_an_empty_home(signed_in, language, direction):
    client = signed_in(create_first_admin()[0])
    client.post("/language/", {"language": language})
    for path in SECTIONS:
        response = client.get(path, follow=True)
        assert response.status_code == 200
        assert f'<html lang="{language}" dir="{direction}"' in response.text
        assert "default-src 'self'" in response["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("role", "offers"),
    [
        ("moderator", "Start reviewing"),
        ("annotator", "Start labelling"),
        ("admin", "Get the starter"),
    ],
)
def test_each_role_has_its_own_home(request, signed_in, role, offers):
    page = signed_in(request.getfixturevalue(role)).get("/").text
    assert re.findall("Start reviewing|Start labelling|Get the starter", page) == [offers]


def test_a_banner_names_the_queues_that_have_no_worker(signed_in, moderator):
    client = signed_in(moderator)
    with workers.present(Queue.SCORING), workers.present(Queue.IMPORTS):
        assert "No worker is running for: training." in client.get("/").text
        with workers.present(Queue.TRAINING):
            assert "No worker" not in client.get("/status/").text


def test_what_a_user_wrote_stays_text(signed_in):
    markup = "<img src=x>"
    post = add_post(
        markup,
        source=markup,
        id=markup,
        author=markup,
        link="javascript:go()",
        metadata={markup: markup},
    )
    client = signed_in(create_first_admin()[0])
    for path in (
        "/posts/",
        "/sources/",
        *(f"/{s}/{post.pk}/" for s in ("posts", "review", "label")),
    ):
        page = client.get(path).text
        assert "&lt;img src=x&gt;" in page
        assert markup not in page and 'href="javascript' not in page


def test_every_string_has_arabic_with_the_same_placeholders():
    for entry in polib.pofile(str(ROOT / "moderation/locale/ar/LC_MESSAGES/django.po")):
        assert entry.translated(), entry.msgid
        found = [sorted(re.findall(r"%\(\w+\)s|%%|<bdi>", s)) for s in (entry.msgid, entry.msgstr)]
        assert found[0] == found[1], entry.msgid


def test_the_migrations_match_the_models():
    assert "No changes" in command("makemigrations", "--check", "--dry-run")


def test_a_database_from_a_newer_release_is_refused():
    MigrationRecorder(connection).record_applied("posts", "9999_from_the_future")
    with pytest.raises(CommandError, match="newer Ghirbal"):
        retrain()
