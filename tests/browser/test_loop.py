"""The whole loop, in Chromium, with real workers."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.keys import answer
from tests.support import PASSWORD, sample_rows


@pytest.fixture
def server(stack):
    with stack.serve() as server:
        yield server


def test_upload_train_review_correct_retrain_and_compare(server, sign_in, tmp_path):
    file = tmp_path / "comments.csv"
    with file.open("w", encoding="utf-8-sig", newline="") as output:
        writer = csv.DictWriter(output, ["text", "offensive", "hate"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(sample_rows())

    admin = sign_in(server, "admin", re.search(r"Password: (\S+)", server.output)[1])
    expect(admin.locator("#no-worker")).to_have_count(0)
    admin.goto("/people/")
    for role in ("Moderator", "Annotator"):
        admin.get_by_label("Username").fill(role.lower())
        admin.get_by_label("Password").fill(PASSWORD)
        admin.get_by_label(role, exact=True).check()
        admin.get_by_role("button", name="Add").click()
        expect(admin.get_by_role("link", name=role.lower(), exact=True)).to_be_visible()

    admin.goto("/sources/import/")
    admin.get_by_label("File").set_input_files(file)
    admin.get_by_label("Source", exact=True).fill("comments")
    admin.get_by_role("button", name="Preview").click()
    admin.get_by_label("hate", exact=True).select_option("vulgar")
    expect(admin.locator("[name=value-2-vulgar-0]")).to_be_visible()
    admin.get_by_label("hate", exact=True).select_option("hate")
    expect(admin.locator("[name=value-2-hate-0]")).to_have_value("hate=no")
    admin.get_by_role("button", name="Import").click()
    expect(admin.locator("dt:text('Posts added') + dd")).to_have_text("600")

    moderator = sign_in(server, "moderator")
    moderator.get_by_role("link", name="Start reviewing").click()
    expect(moderator.get_by_text("No model yet")).to_be_visible()

    admin.get_by_role("link", name="Open the model page").click()
    admin.get_by_role("button", name="Train").click()
    expect(admin.locator("#training progress")).to_be_visible()
    expect(admin.locator("h1")).to_have_text("Model version 1 Live")

    flagged = answer(moderator, "r")
    expect(moderator.locator(".last")).to_contain_text("Removed · Offensive")
    moderator.goto(f"/posts/{flagged}/")
    expect(moderator.locator("#labels dd").first).to_have_text("Yes Moderator")

    annotator = sign_in(server, "annotator")
    annotator.goto("/posts/?split=train&label=offensive:no")
    annotator.locator(".post-list a").first.click()
    annotator.get_by_role("link", name="Correct the labels").click()
    annotator.wait_for_url("/label/*/")
    annotator.keyboard.press("1")
    annotator.keyboard.press("Enter")
    expect(annotator.locator("#labels dd").first).to_have_text("Yes Annotator")

    learned = admin.locator("#learned tr:has(th:text-is('Offensive')) td")
    no, yes = map(int, re.findall(r"\d+", learned.inner_text()))
    admin.get_by_role("button", name="Retrain").click()
    admin.get_by_role("link", name="Version 2", exact=True).click(timeout=180_000)
    expect(admin.locator("#gate")).to_contain_text("version 1")
    expect(learned).to_have_text(f"No {no - 1} · Yes {yes + 1}")

    caught = admin.locator("#task-offensive [data-cell='11']")
    count = int(caught.locator("b").inner_text())
    caught.click()
    expect(admin.locator("h1")).to_have_text("Offensive: gold says “Yes”, the model says “Yes”")
    expect(admin.locator(".post-list li")).to_have_count(count)
    assert count > 10 and "Traceback" not in server.output
