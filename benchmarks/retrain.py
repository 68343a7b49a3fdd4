"""Times retrains as users start them, and writes their tables of docs/accuracy.md.

python -m benchmarks.retrain CORPORA
"""

import json
import os
import re
import sqlite3
import subprocess
import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.corpora import NAMES
from benchmarks.harness import Home, Visitor, wait_for
from benchmarks.tables import DOCS, Row, Tables, duration, interval, write

POSTS = 45_000
_LABELLED = """
SELECT text, json_group_object(task_id, value) FROM posts_post
JOIN labels_label ON post_id = posts_post.id GROUP BY fingerprint ORDER BY fingerprint LIMIT ?
"""


def _query(home: Home, sql: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(home.path / "ghirbal.sqlite3")) as database:
        return database.execute(sql, values).fetchall()


def size(corpora: Path, scratch: Path, options: Namespace) -> Tables:
    """All the posts are one own source, so every fold must train on four fifths of them."""
    pool, home, file = Home(scratch / "pool"), Home(scratch / "size"), scratch / "posts.jsonl"
    for name in NAMES:
        pool.run("add_corpus", name, "--from", corpora / name)
    found = [{"text": text, **json.loads(own)} for text, own in _query(pool, _LABELLED, POSTS)]
    file.write_text("".join(json.dumps(post) + "\n" for post in found))
    home.run("import_posts", file, "--source", "all", "--split", "train")
    rows: list[Row] = [("Recipe", "Posts", "Training job", "Whole command", "Peak memory")]
    for recipe in ("fast", "ensemble"):
        start = time.perf_counter()
        command = [str(home.program), "train", "--recipe", recipe, "--promote"]
        with subprocess.Popen(command, env=home.environment) as process:
            _pid, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"Training {recipe} failed.")
        whole, memory = duration(time.perf_counter() - start), f"{usage.ru_maxrss / 2**20:.1f} GB"
        rows.append((f"`{recipe}`", f"{len(found):,}", _last_training(home), whole, memory))
    yield "size", rows


def _last_training(home: Home) -> str:
    [(days,)] = _query(
        home,
        "SELECT julianday(finished_at) - julianday(started_at) FROM jobs_job"
        " WHERE kind = 'train' ORDER BY id DESC LIMIT 1",
    )
    return duration(86_400 * float(days))


def full(corpora: Path, scratch: Path, options: Namespace) -> Tables:
    """From the Retrain page, through the workers, to the votes on a post that arrives later."""
    home, file = Home(scratch / "full"), scratch / "new.txt"
    encoder, folder = options.encoder, scratch / "osact4"
    folder.mkdir()
    for path in (corpora / "osact4").iterdir():
        lines = path.read_bytes().splitlines(keepends=True)
        kept = lines[: options.train_posts] if "train" in path.name else lines
        (folder / path.name).write_bytes(b"".join(kept))
    home.run("add_corpus", "osact4", "--from", folder)
    home.run("train", "--recipe", "fast")
    password = home.run("add_user", "admin", "--role", "admin").strip()
    with home.serve() as server:
        admin = Visitor(server, "admin", password)
        page = admin.get("/model/recipes/")
        fields = dict(re.findall(r'name="(full-\w+)" value="([^"]*)"', page))
        # The box that drops members is left out, so that all of them vote.
        fields |= {"full-encoder": encoder, "full-scale": "0.001", "full-transformer.epochs": "1"}
        admin.post("/model/recipes/", recipe="full", **fields)
        ended = "SELECT error FROM jobs_job WHERE kind = 'train' AND finished_at AND NOT attached"
        [(error,)] = wait_for(lambda: _query(home, ended), 6 * 3600, every=2)
        if error:
            raise RuntimeError(error)
        [(passed,)] = _query(home, "SELECT is_live FROM learning_modelversion WHERE id = 2")
        if not passed:
            admin.post("/model/2/promote/")
        file.write_text("اسكت يا حمار يا غبي\n")
        home.run("import_posts", file, "--source", "new")
        last = "SELECT max(id) FROM posts_post"
        newest = f"SELECT post_id, votes FROM learning_prediction WHERE post_id = ({last})"
        [(post, votes)] = wait_for(lambda: _query(home, newest), 3600, every=2)
        page = admin.get(f"/posts/{post}/")
    shown = [name for name in json.loads(votes) if f"<code>{name}</code>" in page]
    found = dict(
        _query(home, "SELECT task_id, report FROM learning_evaluation WHERE version_id = 2")
    )
    figures = [interval(json.loads(found[key])) for key in ("offensive", "hate")]
    header = (
        "Encoder",
        "Train posts",
        "Offensive",
        "Hate",
        "Passed the gate against `fast`",
        "Members voting",
    )
    yield (
        "full",
        [
            header,
            (
                f"`{encoder}`",
                f"{options.train_posts:,}",
                *figures,
                "Yes" if passed else "No",
                len(shown),
            ),
        ],
    )

    [(contributions,)] = _query(
        home, "SELECT contributions FROM learning_modelversion WHERE id = 2"
    )
    rows: list[Row] = [("Member", "Alone: offensive / hate", "Adds")]
    for name, own in json.loads(contributions).items():
        alone = " / ".join(f"{100 * value:.1f}" for value in own["alone"].values())
        adds = " / ".join(f"{100 * value:+.1f}" for value in own["adds"].values())
        rows.append((f"`{name}`", alone, adds))
    yield "members", rows


def main() -> None:
    parts = {"size": size, "full": full}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a subfolder for each corpus")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument(
        "--encoder", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    parser.add_argument("--train-posts", type=int, default=7000, help="of OSACT4's, for full")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for part in options.only:
            for name, rows in parts[part](options.corpora, Path(scratch), options):
                write(name, rows, DOCS / "accuracy.md")


if __name__ == "__main__":
    main()
