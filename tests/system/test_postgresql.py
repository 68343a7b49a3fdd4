import os
import subprocess
import sys

import pytest

from tests import servers
from tests.support import ROOT


@pytest.mark.slow
def test_the_apps_tests_pass_on_postgresql():
    with servers.postgresql() as url:
        environment = os.environ | {"GHIRBAL_TEST_DATABASE_URL": url}
        command = [sys.executable, "-m", "pytest", "-q", "tests/moderation"]
        assert subprocess.run(command, cwd=ROOT, env=environment).returncode == 0
