"""Ghirbal beside fastText and Label Studio, each of which has an environment of its own.

python -m benchmarks.peers CORPORA --fasttext PYTHON --label-studio PROGRAM
"""

import json
import os
import subprocess
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

import numpy as np

from benchmarks import homes
from benchmarks.corpora import OFFENSIVE
from benchmarks.harness import Caller, Moderator, Visitor, free_port, timings, wait_for
from benchmarks.servers import listens
from benchmarks.tables import DOCS, Row, Tables, figure, write
from classifiers.data import Dataset
from classifiers.training import train

POSTS = 100_000
_WORD = "الحكومة"
_FASTTEXT = """
import fasttext, json, sys, time
folder, size = sys.argv[1], int(sys.argv[2])
model = fasttext.train_supervised(
    f"{folder}/train.txt", dim=size, minn=2, maxn=5, epoch=25, lr=0.5, thread=1, seed=0, verbose=0
)
test, texts = json.load(open(f"{folder}/texts.json"))
spans = []
for _ in range(5):
    start = time.perf_counter()
    model.predict(texts)
    spans.append(time.perf_counter() - start)
print(json.dumps([spans, [int(own[0][-1]) for own in model.predict(test)[0]]]))
"""
_CHOICES = '<View><Text name="text" value="$text"/><Choices name="offensive" toName="text">'
_CHOICES += '<Choice value="yes"/><Choice value="no"/></Choices></View>'
_SILENT = {
    "COLLECT_ANALYTICS": "0",
    "LATEST_VERSION_CHECK": "0",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


def fasttext(options: Namespace, texts: list[str], scratch: Path) -> Tables:
    def lines(name: str) -> list[str]:
        path = options.corpora / "osact4" / f"OSACT2020-sharedTask-{name}.txt"
        return str(path.read_text()).strip("\n").split("\n")

    rows = [line.split("\t") for line in lines("train")]
    labels = np.array([row[1] == "OFF" for row in rows], np.int16)
    test, truth = (
        lines("test-tweets"),
        np.array([v == "OFF" for v in lines("test-taskA-gold-labels")]),
    )
    examples = (f"__label__{label} {row[0]}\n" for row, label in zip(rows, labels, strict=True))
    (scratch / "train.txt").write_text("".join(examples))
    (scratch / "texts.json").write_text(json.dumps([test, texts]))
    found = {}
    for size in (100, 10):
        command = [options.fasttext, "-c", _FASTTEXT, scratch, str(size)]
        spans, verdicts = json.loads(subprocess.check_output(command))
        found[f"fastText, {size} dimensions"] = median(spans), np.array(verdicts)
    model = train(Dataset([row[0] for row in rows], {OFFENSIVE: labels}))
    ours = median(timings(partial(model.predict, texts), 5)) / 1000
    found["`fast`"] = ours, model.predict(test).verdicts[OFFENSIVE]
    table: list[Row] = [("", "Posts a second", "OSACT4 test, offensive")]
    for name, (seconds, said) in found.items():
        table.append(
            (name, f"{round(len(texts) / seconds, -3):,.0f}", figure(OFFENSIVE, truth, said))
        )
    yield "fasttext", table


def _theirs(program: str, texts: list[str], scratch: Path) -> dict[str, float]:
    port, token = free_port(), "benchmark"
    command = [program, "start", "--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
    command += [
        f"--data-dir={scratch}",
        "--username=admin@example.org",
        f"--password={homes.PASSWORD}",
    ]
    command += [f"--user-token={token}", "--enable-legacy-api-token"]

    def call(path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"http://127.0.0.1:{port}/api/{path}", data, headers)) as reply:
            return json.load(reply) if "json" in reply.headers["Content-Type"] else reply.read()

    quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | _SILENT, **quiet) as process:
        try:
            wait_for(lambda: listens(port), 300)
            project = call("projects", {"title": "posts", "label_config": _CHOICES})["id"]
            tasks = [{"text": text} for text in texts]
            found = {"Import": timings(partial(call, f"projects/{project}/import", tasks), 1)[0]}
            dealt, answering = [], []
            result = {"from_name": "offensive", "to_name": "text", "type": "choices"}
            answer = {"result": [result | {"value": {"choices": ["yes"]}}]}
            for _ in range(21):
                start = time.perf_counter()
                task = call(f"projects/{project}/next")["id"]
                dealt.append(1000 * (time.perf_counter() - start))
                answering += timings(partial(call, f"tasks/{task}/annotations", answer), 1)
            found["Save an answer, and get the next post"] = median(dealt) + median(answering)
            sought = {"filter": "filter:tasks:data.text", "operator": "contains", "type": "String"}
            filters = {"conjunction": "and", "items": [sought | {"value": _WORD}]}
            view = call("dm/views", {"project": project, "data": {"filters": filters}})["id"]
            page = f"tasks?project={project}&page=1&page_size=50"
            found["Page of 50"] = median(timings(partial(call, page)))
            found["Search"] = median(timings(partial(call, f"{page}&view={view}")))
            found |= {
                f"{name}, from Ghirbal's API": found[name] for name in ("Page of 50", "Search")
            }
            export = f"projects/{project}/export?exportType=CSV&download_all_tasks=true"
            return found | {"Export as CSV": timings(partial(call, export), 1)[0]}
        finally:
            process.kill()


def label_studio(options: Namespace, texts: list[str], scratch: Path) -> Tables:
    theirs = _theirs(options.label_studio, texts, scratch)
    with homes.empty(scratch / "home", "SQLite") as home:
        file = homes.write_posts(scratch / "posts.csv", texts, labelled=False)
        ours = [1000 * homes.fill(home, options.corpora, file)["import"].seconds]
        with home.serve() as server:
            visitor = Visitor(server, "all", homes.PASSWORD)
            ours.append(median(timings(Moderator(visitor).decide)))
            for path in ("/posts/", f"/posts/?q={quote(_WORD)}"):
                ours.append(median(timings(partial(visitor.get, path))))
            api = Caller(server, home.run("add_key", "reader").strip())
            for path in ("posts", f"posts?q={quote(_WORD)}"):
                ours.append(median(timings(partial(api.get, path))))
            ours += timings(partial(visitor.get, "/posts/export/?source=2&format=csv"), 1)

    def shown(milliseconds: float) -> str:
        return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"

    pairs = zip(theirs.items(), ours, strict=True)
    rows: list[Row] = [
        (work, shown(slow), shown(own), f"{slow / own:.1f}", 5 if work == "Import" else 10)
        for (work, slow), own in pairs
    ]
    yield "label-studio", [("Work", "Label Studio", "Ghirbal", "Times faster", "Target"), *rows]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds osact4/ and unlabelled/posts.tsv.gz")
    parser.add_argument("--fasttext", metavar="PYTHON", help="one that has fasttext")
    parser.add_argument("--label-studio", metavar="PROGRAM")
    options = parser.parse_args()
    texts = homes.tweets(options.corpora, POSTS)
    parts: list[Callable[[Namespace, list[str], Path], Tables]] = [fasttext, label_studio]
    for part in (part for part in parts if getattr(options, part.__name__)):
        with TemporaryDirectory() as scratch:
            for name, rows in part(options, texts, Path(scratch)):
                write(name, rows, DOCS / "performance.md")


if __name__ == "__main__":
    main()
