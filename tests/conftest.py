import pytest
from hypothesis import HealthCheck, settings

from benchmarks.harness import Home
from tests.support import backed, require

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path):
    """An empty home, for the real `ghirbal` command."""
    return Home(tmp_path / "home")


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    program = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    from tests import tiny

    return tiny.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(params=["sqlite", pytest.param("postgresql and redis", marks=pytest.mark.slow)])
def stack(request, home):
    """An empty home on each kind of database and broker."""
    with backed(home, wanted=request.param != "sqlite"):
        yield home
