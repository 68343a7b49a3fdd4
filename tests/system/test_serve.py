"""`ghirbal serve`, as real processes."""

import re
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from benchmarks.harness import Visitor, wait_for
from tests.support import SAMPLE


def query(home, sql):
    with closing(sqlite3.connect(home.path / "ghirbal.sqlite3", timeout=30)) as file, file:
        return file.execute(sql).fetchall()


def descendants(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def all_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return wait_for(lambda: all(map(is_gone, processes)), 10)


def test_a_first_start_prints_a_sign_in_once_and_ctrl_c_stops_everything(home):
    with home.serve("--sample") as server:
        password = re.search(r"Password: (\S+)", server.output)[1]
        assert server.url in server.output
        desk = Visitor(server, "admin", password).get("/review/")
        assert "data-post" in desk and "knows only the sample" in desk and "No worker" not in desk
        processes = descendants(server)
        listening = {
            c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"
        }
    assert (server.process.returncode, listening) == (0, {"127.0.0.1"})
    assert query(home, "SELECT * FROM jobs_worker") == []
    assert len(processes) >= 5 and all_gone(processes)
    assert "Traceback" not in server.output
    for name in (".", "secret_key", "ghirbal.sqlite3"):
        assert (home.path / name).stat().st_mode & 0o077 == 0

    with home.serve("--sample") as server:
        assert "Password" not in server.output
        assert "Version 2" not in Visitor(server, "admin", password).get("/model/")


@pytest.mark.parametrize(
    ("command", "option"), [("serve", "--port="), ("web", "--bind=127.0.0.1:")]
)
def test_a_busy_port_is_explained_and_not_shared(home, command, option):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        done = home.attempt(command, f"{option}{taken.getsockname()[1]}")
    assert done.returncode == 1 and "Try another port" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_supervisor(home, number):
    with home.serve() as server:
        processes = descendants(server)
        server.process.send_signal(number)
        assert all_gone(processes)


@pytest.mark.slow
def test_a_killed_worker_comes_back_and_its_training_finishes(home):
    home.run("import_posts", SAMPLE, "--source", "feed")
    password = home.run("add_user", "lead", "--role", "admin").strip()
    with home.serve() as server:
        Visitor(server, "lead", password).post("/model/retrain/")
        wait_for(lambda: query(home, "SELECT 1 FROM jobs_job WHERE state = 'running'"))
        for process in descendants(server):
            if {"training", "run_job"} & set(process.cmdline()):
                process.kill()
        wait_for(lambda: query(home, "SELECT 1 FROM review_queueitem"), 120)
    assert query(home, "SELECT state, attempts FROM jobs_job WHERE kind = 'train'") == [("done", 2)]


@pytest.mark.slow
def test_an_interrupted_command_leaves_no_job_running(home):
    home.run("import_posts", SAMPLE, "--source", "feed")
    command = [home.program, "train", "--recipe=fast"]
    with subprocess.Popen(
        command, env=home.environment, stderr=subprocess.PIPE, text=True
    ) as train:
        next(line for line in train.stderr if line.startswith("Training"))
        train.send_signal(signal.SIGINT)
        assert "Traceback" not in train.stderr.read()
    assert query(home, "SELECT state FROM jobs_job WHERE kind = 'train'") == [("cancelled",)]
