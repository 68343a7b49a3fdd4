import pytest
from playwright.sync_api import expect

from benchmarks.harness import Home
from tests.support import PASSWORD

expect.set_options(timeout=60_000)


@pytest.fixture
def sign_in(chromium):
    """Opens a window for one person. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def sign_in(server, name, password=PASSWORD, **options):
        contexts.append(chromium.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.goto("/")
        page.fill("[name=username]", name)
        page.fill("[name=password]", password)
        page.keyboard.press("Enter")
        page.wait_for_url("/")
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def team_home(tmp_path_factory):
    """With `all`, who holds every role, and `second`."""
    home = Home(tmp_path_factory.mktemp("team") / "home")
    for name, roles in (("all", "admin lead adjudicator"), ("second", "moderator annotator")):
        options = [f"--role={role}" for role in roles.split()]
        home.run("add_user", name, *options, "--password-stdin", stdin=PASSWORD)
    return home
