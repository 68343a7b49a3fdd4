"""The compose file, whose services run here as plain processes, and workers on other machines."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.request import Request, urlopen

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer

from benchmarks.harness import Home, free_port, wait_for
from benchmarks.servers import listens
from tests.support import ROOT, SAMPLE, backed, require

pytestmark = pytest.mark.slow

SECRETS = {
    "GHIRBAL_HOSTS": "ghirbal.example",
    "GHIRBAL_SECRET_KEY": os.urandom(32).hex(),
    "POSTGRES_PASSWORD": "unused",
}


def compose(variables):
    with NamedTemporaryFile() as empty:  # in place of a developer's own .env
        command = [require("docker-compose"), "--env-file", empty.name, "--profile=gpu", "config"]
        environment = {"PATH": os.environ["PATH"], **variables}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    done = compose({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode and missing in done.stderr


def test_each_services_own_command_environment_and_health_check(home, tmp_path):
    services, port = yaml.safe_load(compose(SECRETS).stdout)["services"], free_port()
    for name in ("scoring", "training"):
        assert services[f"{name}-gpu"]["command"] == services[name]["command"]

    with backed(home), ExitStack() as running:
        ours = {
            "postgresql://ghirbal:unused@postgres:5432/ghirbal": home.variables["DATABASE_URL"],
            "redis://redis:6379/0": home.variables["REDIS_URL"],
            "/data": str(home.path),
        }
        home.variables |= {k: ours.get(v, v) for k, v in services["web"]["environment"].items()}
        programs = {"ghirbal": str(home.program), "python": sys.executable}

        def local(words):
            words = [w.replace("0.0.0.0", "127.0.0.1").replace(":8000", f":{port}") for w in words]
            return [programs[words[0]], *words[1:]]

        def is_healthy(name):
            check = local(services[name]["healthcheck"]["test"][1:])
            return not subprocess.run(check, env=home.environment, capture_output=True).returncode

        home.run(*services["migrate"]["command"])
        assert "no issues (0 silenced)" in home.run("check", "--deploy", "--fail-level=WARNING")
        assert not is_healthy("scoring")
        started = ["web", "scheduler", "imports", "training", "scoring", "scoring"]
        for name in started:
            assert services[name]["environment"] == services["web"]["environment"]
            process = subprocess.Popen(
                local(["ghirbal", *services[name]["command"]]), env=home.environment
            )
            running.callback(process.wait)
            running.callback(process.terminate)
        for name in started:
            wait_for(lambda name=name: is_healthy(name))

        key = home.run("add_key", "ops", "--scope=admin").strip()
        headers = {"Authorization": f"Bearer {key}", "Host": "ghirbal.example"}

        def through_the_proxy(path, body=None):
            url, secure = f"http://127.0.0.1:{port}/{path}", {"X-Forwarded-Proto": "https"}
            return urlopen(Request(url, body and json.dumps(body).encode(), headers | secure))

        page = through_the_proxy("sign-in/").headers
        assert "Secure" in page["Set-Cookie"] and page["Strict-Transport-Security"]
        (file := tmp_path / "posts.txt").write_text("\n".join(f"نص {n}" for n in range(20_000)))
        home.run("import_posts", file, "--source", "many")
        home.run("import_posts", SAMPLE, "--source", "feed")
        through_the_proxy("api/v1/retrains", {"recipe": "nb"})

        def metrics():
            return through_the_proxy("metrics").read().decode()

        wait_for(lambda: "ghirbal_unscored_posts 0.0" in metrics(), 180, every=1)
        assert 'ghirbal_workers{queue="scoring"} 2.0' in metrics()
        wait_for(lambda: not home.ask("Job.objects.active().values_list('pk')"))
        shares = home.ask("[job.result['scored'] for job in Job.objects.filter(kind='score')]")
        assert sum(shares) == 20_600 and sorted(shares)[-2] > 1000, "two workers shared it"


@pytest.fixture(params=["folder", "s3"])
def shared(request, tmp_path):
    """The variables of a storage that two homes share."""
    if request.param == "folder":
        yield {"GHIRBAL_STORAGE": str(tmp_path / "volume")}
        return
    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    wait_for(lambda: listens(port))
    given = {
        "endpoint_url": f"http://127.0.0.1:{port}",
        "aws_access_key_id": "a",
        "aws_secret_access_key": "b",
    }
    boto3.client("s3", region_name="us-east-1", **given).create_bucket(Bucket="models")
    variables = {f"AWS_{name.removeprefix('aws_').upper()}": value for name, value in given.items()}
    yield variables | {
        "GHIRBAL_STORAGE": "s3://models/ghirbal",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    server.stop()


def test_a_model_reaches_another_machine_and_a_damaged_copy_is_replaced(shared, tmp_path):
    database = {"DATABASE_URL": f"sqlite:///{tmp_path}/shared.sqlite3"}
    trainer, scorer = (Home(tmp_path / name, shared | database) for name in ("one", "other"))
    trainer.run("import_posts", SAMPLE, "--source", "feed")
    trainer.run("train", "--recipe=fast")
    scores = trainer.run("score", SAMPLE)
    assert scorer.run("score", SAMPLE) == scores
    [manifest] = Path(scorer.path, "models").glob("*/manifest.json")
    manifest.write_text(manifest.read_text().replace('"threshold": 0.', '"threshold": 0.9'))
    assert scorer.run("score", SAMPLE) == scores
