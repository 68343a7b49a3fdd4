"""Choosing a recipe in Chromium, with real workers."""

import json
import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from benchmarks.harness import wait_for
from classifiers.hardware import device_kind
from classifiers.recipes import RECIPES
from tests import tiny
from tests.support import SAMPLE


def test_correct_an_encoder_then_train_on_it_and_score_with_it(home, sign_in, encoder):
    with home.serve("--sample") as server:
        admin = sign_in(server, "admin", re.search(r"Password: (\S+)", server.output)[1])
        admin.goto("/model/")
        admin.get_by_role("link", name="Choose a recipe").click()
        field = admin.locator("[name=isotropy-encoder]")
        expect(field).to_be_hidden()
        admin.check("[value=isotropy]")
        expect(field).to_have_value("UBC-NLP/MARBERT")
        field.fill(str(encoder / "gone"))
        admin.get_by_role("button", name="Train").click()
        expect(admin.get_by_text("Change the setting encoder")).to_be_visible()

        admin.get_by_role("link", name="Change its settings").click()
        field.fill(str(encoder))
        admin.get_by_role("button", name="Train").click()
        expect(admin.locator("#isotropy svg")).to_have_count(2, timeout=180_000)
        expect(admin.get_by_role("heading", level=1)).to_contain_text("version 2")

        def voters():
            with closing(sqlite3.connect(home.path / "ghirbal.sqlite3")) as database:
                rows = database.execute("SELECT votes FROM learning_prediction")
                return {member for (votes,) in rows for member in json.loads(votes)}

        wait_for(lambda: voters() == {"isotropy"})


def test_full_goes_from_the_retrain_button_to_every_members_vote(home, sign_in, encoder, tmp_path):
    settings = tiny.changes("full", encoder) | {"drop_members": False}
    settings |= {name: 1 for name in settings if name.endswith(".epochs")}
    home.run("import_posts", SAMPLE, "--source", "feed", "--columns=id,-,text,offensive,-,-,-,-")
    home.run("train", "--recipe=fast")
    with closing(sqlite3.connect(home.path / "ghirbal.sqlite3")) as database, database:
        # The button repeats the live version's recipe, and no page offers sizes this small.
        database.execute(
            "UPDATE learning_modelversion SET recipe = 'full', settings = ?, is_live = 0",
            [json.dumps(settings)],
        )
        database.execute("UPDATE learning_modelversion SET data_fingerprint = ''")
    with home.serve() as server:
        admin = sign_in(server, "admin", re.search(r"Password: (\S+)", server.output)[1])
        admin.goto("/model/1/")
        admin.get_by_role("button", name="Retrain").click()
        expect(admin.locator("#training .log")).to_contain_text("transformer")
        expect(admin.locator("#members tbody tr")).to_have_count(9, timeout=300_000)
        expect(admin.get_by_role("heading", level=1)).to_contain_text("version 2 Live")

        (tmp_path / "new.txt").write_text("منشور وصل بعد التدريب يا غبي\n")
        home.run("import_posts", tmp_path / "new.txt", "--source", "new")
        wait_for(lambda: admin.goto("/posts/601/") and admin.locator(".votes").count(), every=0.5)
        admin.get_by_text("How the members voted").click()
        assert set(admin.locator(".votes code").all_inner_texts()) == set(RECIPES["full"].members)
        admin.goto("/system/")
        expect(admin.locator("#workers code.tag")).to_have_text([device_kind()] * 2)

        admin.goto("/model/2/thresholds/offensive/")
        admin.locator("#at").fill("1")
        expect(admin.locator("#at-value")).to_have_text("1%")
        admin.get_by_role("button", name="Flag live posts from 1%").click()
        expect(admin.get_by_text("An admin has set")).to_be_visible()
