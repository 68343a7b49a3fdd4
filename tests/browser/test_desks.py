import json

import pytest
from playwright.sync_api import expect

from benchmarks.harness import Home, wait_for
from tests.support import PASSWORD

AWKWARD = "@someone <script>alert(1)</script> \u202eغبي " + "W" * 500 + " كلام" * 3000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desks")
    home = Home(folder / "home")
    roles = ["--role=admin", "--role=moderator", "--role=annotator"]
    home.run("add_user", "all", *roles, "--password-stdin", stdin=PASSWORD)
    with home.serve("--sample") as server:
        (folder / "odd.jsonl").write_text(json.dumps({"text": AWKWARD, "author": "W" * 300}))
        home.run("import_posts", folder / "odd.jsonl", "--source", "W" * 100)
        yield server


def open_desk(page, path="/review/"):
    page.goto(path)
    return page.locator("[data-post]").get_attribute("data-post")


def test_keys_work_on_an_arabic_layout_and_undo_brings_the_post_back(server, sign_in):
    page = sign_in(server, "all", locale="ar")
    first = open_desk(page)
    page.dispatch_event("body", "keydown", {"key": "ا", "code": "KeyH"})
    expect(page.locator(".last")).to_contain_text("أُزيل لأنه خطاب كراهية")
    expect(page.locator("[data-post]")).not_to_have_attribute("data-post", first)
    page.dispatch_event("body", "keydown", {"key": "ع", "code": "KeyU"})
    expect(page.locator("[data-post]")).to_have_attribute("data-post", first)


@pytest.mark.parametrize(
    "fail", [lambda r: r.abort(), lambda r: r.fulfill(status=502)], ids=["offline", "502"]
)
def test_a_failed_save_keeps_the_post_and_can_be_repeated(server, sign_in, fail):
    page = sign_in(server, "all")
    first = open_desk(page)
    page.route("**/decide/", fail, times=1)
    page.keyboard.press("k")
    expect(page.locator("#unsaved")).to_be_visible()
    expect(page.locator("[data-post]")).to_have_attribute("data-post", first)
    page.keyboard.press("k")
    expect(page.locator("[data-post]")).not_to_have_attribute("data-post", first)
    expect(page.locator("#unsaved")).to_be_hidden()


def test_a_key_pressed_during_a_slow_save_decides_nothing_unseen(server, sign_in):
    page, held = sign_in(server, "all"), []
    open_desk(page)
    waiting = int(page.locator("#waiting").inner_text())
    page.route("**/decide/", lambda route: held.append(route))
    for key in "rrk":
        page.keyboard.press(key)
    page.wait_for_timeout(300)
    wait_for(lambda: page.wait_for_timeout(20) or held)  # routes run only while Playwright does
    held[0].continue_()
    expect(page.locator("#waiting")).to_have_text(str(waiting - 1))
    page.wait_for_timeout(300)
    assert len(held) == 1


def test_labelling_by_keyboard_keeps_the_answers_consistent(server, sign_in):
    page = sign_in(server, "all")
    first, target = open_desk(page, "/label/disputed/"), page.locator("[data-task=hate_target]")
    page.keyboard.press("0")
    expect(target).to_be_hidden()
    page.keyboard.press("2")
    expect(target).to_be_visible()
    page.keyboard.press("w")
    page.keyboard.press("Enter")
    expect(page.locator("[data-post]")).not_to_have_attribute("data-post", first)
    page.keyboard.press("0")
    expect(target).to_be_hidden()
    page.goto(f"/posts/{first}/")
    answers = page.locator("#labels dd").all_inner_texts()
    assert [answer.split()[0] for answer in answers] == ["Yes", "Yes", "Religion", "No", "No"]


@pytest.mark.parametrize("locale", ["en", "ar"])
def test_no_page_is_wider_than_a_phone(server, sign_in, locale):
    page = sign_in(server, "all", locale=locale, viewport={"width": 360, "height": 700})
    sections = [
        "review",
        "posts",
        "model",
        "sources",
        "sources/2",
        "sources/import",
        "jobs",
        "people",
    ]
    for path in ["", *sections, "posts/601", "review/601", "label/601", "evaluations/1/1/1"]:
        assert page.goto(f"/{path}/".replace("//", "/")).ok, path
        assert page.locator("html").evaluate("e => e.scrollWidth <= innerWidth"), path
