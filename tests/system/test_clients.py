"""Other people's clients, against a live server."""

import json
import shlex
import subprocess
from html import unescape
from urllib.request import Request, urlopen

import openai
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

from benchmarks.harness import Home, Moderator, Visitor, free_port, wait_for
from tests.receiver import receiving
from tests.support import PASSWORD

INSULT, GREETING = "اسكت يا حمار يا غبي", "صباح الخير يا أصدقاء"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("clients") / "home", {"GHIRBAL_PRIVATE_WEBHOOKS": "1"})
    home.run(
        "add_user", "all", "--role=admin", "--role=moderator", "--password-stdin", stdin=PASSWORD
    )
    return home


@pytest.fixture(scope="module")
def server(home):
    with home.serve("--sample") as server:
        server.key = home.run("add_key", "site").strip()
        yield server
        assert server.key not in server.output and "Traceback" not in server.output


def get(server, path):
    request = Request(
        f"{server.url}/api/v1/{path}", headers={"Authorization": f"Bearer {server.key}"}
    )
    with urlopen(request) as response:
        return json.load(response)["results"]


def test_openais_client(server):
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.key)
    rude, calm, foreign = client.moderations.create(input=[INSULT, GREETING, "hello"]).results
    assert (rude.flagged, rude.categories.harassment, calm.flagged) == (True, True, False)
    assert rude.category_scores.harassment > 0.5 > calm.category_scores.harassment
    assert (
        rude.category_applied_input_types.sexual == [] and "sexual" in rude.unsupported_categories
    )
    assert foreign.cannot_judge and foreign.category_applied_input_types.harassment == []
    parts = [{"type": "text", "text": text} for text in (GREETING, INSULT)]
    assert len(client.moderations.create(model="omni-moderation-latest", input=parts).results) == 1
    with pytest.raises(openai.BadRequestError, match="only text"):
        client.moderations.create(input=[{"type": "image_url", "image_url": {"url": "data:,"}}])
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").moderations.create(input=INSULT)


@pytest.fixture
def comments(server):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=server.key,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
    ).comments()


def about(text, *names, **more):
    return {"comment": {"text": text}, "requestedAttributes": {name: {} for name in names}, **more}


def test_googles_client_analyzes_stores_and_suggests(server, comments):
    as_coral = about(f"😀 {GREETING}. {INSULT}", "TOXICITY", languages=["en"], doNotStore="true")
    as_coral["requestedAttributes"]["THREAT"] = {"scoreThreshold": 0.99}
    reply = comments.analyze(
        body=as_coral | {"spanAnnotations": True, "clientToken": "7"}
    ).execute()
    [(name, scores)] = reply["attributeScores"].items()
    calm, rude = scores["spanScores"]
    assert (name, scores["summaryScore"]["type"], reply["clientToken"]) == (
        "TOXICITY",
        "PROBABILITY",
        "7",
    )
    assert (
        calm["score"]["value"] < 0.5 < rude["score"]["value"] and calm["end"] == len(GREETING) + 4
    )
    comments.analyze(body=about(INSULT, "INSULT", do_not_store=True)).execute()
    assert get(server, "posts?source=perspective") == []

    comments.analyze(body=about(GREETING, "TOXICITY")).execute()
    feedback = {"TOXICITY": {"summaryScore": {"value": 0}}}
    comments.suggestscore(
        body={"comment": {"text": GREETING}, "attributeScores": feedback}
    ).execute()
    [stored] = get(server, "posts?source=perspective")
    assert (stored["text"], stored["labels"]) == (GREETING, {"offensive": "no"})


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (about("", "TOXICITY"), "COMMENT_EMPTY"),
        (about("ن" * 11_000, "TOXICITY"), "COMMENT_TOO_LONG"),
        (about(INSULT), "NO_REQUESTED_ATTRIBUTES"),
        (about("you fool", "TOXICITY"), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (about(INSULT, "SEVERE_TOXICITY"), "INVALID_REQUEST"),
        ({"comment": []}, "INVALID_REQUEST"),
    ],
)
def test_perspectives_errors(comments, body, kind):
    with pytest.raises(HttpError) as caught:
        comments.analyze(body=body).execute()
    assert (caught.value.status_code, caught.value.error_details[0]["errorType"]) == (400, kind)


def test_an_attribute_that_is_not_modelled_can_be_dropped(comments):
    body = about(INSULT, "TOXICITY", "FLIRTATION", dropUnsupportedAttributes=True, doNotStore=True)
    assert list(comments.analyze(body=body).execute()["attributeScores"]) == ["TOXICITY"]


def test_the_curl_command_of_try_it_runs_as_shown(server):
    text = f"{INSULT} '$(echo x)' \"`y`\""
    page = Visitor(server, "all", PASSWORD).post("/try/", text=text)
    command = unescape(page.partition('id="curl" dir="ltr"><code>')[2].partition("</code>")[0])
    assert json.loads(shlex.split(command)[-1])["texts"] == [text] and "<mark>حمار</mark>" in page
    done = subprocess.run(
        ["sh", "-c", f"KEY={server.key}; {command}"], capture_output=True, check=True
    )
    assert json.loads(done.stdout)["results"][0]["flags"]["offensive"]


def test_a_receiver_that_was_down_for_100_decisions_gets_them_all(server, home, tmp_path):
    secret = home.run("add_webhook", f"http://127.0.0.1:{(port := free_port())}/").strip()
    lines = [f"يا حمار يا غبي {n}ك {n}ل {n}م" for n in range(1020, 1400) if len(set(str(n))) == 4]
    (file := tmp_path / "posts.txt").write_text("\n".join(lines[:100]))
    home.run("import_posts", file, "--source", "site")
    waiting = wait_for(lambda: get(server, "posts?source=site&state=waiting&limit=200"))
    source = home.run("shell", "-v0", "-c", "print(Source.objects.get(name='site').pk)").strip()
    moderator = Moderator(Visitor(server, "all", PASSWORD), f"/review/?source={source}")
    for _ in range(100):
        moderator.decide()
    with receiving(port, secret) as events:
        wait_for(lambda: sum(each["type"] == "decision.made" for each in events) >= 100)
    told = [each["data"]["post"]["id"] for each in events if each["type"] == "decision.made"]
    assert sorted(told) == sorted(each["id"] for each in waiting)
