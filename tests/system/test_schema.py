import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness import Moderator, Visitor
from tests.support import PASSWORD

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(stack, tmp_path):
    stack.run("spectacular", "--validate", "--fail-on-warn")
    key = stack.run("add_key", "fuzz", "--scope=admin", "--per-minute=1000000").strip()
    stack.run("add_user", "one", "--role=moderator", "--password-stdin", stdin=PASSWORD)
    with stack.serve("--sample") as server:
        Moderator(Visitor(server, "one", PASSWORD)).decide()
        # A retrain would take the machine, and a job that is always there makes each one busy.
        stack.run(
            "shell",
            "-c",
            "Job.objects.create(kind='train', queue='none', sent_at='2999-01-01T00:00Z')",
        )
        command = [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"{server.url}/api/v1/openapi.json",
            ),
            *(f"--header=Authorization: Bearer {key}", f"--checks={CHECKS}", "--max-examples=25"),
            *("--phases=examples,coverage,fuzzing", "--seed=0", "--generation-database=none"),
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
    assert "Traceback" not in server.output
