import json
import logging
import resource
import sqlite3
from contextlib import closing
from datetime import timedelta
from threading import Timer

import pytest
from django.core.management import CommandError
from django.db import OperationalError
from django.db.utils import ConnectionHandler
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from moderation.accounts.keys import create_key
from moderation.exchange import erasure
from moderation.jobs import outbox, workers
from moderation.jobs.models import Delivery
from moderation.learning.models import ModelVersion
from moderation.learning.versions import live_version
from moderation.posts.models import Lease, Post
from moderation.site import precedence
from moderation.site.logs import Formatter
from tests.moderation.helpers import add_post, caller, choose, command, flagged, retrain, work
from tests.support import PASSWORD


def test_metrics_and_the_status_page(signed_in, admin):
    flagged("أول")
    Post.objects.filter(pk=add_post("ثان").pk).update(
        received_at=timezone.now() - timedelta(hours=1)
    )
    client = Client(headers={"Authorization": f"Bearer {create_key(name='p', scopes=['read'])}"})
    with workers.present("scoring", "cuda"):
        families = text_string_to_metric_families(client.get("/metrics").text)
        assert '<code class="tag">cuda' in signed_in(admin).get("/system/").text
    found = {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}
    assert found["ghirbal_backlog_posts", "waiting"] == found["ghirbal_workers", "scoring"] == 1
    assert (
        found[("ghirbal_scoring_lag_seconds",)] >= 3600
        and found["ghirbal_failed_jobs", "train"] == 0
    )


def test_a_log_line_is_json_without_keys_or_text():
    error = ValueError("cannot read نص سري")
    arguments = ("/v1alpha1/comments:analyze?key=abc&q=سري", "ghb_secret", error)
    record = logging.LogRecord("x", 40, "", 0, "%s %s %r", arguments, (ValueError, error, None))
    line = json.loads(Formatter().format(record))
    assert (line["message"], line["error"]) == (
        "/v1alpha1/comments:analyze?… [key] …",
        "Traceback:\nValueError",
    )


def test_wrong_passwords_lock_a_name_at_an_address_until_a_reset(signed_in, admin, moderator):
    def sign_in(name, password, address="192.0.2.1"):
        form = {"username": name, "password": password}
        return Client(REMOTE_ADDR=address).post("/sign-in/", form).status_code

    assert [sign_in(name, "wrong") for name in ["moderator", " Moderator"] * 3] == [200] * 4 + [
        429
    ] * 2
    assert (sign_in("moderator", PASSWORD), sign_in("moderator", PASSWORD, "192.0.2.2")) == (
        429,
        302,
    )
    form = {"roles": "moderator", "is_active": "on", "password": PASSWORD * 2}
    signed_in(admin).post(f"/people/{moderator.pk}/", form)
    assert sign_in("moderator", PASSWORD * 2) == 302


def test_deactivating_ends_sign_ins_and_leases_and_keeps_the_work(signed_in, admin, moderator):
    choose(flagged("أول"), moderator, "keep")
    flagged("ثان")
    (client := signed_in(moderator)).get("/review/")
    assert Lease.objects.exists()
    for form in ({}, {"is_active": "on"}):
        signed_in(admin).post(f"/people/{moderator.pk}/", {"roles": "moderator", **form})
    assert client.get("/review/").status_code == 302
    assert not Lease.objects.exists() and moderator.decision_set.exists()


def test_erasing_an_author_reaches_every_revision_search_exports_and_webhooks(moderator, tmp_path):
    outbox.add_endpoint("https://platform.example/")  # nothing sends in this test
    choose(flagged("سر قديم", id="1"), moderator, "hate")
    add_post("سر جديد", id="1", author="sami")
    add_post("آخر", author="sami", source="other")
    assert Delivery.objects.exists()
    call = caller("site", "erase", "posts")
    assert call("post", "erasures", {"source": "feed", "author": "sami"})[1] == {"erased": 2}
    assert call("post", "erasures", {"source": "feed", "author": "sami"})[1] == {"erased": 0}
    command("export_posts", file := tmp_path / "all.csv")
    assert "سر" not in file.read_text() and call("get", "posts?q=%D8%B3%D8%B1")[1]["results"] == []
    assert Post.objects.count() == 1 and not (
        Delivery.objects.exists() or moderator.decision_set.exists()
    )
    with pytest.raises(CommandError, match="either"):
        command("erase", "--source=other")


def test_an_erasure_reaches_the_next_retrain_and_its_cache(version, tmp_path):
    add_post("بلا تصنيف", id="1")
    assert "Nothing has changed" in command("train", "--recipe=fast")
    (tmp_path / "vectors").mkdir()
    command("erase", "--source=feed", "--id=1")
    assert "Nothing has changed" not in command("train", "--recipe=fast")
    assert not (tmp_path / "vectors").exists()


def test_retention_asks_first_and_spares_what_is_new_waiting_or_labelled(signed_in, admin):
    add_post("قديم")
    kept = [
        flagged("ينتظر"),
        add_post("مصنف", labels={"hate": "no"}),
        add_post("عام", source="c", use="auxiliary"),
    ]
    Post.objects.update(received_at=timezone.now() - timedelta(days=31))
    kept.append(add_post("جديد"))
    client, form = signed_in(admin), {"card": "keep", "days": 30, "spares_labelled": "on"}
    for confirmed, left in (({}, 5), ({"confirmed": "1"}, 4)):
        client.post("/privacy/", form | confirmed)
        erasure.expire_if_due()
        work()
        assert Post.objects.count() == left
    assert set(Post.objects.all()) == set(kept)


def test_a_disk_that_fills_while_a_model_is_saved_leaves_the_live_one(version, tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, before[1]))
    try:
        with pytest.raises(OSError, match="Cannot write"):
            retrain()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [live_version()] == list(ModelVersion.objects.all()) == [version]
    assert list((tmp_path / "models").iterdir()) == [version.path]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 3', '"format": 99', "needs a newer Ghirbal"),
        ('"seed": 0', '"seed": 1', "manifest.json is damaged"),
    ],
)
def test_a_newer_or_altered_manifest_is_refused(version, old, new, cause):
    manifest = version.path / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(CommandError, match=cause):
        command("promote", version.pk)


def test_the_web_server_keeps_asking_for_sqlites_lock_until_its_time_is_up(tmp_path):
    file = tmp_path / "busy.sqlite3"
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": {"timeout": 0.2}}
    web = ConnectionHandler({"default": options})["default"]
    web.connect()
    precedence.go_first(web)
    with closing(sqlite3.connect(file, check_same_thread=False)) as job, closing(web):
        job.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="locked"):
            web.cursor().execute("CREATE TABLE saved (n)")
        options["OPTIONS"]["timeout"] = 30
        Timer(0.1, job.commit).start()
        web.cursor().execute("CREATE TABLE saved (n)")
        assert web.introspection.table_names() == ["saved"]
