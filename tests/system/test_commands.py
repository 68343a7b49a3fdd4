import json
import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support import ROOT, SAMPLE


def test_import_train_evaluate_and_score_with_no_server(home):
    assert "600 posts added" in home.run("import_posts", SAMPLE, "--source", "أخبار")
    assert "Version 1 (fast) is live" in home.run("train", "--recipe", "fast", "--target", "أخبار")
    report = json.loads(home.run("evaluate", "--source", "أخبار", "--json"))["tasks"]["offensive"]
    assert report["n"] == sum(map(sum, report["confusion"])) and report["macro_f1"] > 0.75
    lines = [json.loads(line) for line in home.run("score", SAMPLE).splitlines()]
    assert [line["id"] for line in lines] == [str(number) for number in range(1, 601)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train"], "no labelled posts"),
        (["score", SAMPLE], "no model yet"),
        (["import_posts", ROOT / "tests", "--source", "x"], "Is a directory"),
    ],
)
def test_a_failure_gives_its_cause_and_no_traceback(home, arguments, cause):
    done = home.attempt(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("broken", ["home", "home/ghirbal.sqlite3"])
def test_an_unusable_home_is_explained(home, tmp_path, broken):
    (tmp_path / broken).parent.mkdir(exist_ok=True)
    (tmp_path / broken).write_text("something else entirely " * 100)
    done = home.attempt("train")
    assert done.returncode == 1 and "Traceback" not in done.stderr


def test_the_first_column_can_be_skipped(home, tmp_path):
    (file := tmp_path / "posts.csv").write_text("1,صباح الخير\n")
    assert "1 posts added" in home.run("import_posts", file, "--columns", "-,text", "--source", "a")


def test_commands_may_start_together_on_an_empty_home(home):
    with ThreadPoolExecutor() as pool:
        outputs = list(
            pool.map(lambda _: home.run("import_posts", SAMPLE, "--source", "feed"), "abc")
        )
    assert sorted(output.split()[1] for output in outputs) == ["0", "0", "600"]


def test_the_library_manuals_example_runs(tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    (tmp_path / "posts.tsv").write_bytes(SAMPLE.read_bytes())
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "'flags': {'offensive': True}" in output


@pytest.mark.parametrize("name", ["DATABASE_URL", "GHIRBAL_TIME_ZONE"])
def test_a_wrong_setting_is_explained(home, name):
    home.variables[name] = "nonsense"
    assert home.attempt("train").stderr.startswith("A setting is wrong")


def test_a_home_from_the_first_release_keeps_its_model(home, tmp_path):
    home.run("migrate", "learning", "0001")
    shutil.copytree(ROOT / "tests/classifiers/released/format-1", home.path / "models" / "first")
    with closing(sqlite3.connect(home.path / "ghirbal.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO learning_modelversion (folder, recipe, seed, target, data_fingerprint,"
            " data, thresholds, metrics, is_live, created_at)"
            " VALUES ('first', 'fast', 0, '', '', ?, '{}', '{}', 1, '2026-01-01')",
            ['{"sample_posts": 0}'],
        )
    (tmp_path / "posts.txt").write_text("اسكت يا حمار يا غبي\n")
    assert json.loads(home.run("score", tmp_path / "posts.txt"))["flags"]["offensive"]
    with closing(sqlite3.connect(home.path / "ghirbal.sqlite3")) as database:
        found = database.execute("SELECT promoted_at, recipe_chosen FROM learning_modelversion")
        assert found.fetchall() == [("2026-01-01", 0)]
