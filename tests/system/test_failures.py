"""Kills, outages and backups, with real processes."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Event

import pytest

from benchmarks import chaos
from benchmarks.harness import Caller, Home, Moderator, Visitor, wait_for
from tests.support import PASSWORD, ROOT, SAMPLE, backed

pytestmark = pytest.mark.slow

STORED = """[
    [json.dumps(row, sort_keys=True, default=str) for row in model.objects.values_list()]
    for model in (Post, Annotation, Label, GoldLabel, Decision, QueueItem, Prediction, Rule, Task)
]"""


def ready(home):
    home.run("add_user", "one", "--role=moderator", "--password-stdin", stdin=PASSWORD)
    return home.run("add_key", "site").strip()


def on_broker(home, statement):
    with closing(sqlite3.connect(home.path / "broker.sqlite3", timeout=30)) as file:
        file.execute(statement)


def test_nothing_acknowledged_is_lost_when_each_process_is_killed(stack):
    found = chaos.run(stack, stack.backing, posts=1500, kills=3 + len(stack.backing))
    assert found.decisions > 10 and found == chaos.Losses(1500, found.decisions, found.kills)


def test_with_the_broker_down_work_is_accepted_and_drains_afterwards(stack):
    key = ready(stack)
    with stack.serve("--sample") as server:
        stack.run("train", "--recipe=nb", "--promote")
        api, moderator = Caller(server, key), Moderator(Visitor(server, "one", PASSWORD))
        api.post("posts", source="site", external_id="before", text="صباح الخير")
        wait_for(lambda: api.get("posts?source=site")["results"][0]["prediction"])
        # A job that was sent before the outage would score the posts that come during it.
        wait_for(lambda: stack.ask("Job.objects.active().values_list('pk')") == [])
        if stack.backing:
            stack.backing[1].stop()
        else:
            on_broker(stack, "CREATE TRIGGER down INSERT ON kombu_message BEGIN SELECT gone(); END")
        started = time.monotonic()
        for number in range(5):
            api.post("posts", source="site", external_id=number, text=f"يا غبي {number}")
            assert moderator.decide()
        assert time.monotonic() - started < 30, "they do not wait for it"
        assert not api.get("posts?source=site")["results"][0]["prediction"], "it was down"
        if stack.backing:
            stack.backing[1].start()
        else:
            on_broker(stack, "DROP TRIGGER down")
        wait_for(lambda: all(p["prediction"] for p in api.get("posts?source=site")["results"]), 150)
        assert len({each["post"]["id"] for each in api.get("decisions")["results"]}) >= 5


def test_a_kill_while_a_model_is_saved_leaves_the_live_one(stack):
    stack.run("import_posts", SAMPLE, "--source", "feed")
    stack.run("train", "--recipe=fast")
    before = stack.run("score", SAMPLE)
    dying = """
import os
from django.core.management import call_command
os.fsync = lambda file: os.kill(os.getpid(), 9)
call_command("train", "--recipe=fast", "--seed=1", "--promote")
"""
    assert stack.attempt("shell", "-c", dying).returncode == -9
    assert any((stack.path / "models").glob(".saving-*")) and stack.run("score", SAMPLE) == before
    stack.run("shell", "-c", "Job.objects.update(heartbeat_at='2020-01-01T00:00Z')")  # time passes
    stack.run("train", "--recipe=fast", "--seed=1")
    assert not any((stack.path / "models").glob(".saving-*"))


def test_a_backup_under_load_restores_into_the_other_database(stack, tmp_path):
    key, stop, file = ready(stack), Event(), tmp_path / "backup.zip"
    with stack.serve("--sample") as server, ThreadPoolExecutor() as pool, ExitStack() as stopping:
        api, moderator = Caller(server, key), Moderator(Visitor(server, "one", PASSWORD))

        def load():
            while not stop.is_set():
                number = time.monotonic_ns()
                api.post(
                    "posts", source="site", external_id=number, text=f"يا غبي {number} ا{number}"
                )
                moderator.decide()

        loading = pool.submit(load)
        stopping.callback(stop.set)
        early = wait_for(lambda: api.get("decisions")["results"])
        stack.run("backup", file)
        newest = api.get("posts?limit=1")["results"][0]["id"]
        wait_for(lambda: api.get("posts?limit=1")["results"][0]["id"] > newest)
    loading.result()
    other = Home(tmp_path / "other")
    with backed(other, wanted=not stack.backing):
        assert "Restored" in other.run("restore", file)
        now, then = stack.ask(STORED), other.ask(STORED)
        assert len(now[0]) > len(then[0]) > 600 and len(then[4]) >= len(early)
        for table in (1, 3, 4, 6, 7, 8):  # those whose rows never change
            assert set(then[table]) <= set(now[table])
        decided = other.ask("Decision.objects.values_list('post', flat=True)")
        removed = other.ask("Post.objects.filter(outcome='remove').values_list('pk', flat=True)")
        assert sorted(decided) == sorted(removed), "it is of one moment"
        assert other.run("score", SAMPLE) == stack.run("score", SAMPLE)
        assert "added" in other.run("import_posts", SAMPLE, "--source", "more")
        assert "in use" in other.attempt("restore", file).stderr


def test_the_first_released_backup_still_restores(stack):
    """It holds the sample's first 60 posts and a model of them. Never make it again."""
    stack.run("restore", ROOT / "tests/system/released/backup-1.zip")
    counts = "[m.objects.count() for m in (Post, Decision, Prediction, User)]"
    assert stack.ask(counts) == [60, 1, 60, 1] and '"scores"' in stack.run("score", SAMPLE)


def test_a_damaged_backup_is_refused_and_leaves_the_home_empty(home, tmp_path):
    whole = (ROOT / "tests/system/released/backup-1.zip").read_bytes()
    for content in (whole[:-100], whole[:3000] + b"x" * 20 + whole[3020:]):
        (file := tmp_path / "backup.zip").write_bytes(content)
        assert "not a whole backup" in home.attempt("restore", file).stderr
    file.write_bytes(whole)
    assert "60 posts" in home.run("restore", file)
