"""Each page, filled with awkward text: in axe-core, and at a phone's width."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.keys import answer

INSULT = "اسكت يا حمار يا غبي"
AWKWARD = [
    f"<img src=x onerror=alert(1)><script>alert(1)</script></p></div> {INSULT}",
    f"\u202e{INSULT} \u202dabc \u2067def",
    f"{INSULT} " + "W" * 500 + " كلام" * 2200,
    f"@someone you are {INSULT} and that is final (really) 123",
]
PAGES = """
/ /review/ /review/escalated/ /review/appeals/ /review/appeals/1/ /review/604/ /posts/
/posts/{post}/
/posts/603/ /label/random/ /label/batch/1/ /label/mine/ /label/mine/1/ /label/1/ /adjudicate/
/batches/ /batches/new/ /batches/1/ /labellers/ /tasks/ /model/ /model/recipes/ /model/schedule/
/model/1/thresholds/offensive/ /evaluations/1/ /evaluations/1/1/1/ /dashboard/ /transparency/ /log/
/policy/ /rules/ /sources/ /sources/2/ /sources/import/ /jobs/ /jobs/1/ /people/ /people/1/
/try/ /keys/ /webhooks/ /webhooks/1/ /api/docs/ /sources/import/{preview}/
/privacy/ /system/ /comfort/ /password/ /sign-in/ /missing/
"""


@pytest.fixture(scope="module")
def server(team_home):
    rows = [{"text": text, "author": "W" * 300, "thread": "1", "article": text} for text in AWKWARD]
    (file := team_home.path.with_name("odd.jsonl")).write_text("\n".join(map(json.dumps, rows)))
    with team_home.serve("--sample") as server:
        team_home.run("import_posts", file, "--source", "W" * 100)
        people = ["--people", "all", "second", "--overlap=2", "--tasks=offensive"]
        team_home.run("add_batch", "W" * 100, *people, "--picking=random", "--size=5")
        team_home.run("add_key", "W" * 100)
        team_home.run("add_webhook", "https://platform.example/" + "W" * 200)
        pause = "Endpoint.objects.update(is_paused=True)"  # so that nothing is ever sent
        team_home.run("shell", "--command", pause)
        yield server


_made = {}


@pytest.fixture
def pages(server, sign_in):
    """Their addresses, after some work has filled them."""
    if not _made:
        for name, key in (("all", "0"), ("second", "1")):
            page = sign_in(server, name)
            page.goto("/label/batch/1/")
            answer(page, key, "Enter")
        page.goto("/review/?source=1")
        answer(page, "e")
        _made["post"] = answer(page, "h")
        page.goto(f"/posts/{_made['post']}/")
        page.get_by_role("textbox").fill(AWKWARD[0] + "W" * 300)
        page.get_by_role("button", name="File an appeal").click()
        expect(page.get_by_text("The appeal is filed.")).to_be_visible()
        page = sign_in(server, "all")
        page.goto("/sources/import/")
        content = f"text,offensive\n{AWKWARD[0]},{'W' * 300}".encode()
        page.get_by_label("File").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
        )
        page.get_by_label("Source", exact=True).fill("upload")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#mapping")).to_be_visible()
        _made["preview"] = page.url.split("/")[-2]
    return PAGES.format(**_made).split()


@pytest.mark.slow
@pytest.mark.parametrize(("colours", "locale"), [("light", "en"), ("dark", "ar")])
def test_axe_finds_no_serious_fault(server, sign_in, pages, colours, locale):
    page, faults = sign_in(server, "all", color_scheme=colours, locale=locale), []
    for path in pages:
        page.goto(path)
        for fault in Axe().run(page).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                faults.append((path, fault["id"], fault["nodes"][0]["html"][:200]))
    assert faults == []


@pytest.mark.parametrize("locale", ["en", "ar"])
def test_no_page_is_wider_than_a_phone(server, sign_in, pages, locale):
    page = sign_in(server, "all", locale=locale, viewport={"width": 360, "height": 700})
    for path in pages:
        assert page.goto(path).status == (404 if path == "/missing/" else 200), path
        assert page.locator("html").evaluate("e => e.scrollWidth <= innerWidth"), path


@pytest.mark.parametrize("width", [360, 1280])
def test_awkward_posts_show_as_text_and_leave_the_buttons_in_place(server, sign_in, width):
    page = sign_in(server, "all", viewport={"width": width, "height": 800})
    for number, text in enumerate(AWKWARD, 601):
        page.goto(f"/review/{number}/")
        assert page.locator(".post .post-text").text_content() == text
        expect(page.locator("main :is(img, script)")).to_have_count(0)
        card, button = (page.locator(each).bounding_box() for each in (".post", "[value=wrong]"))
        assert card["height"] < 800 and button["x"] == card["x"]
        assert page.locator("html").evaluate("e => e.scrollWidth <= innerWidth")
