"""The API, a worker and start-up, with a model of OSACT4. It writes docs/performance.md.

python -m benchmarks.speed CORPORA
"""

import json
import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks import homes
from benchmarks.harness import Caller, Home, Server, timings, wait_for
from benchmarks.tables import DOCS, Row, write

CLIENTS, BACKLOG = 32, 20_000


def _scoring(server: Server, key: str, texts: list[str]) -> list[float]:
    """One post a request, over one connection."""
    connection, left = HTTPConnection(server.url.removeprefix("http://")), iter(texts)

    def ask() -> None:
        body = json.dumps({"texts": [next(left)]}).encode()
        connection.request("POST", "/api/v1/score", body, {"Authorization": f"Bearer {key}"})
        if "results" not in json.load(connection.getresponse()):
            raise RuntimeError("The server refused a request.")

    return timings(ask, len(texts))


def _under_load(server: Server, key: str, texts: list[str], scratch: Path) -> float:
    """Requests a second. `wrk`'s clients take less of the cores than Python's."""
    bodies, script = scratch / "bodies", scratch / "load.lua"
    bodies.write_text("".join(json.dumps({"texts": [text]}) + "\n" for text in texts))
    script.write_text(
        f"bodies = io.lines([[{bodies}]])\n"
        'function request() return wrk.format("POST", nil, nil, bodies()) end'
    )
    command = ["wrk", "-t1", f"-c{CLIENTS}", "-d10s", f"-s{script}"]
    command += ["-H", f"Authorization: Bearer {key}", f"{server.url}/api/v1/score"]
    said = subprocess.check_output(command, text=True)
    if "Non-2xx" in said or "errors" in said:
        raise RuntimeError(said)
    return float(said.partition("Requests/sec:")[2].split()[0])


def _until_final(api: Caller, name: str, texts: list[str]) -> float:
    """The 95th percentile, in seconds, from a post's acceptance to its routing by a worker."""
    spans = []
    for number, text in enumerate(texts):
        post = api.post("posts", source=name, external_id=number, text=text)["id"]
        stored = partial(api.get, f"posts/{post}")
        start = time.perf_counter()
        wait_for(lambda: stored()["prediction"])  # noqa: B023
        spans.append(time.perf_counter() - start)
    return float(np.percentile(spans, 95))


def _backlog(home: Home, api: Caller, file: Path, source: str) -> tuple[float, list[object]]:
    """The posts that a worker scores in a second, and each one's flags."""
    before = api.get("jobs?limit=1")["results"][0]["id"]
    home.run("import_posts", file, "--source", source)
    wait_for(lambda: api.get("jobs?kind=score")["results"][0]["state"] == "done", 600, every=1)
    jobs = [own for own in api.get("jobs?kind=score")["results"] if own["id"] > before]
    job = max(jobs, key=lambda own: own["result"].get("scored", 0))
    start, end = (datetime.fromisoformat(job[name]) for name in ("started_at", "finished_at"))
    stored = f"Prediction.objects.filter(post__source__name={source!r}).order_by('pk')"
    flags = home.ask(f"{stored}.values_list('flags', flat=True)")
    return job["result"]["scored"] / (end - start).total_seconds(), flags


def measure(home: Home, corpora: Path, scratch: Path) -> Iterator[Row]:
    """The work, its target, and what was measured."""
    texts = homes.tweets(corpora, 100_000)
    key = home.run("add_key", "load", "--scope=admin", "--per-minute=1000000").strip()
    home.run("add_corpus", "osact4", "--from", corpora / "osact4")
    home.run("train", "--recipe=fast")
    seconds = home.timed("score", homes.write_posts(scratch / "tiny.csv", texts[:10]))
    yield "`ghirbal score` on 10 lines, with `fast`", "2 s", f"{seconds:.1f} s"
    home.run("train", "--recipe=ensemble", "--promote")
    start = time.perf_counter()
    with home.serve() as server, ThreadPoolExecutor(CLIENTS) as pool:
        yield "`serve` until ready", "5 s", f"{time.perf_counter() - start:.1f} s"
        ask, api = partial(_scoring, server, key), Caller(server, key)
        list(pool.map(ask, [texts[n : n + 5] for n in range(CLIENTS)]))  # loads the model
        slowest = np.percentile(ask(texts[100:1100]), 99)
        yield "`score` of one post alone, 99th percentile", "15 ms", f"{slowest:.1f} ms"
        rate = _under_load(server, key, texts[2000:40_000], scratch)
        yield f"The same from {CLIENTS} clients", "1,000 requests/s", f"{rate:,.0f} requests/s"
        processes = psutil.Process(server.process.pid).children(recursive=True)
        web = max(each.memory_info().rss for each in processes if "web" in each.cmdline())
        yield "The largest web process", "300 MB", f"{web / 2**20:.0f} MB"

        _until_final(api, "first", texts[:1])
        seconds = _until_final(api, "idle", texts[10_000:10_040])
        yield "From `POST posts` to routing, 95th percentile", "2 s", f"{seconds:.1f} s"
        file = homes.write_posts(scratch / "backlog.csv", texts[-BACKLOG:], labelled=False)
        rate, usual = _backlog(home, api, file, "usual")
        work = "`ensemble` in one worker, explained, stored and routed"
        yield work, "1,500 posts/s", f"{rate:,.0f} posts/s"
        hurry = "from moderation.review.models import Policy; Policy.objects.create(terms=%r)"
        home.run("shell", "-c", hurry % {"hurry": True})
        rate, hurried = _backlog(home, api, file, "hurried")
        same = np.mean([one == other for one, other in zip(usual, hurried, strict=True)])
        yield "The same, scoring faster in a backlog", "5,000 posts/s", f"{rate:,.0f} posts/s"
        yield "Posts whose flags are then the same", "99.8%", f"{same:.2%}"
        home.run("shell", "-c", hurry % {})

        start = time.perf_counter()
        for first in range(20_000, 30_000, 1000):
            posts = [{"external_id": n, "text": texts[n]} for n in range(first, first + 1000)]
            api.post("posts/batch", source="bulk", posts=posts)
        rate = 10_000 / (time.perf_counter() - start)
        yield "`POST posts/batch`, from one client", "", f"{rate:,.0f} posts/s"
        wait_for(lambda: api.get("posts?limit=1")["results"][0]["prediction"], 600, every=1)
        api.post("retrains", recipe="ensemble", force=True)
        time.sleep(10)
        seconds = _until_final(api, "busy", texts[11_000:11_040])
        yield "From `POST posts` to routing, during a retrain", "2 s", f"{seconds:.1f} s"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds osact4/ and unlabelled/posts.tsv.gz")
    corpora = parser.parse_args().corpora
    with TemporaryDirectory() as scratch, homes.empty(Path(scratch, "home"), "SQLite") as home:
        rows = list(measure(home, corpora, Path(scratch)))
    write("serving", [("Work", "Target", "Measured"), *rows], DOCS / "performance.md")


if __name__ == "__main__":
    main()
