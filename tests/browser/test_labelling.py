import pytest
from playwright.sync_api import expect

from tests.browser.keys import answer, current

ADVERT = "اشترك الآن واربح جائزة"


@pytest.fixture(scope="module")
def server(team_home):
    with team_home.serve("--sample") as server:
        yield server


def test_labelling_by_keyboard_keeps_the_answers_consistent_and_goes_back(server, sign_in):
    page = sign_in(server, "all")
    page.goto("/label/disputed/")
    target = page.locator(".turn:not([hidden]) [data-task=hate_target]")
    current(page)
    page.keyboard.press("0")
    expect(target).to_be_hidden()
    page.keyboard.press("2")
    expect(target).to_be_visible()
    first = answer(page, "w", "Enter")
    page.keyboard.press("b")
    expect(page.locator("h1")).to_have_text("Revise your answer")
    page.wait_for_load_state()
    for key in ("3", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("/label/disputed/")
    page.goto(f"/posts/{first}/")
    answers = page.locator("#labels dd").all_inner_texts()
    assert [each.split()[0] for each in answers] == ["Yes", "Yes", "Religion", "Yes", "No"]


def test_a_new_task_from_batch_through_adjudication_and_gold_to_a_retrain(
    server, sign_in, team_home
):
    admin, second = sign_in(server, "all"), sign_in(server, "second")
    admin.goto("/tasks/")
    admin.get_by_label("Name in English").fill("Spam")
    admin.get_by_label("Name in Arabic").fill("إزعاج")
    admin.get_by_role("button", name="Save").click()
    expect(admin.locator("code", has_text="spam")).to_be_visible()

    texts = [[f"{ADVERT} {n}", f"قرأت مقال اليوم مرة {n}"][n % 2] for n in range(100, 200)]
    rows = [f"{text},{'yes' if ADVERT in text else 'no'}" for text in texts[4:]]
    for source, lines in (("new", texts[:4]), ("old", ["text,spam", *rows])):
        (file := team_home.path.with_name(f"{source}.csv")).write_text("\n".join(lines))
        team_home.run("import_posts", file, "--source", source, "--split", "train")

    admin.goto("/batches/new/")
    admin.get_by_label("Name").fill("adverts")
    for name in ("Offensive", "Hate speech", "Target of hate", "Spam", "all", "second"):
        admin.get_by_role("checkbox", name=name, exact=True).click()
    admin.get_by_label("Random").check()
    admin.get_by_label("People for each post").fill("2")
    admin.get_by_label("Guidelines").fill("Any advert is spam.")
    admin.get_by_label("Source").select_option(label="new")
    admin.get_by_role("button", name="Make the batch").click()
    expect(admin.locator("#finished")).to_have_text("0 / 4")

    for page in (admin, second):
        page.goto("/label/")
        page.keyboard.press("g")
        expect(page.get_by_text("Any advert is spam.")).to_be_visible()
        for _ in range(4):
            current(page)
            text = page.locator(".turn[data-ready] .post-text").inner_text()
            is_spam = ADVERT in text and not (page is second and "100" in text)
            answer(page, "1" if is_spam else "0", "Enter")
        expect(page.get_by_text("nothing left for you")).to_be_visible()

    admin.goto("/batches/1/")
    expect(admin.locator("[data-alpha=spam]")).to_have_text("0.53")
    admin.get_by_role("button", name="Make it a gold set").click()
    expect(admin.get_by_text("Posts in its gold set")).to_be_visible()
    admin.goto("/adjudicate/")
    expect(admin.locator(".said td")).to_have_text(["", "Yes", "No"])
    answer(admin, "1", "g", "Enter")
    expect(admin.get_by_text("No disagreements")).to_be_visible()

    team_home.run("train", "--recipe=fast", "--promote")
    admin.goto("/model/")
    admin.get_by_role("link", name="adverts").click()
    expect(admin.locator("#task-spam [data-cell] b")).to_have_text(["2", "0", "0", "2"])
    admin.goto("/policy/")
    expect(admin.get_by_role("group", name="Spam").get_by_label("Review from")).to_be_editable()
    admin.goto("/review/?task=spam&source=2")
    expect(admin.locator(".turn[data-ready] .post .post-text")).to_contain_text(ADVERT)
