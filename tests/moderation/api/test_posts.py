from urllib.parse import quote

import pytest
from django.test import Client

from moderation.accounts import limits
from moderation.accounts.keys import create_key
from moderation.annotation import answers, batches
from moderation.annotation.models import Batch
from moderation.posts.models import Post, Source
from moderation.review.policy import Line
from tests.moderation.helpers import (
    add_post,
    caller,
    choose,
    command,
    flagged,
    set_policy,
    state_of,
    work,
)

INSULT, GREETING = "اسكت يا حمار يا غبي", "صباح الخير يا أصدقاء"


@pytest.fixture
def call():
    return caller("platform")


def post(text, id="1", **more):
    return {"source": "site", "external_id": id, "text": text, **more}


def test_scoring_stores_nothing(call, version):
    body = call("post", "score", {"texts": [INSULT, "hello", "\ud83d\0"], "explain": True})[1]
    assert body["model"] == {"version": version.pk, "recipe": "fast", "final": True}
    assert [each["cannot_judge"] for each in body["results"]] == [False, True, True]
    assert "حمار" in [INSULT[a:b] for a, b, _ in body["results"][0]["spans"]["offensive"]]
    assert Post.objects.count() == 600


def test_submitting_is_idempotent_and_an_edit_is_queued_again(call, version):
    set_policy(lines=[Line("offensive", remove_at=0.6)])
    replies = [call("post", "posts", post(text)) for text in (GREETING, GREETING, INSULT, GREETING)]
    assert [(status, r["status"], r["revision"], r["outcome"]) for status, r in replies] == [
        (201, "added", 1, "publish"),
        (200, "known", 1, "publish"),
        (201, "edited", 2, "remove"),
        (201, "edited", 3, "hold"),
    ]
    assert replies[2][1]["prediction"]["flags"]["offensive"] and replies[2][1]["model"]["final"]


def test_the_fast_model_answers_and_only_the_whole_one_removes(call, version):
    command("train", "--recipe=nb", "--promote")
    set_policy(lines=[Line("offensive", remove_at=0.5)])
    posts = [{"external_id": n, "text": text} for n, text in enumerate([INSULT, GREETING])]
    before = call("post", "posts/batch", {"source": "site", "posts": posts})[1]["results"]
    work()
    after = call("post", "posts/batch", {"source": "site", "posts": posts})[1]["results"]
    assert [(r["outcome"], r["model"]["recipe"], r["model"]["final"]) for r in before + after] == [
        ("hold", "fast", False),
        ("publish", "fast", False),
        ("remove", "nb", True),
        ("publish", "nb", True),
    ]


def test_without_a_model_posts_are_kept_and_scoring_says_so(call):
    reply = call("post", "posts", post("نص\0", author="sami", metadata={"likes": 3}))[1]
    assert (reply["outcome"], reply["model"], reply["prediction"]) == ("publish", None, None)
    stored = call("get", f"posts/{reply['id']}")[1]
    assert (stored["text"], stored["metadata"], stored["state"]) == (
        "نص\ufffd",
        {"likes": "3"},
        None,
    )
    status, body = call("post", "score", {"texts": ["نص"]})
    assert status == 503 and "no model yet" in body["error"]["message"]


def test_reports_decisions_and_appeals(call, moderator):
    stored, named = (
        flagged("نص", 0.1, source="site", id="1"),
        {"source": "site", "external_id": "1"},
    )
    assert [call("post", "reports", named | {"reporter": "r"})[0] for _ in range(2)] == [201, 200]
    assert state_of(stored)[0] == "waiting" and call("post", "appeals", named)[0] == 400
    choose(stored, moderator, "hate")
    [decision] = call("get", "decisions?action=remove&automatic=false&source=site")[1]["results"]
    assert (decision["post"]["outcome"], set(decision["statement"])) == ("remove", {"en", "ar"})
    assert [call("post", "appeals", named | {"text": "لماذا"})[0] for _ in range(2)] == [201, 200]
    assert call("get", "appeals?state=open")[1]["results"][0]["decision"] == decision["id"]
    assert call("post", "reports", named | {"external_id": "2"})[1]["error"]["code"] == "not_found"


def test_lists_filter_and_page_by_cursor(call):
    posts = [add_post(f"مدرسة {n}", labels={"offensive": "no"}) for n in range(5)]
    add_post("بيت")
    seen, path = [], f"posts?q={quote('مدرسه')}&label=offensive:no&limit=2"
    while path:
        page = call("get", path)[1]
        seen += [each["id"] for each in page["results"]]
        path = page["next"] and page["next"].partition("/api/v1/")[2]
    assert seen == [each.pk for each in reversed(posts)]


