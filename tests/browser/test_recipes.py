"""Choosing a recipe in Chromium, with real workers."""

import json
import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from benchmarks.harness import wait_for


def test_correct_an_encoder_then_train_on_it_and_score_with_it(home, sign_in, encoder):
    with home.serve("--sample") as server:
        admin = sign_in(server, "admin", re.search(r"Password: (\S+)", server.output)[1])
        admin.goto("/model/")
        admin.get_by_role("link", name="Choose a recipe").click()
        field = admin.get_by_label("Encoder", exact=True)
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
