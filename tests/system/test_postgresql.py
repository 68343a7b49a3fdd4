import os
import subprocess
import sys

import pytest

from benchmarks import servers
from tests.support import ROOT, require


@pytest.mark.slow
def test_the_apps_tests_pass_on_postgresql():
    require("initdb", path=servers.SEARCHED)
    # Tests never commit, so autovacuum would tell the planner that every table is empty.
    with servers.postgresql(options="-c autovacuum=off") as database:
        environment = os.environ | {"GHIRBAL_TEST_DATABASE_URL": database.url}
        command = [sys.executable, "-m", "pytest", "-q", "tests/moderation"]
        assert subprocess.run(command, cwd=ROOT, env=environment).returncode == 0