def test_a_platforms_labels_are_no_fair_sample(call):
    stored, named = add_post("نص", source="site", id="1"), {"source": "site", "external_id": "1"}
    assert call("post", "labels", named | {"labels": {"hate": "maybe"}})[0] == 400
    assert call("post", "labels", named | {"labels": {"vulgar": "yes"}})[0] == 200
    assert not stored.labels.get().representative
    assert call("get", "labels?task=vulgar")[1]["results"][0]["value"] == "yes"


def test_an_admin_key_makes_a_task_and_a_batch_whose_answers_stay_hidden(annotator, adjudicator):
    call, stored = caller("ops", "admin"), add_post("نص")
    assert call("post", "tasks", {"names": {"en": "Spam", "ar": "إزعاج"}})[1]["key"] == "spam"
    batch = {"name": "x", "tasks": ["spam"], "people": ["annotator", "adjudicator"], "overlap": 2}
    made = call(
        "post", "batches", batch | {"picking": "random", "size": 5, "filter": {"source": "feed"}}
    )[1]
    work()
    item = batches.left_for(Batch.objects.get(), annotator).get()
    answers.give_in_batch(item_id=item.pk, user=annotator, values={"spam": "yes"})
    assert call("get", f"batches/{made['id']}")[1]["progress"]["answers_left"] == 1
    assert (
        call("get", "labels")[1]["results"] == []
        and not call("get", f"posts/{stored.pk}")[1]["labels"]
    )


def test_the_policy_changes_in_part():
    call = caller("ops", "admin")
    call("patch", "policy", {"lines": [{"signal": "hate", "remove_at": 0.99}]})
    terms = call("patch", "policy", {"hold": True})[1]
    assert terms["hold"] and terms["lines"][0]["remove_at"] == 0.99


def test_a_line_for_a_deleted_source_goes_with_the_next_change():
    call, source = caller("ops", "admin"), Source.objects.create(name="old", kind="upload")
    lines = [{"signal": "hate", "source": source.pk, "review_at": 0.3}]
    assert call("patch", "policy", {"lines": lines})[0] == 200
    source.delete()
    status, terms = call("patch", "policy", {"hold": True})
    assert status == 200 and terms["lines"] == []
    assert call("patch", "policy", {"lines": lines})[0] == 400


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (
            {"source": "site", "posts": [{"external_id": 1, "text": "نص"}] * 1001},
            400,
            "1000 elements",
        ),
        ({"source": "site", "posts": [{"external_id": 1, "text": "نص"}] * 2}, 400, "same id"),
        ({"source": "site", "posts": [{"external_id": 1, "text": "ن" * 50_001}]}, 400, "50000"),
        ({"source": "site", "posts": [{"external_id": 1, "text": " "}]}, 400, "blank"),
        ({"source": "site", "posts": [{"id": 1, "text": "نص"}]}, 400, "no such field"),
        ("null", 400, "non_field_errors"),
        ("[" * 100_000, 400, "32 deep"),
        (" " * (10 * 2**20 + 1), 413, "10 MB"),
    ],
    ids=range(8),
)
def test_input_past_a_limit_is_refused_and_stores_nothing(call, body, status, cause):
    found, reply = call("post", "posts/batch", body)
    assert found == status and cause in str(reply["error"]) and not Post.objects.exists()


def test_a_keys_rate_is_shared_between_processes(monkeypatch):
    monkeypatch.setattr(limits.time, "time", lambda: 1_800_000_015)
    key = create_key(name="slow", scopes=["read"], per_minute=200)
    client = Client(headers={"Authorization": f"Bearer {key}"})
    assert client.get("/api/v1/rules").status_code == 200
    limits._taken.clear()  # as another process would start
    statuses = [(last := client.get("/api/v1/rules")).status_code for _ in range(199)]
    assert statuses == [200] * 198 + [429]
    assert (last["Retry-After"], last.json()["error"]["code"]) == ("45", "throttled")
    monkeypatch.setattr(limits.time, "time", lambda: 1_800_000_060)
    assert client.get("/api/v1/rules").status_code == 200


def test_keys_are_made_and_revoked_on_their_page(signed_in, admin):
    client = signed_in(admin)
    page = client.post("/keys/", {"name": "site", "scopes": "read", "per_minute": 9})
    api = Client(headers={"Authorization": f"Bearer {page.context['made']}"})
    assert api.get("/api/v1/nothing").json()["error"]["code"] == "not_found"
    assert page.context["made"] not in client.get("/keys/").text
    client.post(f"/keys/{page.context['keys'][0].pk}/revoke/")
    assert api.get("/api/v1/rules").status_code == 401


def test_since_takes_any_offset_and_refuses_a_moment_before_the_calendar():
    add_post("نص")
    call = caller("reader")
    assert len(call("get", "posts?since=2020-01-01T00:00-17:34")[1]["results"]) == 1
    assert call("get", "decisions?since=0001-01-01T00:00%2B03:00")[0] == 400
