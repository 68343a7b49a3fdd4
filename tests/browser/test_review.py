import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import wait_for
from tests.browser.keys import answer, current, press

CAMPAIGN = "اسكت يا حمار يا غبي يا تافه فكلامك سخيف مثل وجهك القبيح"


@pytest.fixture(scope="module")
def server(team_home):
    file = team_home.path.with_name("campaign.jsonl")
    endings = ["", "", " جدا", " دائما"]
    file.write_text("\n".join(json.dumps({"text": CAMPAIGN + each}) for each in endings))
    with team_home.serve("--sample") as server:
        team_home.run("import_posts", file, "--source", "campaign")
        yield server


def state(page, post):
    return re.search(r'<h1>.*?class="tag (\w+)"', page.request.get(f"/posts/{post}/").text())[1]


@pytest.fixture
def troubles():
    """While this holds a function, it handles the desk's requests in place of the network."""
    return []


@pytest.fixture
def desk(server, sign_in, troubles):
    page = sign_in(server, "all")
    # A route that is added to a loaded page can miss that page's next request.
    page.route("**/review/*", lambda route: troubles[0](route) if troubles else route.continue_())
    page.goto("/review/?source=1")
    return page


@pytest.mark.parametrize("layout", ["us", "arabic"])
@pytest.mark.parametrize(("locale", "said"), [("en", "Hate speech"), ("ar", "خطاب كراهية")])
def test_a_shift_by_keyboard_alone(server, sign_in, locale, said, layout):
    page = sign_in(server, "all", locale=locale)
    page.goto("/review/?source=1")
    posts = [answer(page, key, layout=layout) for key in "nkrpesh"]
    expect(page.locator(".last")).to_contain_text(said)
    press(page, "u", layout)
    expect(page.locator(".turn[data-ready] [data-post]")).to_have_attribute("data-post", posts[-1])
    press(page, "c", layout)
    page.keyboard.type("rude note")
    page.keyboard.press("Enter")
    assert answer(page, "t", layout=layout) == posts[-1]
    states = ["kept", "kept", "removed", "removed", "escalated", "waiting", "removed"]
    assert [state(page, post) for post in posts] == states
    page.goto(f"/posts/{posts[-1]}/")
    expect(page.locator("#history bdi.written")).to_have_text("rude note")


def test_the_next_post_shows_before_the_save_and_undo_waits_for_it(desk, troubles):
    first, held = current(desk), []
    troubles.append(held.append)
    desk.evaluate("() => [0, 1].forEach(() => document.body.dispatchEvent(new KeyboardEvent('keydown', {code: 'KeyR', bubbles: true})))")  # noqa: E501  # fmt: skip
    second = current(desk)
    assert second != first
    desk.keyboard.press("u")
    wait_for(lambda: desk.wait_for_timeout(20) or held)  # routes run only while Playwright does
    troubles.clear()
    held[0].continue_()
    expect(desk.locator(".notice.success")).to_have_text("Undone.")
    assert (current(desk), state(desk, second)) == (first, "waiting"), "a double press is one"


def lose_the_reply(route):
    route.fetch()
    route.abort()


@pytest.mark.parametrize("fail", [lose_the_reply, lambda route: route.fulfill(status=502)])
def test_a_failed_save_comes_back_retries_and_counts_once(desk, troubles, fail):
    first = current(desk)
    troubles.append(fail)
    desk.keyboard.press("k")
    expect(desk.locator("#unsaved")).to_be_visible()
    expect(desk.locator(f'[data-post="{first}"]')).to_be_visible()
    troubles.clear()
    expect(desk.locator("#unsaved")).to_be_hidden()
    assert current(desk) != first
    assert desk.request.get(f"/posts/{first}/").text().count("<strong>Kept</strong>") == 1


def test_a_dropped_connection_loses_nothing(desk, troubles):
    first = current(desk)
    troubles.append(lambda route: route.abort("internetdisconnected"))
    desk.context.set_offline(True)
    desk.keyboard.press("r")
    expect(desk.locator("#unsaved")).to_be_visible()
    desk.keyboard.press("k")
    troubles.clear()
    desk.context.set_offline(False)
    expect(desk.locator(".last")).to_contain_text("Removed · Offensive")
    assert (state(desk, first), state(desk, current(desk))) == ("removed", "waiting")


def test_a_group_decision_its_undo_and_an_appeal(server, sign_in):
    page = sign_in(server, "all")
    page.goto("/review/?source=2")
    expect(page.get_by_text("One decision for 4 near-duplicates")).to_be_visible()
    answer(page, "p")
    expect(page.get_by_text("No posts match")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_text("One decision for 4 near-duplicates")).to_be_visible()
    post = answer(page, "h")
    page.goto("/posts/?source=2&state=removed")
    expect(page.locator(".post-list li")).to_have_count(4)

    page.goto(f"/posts/{post}/")
    page.get_by_role("textbox").fill("It was a quotation")
    page.get_by_role("button", name="File an appeal").click()
    page.get_by_role("link", name="Open", exact=True).click()
    expect(page.get_by_text("someone else must decide")).to_be_visible()
    second = sign_in(server, "second")
    second.goto("/review/appeals/")
    second.locator(".post-list a").click()
    expect(second.get_by_text("It was a quotation")).to_be_visible()
    second.wait_for_load_state()
    second.keyboard.press("k")
    expect(second.locator(".notice")).to_have_text("Decision overturned")
    assert state(page, post) == "kept"


def test_masked_words_stay_hidden_until_revealed(server, sign_in):
    page = sign_in(server, "second")
    page.goto("/comfort/")
    page.get_by_label("Mask the marked words").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".notice")).to_have_text("Saved.")
    page.goto("/review/?source=1&least=90")
    mark = page.locator(".turn[data-ready] .post mark").first
    expect(mark).to_have_css("color", "rgba(0, 0, 0, 0)")
    page.keyboard.press("m")
    expect(mark).not_to_have_css("color", "rgba(0, 0, 0, 0)")
