import re
import shutil
import subprocess
import sys

import polib
import pytest

from benchmarks.harness import Visitor
from tests.support import ROOT, require

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """The files that a fresh clone would have."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, names.split("\0")):
        if (ROOT / name).exists():
            (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "checkout" / name)
    return tmp_path / "checkout"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_serves_styles_fonts_and_translations(home, checkout, tmp_path, route):
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", checkout)
        [package] = (tmp_path / "dist").glob("*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            run("git", *step, cwd=checkout)
        package = f"git+file://{checkout}"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--constraint", ROOT / "requirements.lock", package)
    shutil.rmtree(checkout)

    home.program = tmp_path / "venv/bin/ghirbal"
    with home.serve("--sample") as server:
        visitor = Visitor(server, "admin", re.search(r"Password: (\S+)", server.output)[1])
        page = visitor.post("/language/", language="ar", next="/review/")
        assert "data-post" in page and "لا يعرف إلا العيّنة" in page
        assets = "".join(map(visitor.get, re.findall(r'"(/static/[^"]+)"', page)))
        fonts = re.findall(r'url\("\.\./([^"]+)"\)', assets)
        assert fonts and all(visitor.get(f"/static/{font}").startswith("wOF2") for font in fonts)
    shutil.rmtree(tmp_path / "venv")


def test_the_catalogue_has_every_string(home, checkout):
    require("xgettext")
    catalogue = checkout / "moderation/locale/ar/LC_MESSAGES/django.po"
    before = {entry.msgid for entry in polib.pofile(str(catalogue))}
    environment = home.environment | {"PYTHONPATH": str(checkout)}
    command = [home.program, "makemessages", "--locale", "ar", "--no-obsolete"]
    run(*command, cwd=checkout / "moderation", env=environment)
    assert {entry.msgid for entry in polib.pofile(str(catalogue))} == before
