"""The table of docs/performance.md: python -m benchmarks.speed CORPORA"""

import json
import random
import time
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import quote

from benchmarks.corpora import unlabelled_texts
from benchmarks.harness import Home, Moderator, Visitor
from classifiers import artifacts

SIZES = (1_000, 100_000)
PAGES = {
    "Home page": "/",
    "Next post to review": "/review/",
    "Next disputed post": "/label/disputed/",
    "Next random post": "/label/random/",
    "Page of 50 posts": "/posts/",
    "Search": f"/posts/?q={quote('الحكومة')}",
    "Model page": "/model/",
    "Figures and plots": "/evaluations/1/",
    "A move of the threshold slider": "/model/1/thresholds/offensive/?at=60",
}


def milliseconds(work: Callable[[], object], times: int = 21) -> float:
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        spans.append(1000 * (time.perf_counter() - start))
    return median(spans)


def measure(corpora: Path, texts: list[str], scratch: Path) -> dict[str, str]:
    home, file, tiny = Home(scratch / "home"), scratch / "posts.jsonl", scratch / "tiny.jsonl"
    lines = [json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts]
    file.write_text("".join(lines))
    tiny.write_text("".join(lines[:10]))
    home.run("add_corpus", "osact4", "--from", corpora / "osact4")
    train = ("train", "--recipe=fast")
    found = {
        "`import_posts`": f"{home.timed('import_posts', file, '--source', 'feed'):.1f} s",
        "`train`, then scoring and storing every post": f"{home.timed(*train):.1f} s",
        "`score` on the file": f"{home.timed('score', file):.1f} s",
        "`score` on 10 lines": f"{home.timed('score', tiny):.1f} s",
    }
    classifier = artifacts.load(next((home.path / "models").iterdir()))
    rate = 1000 * len(texts) / milliseconds(partial(classifier.predict, texts), 5)
    found["`predict` from Python"] = f"{round(rate, -3):,.0f} posts/s"

    roles = ["--role", "admin", "--role", "moderator", "--role", "annotator"]
    password = home.run("add_user", "admin", *roles).strip()
    start = time.perf_counter()
    with home.serve() as server:
        found["`serve` until ready"] = f"{time.perf_counter() - start:.1f} s"
        visitor = Visitor(server, "admin", password)
        for name, path in PAGES.items():
            found[name] = f"{milliseconds(partial(visitor.get, path)):.0f} ms"
        decide = Moderator(visitor).decide
        found["Decide, and get the next post"] = f"{milliseconds(decide):.0f} ms"
        with ThreadPoolExecutor() as pool:
            importing, spans = pool.submit(home.run, "import_posts", file, "--source", "more"), []
            while not importing.done():
                spans.append(milliseconds(decide, 1))
            importing.result()
        p95 = sorted(spans)[int(0.95 * len(spans))]
        found["The same during an import, 95th percentile"] = f"{p95:.0f} ms"
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds osact4/ and unlabelled/posts.tsv.gz")
    corpora = parser.parse_args().corpora
    texts = sorted({text.strip() for text in unlabelled_texts(corpora)})
    random.Random(0).shuffle(texts)
    columns = []
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            columns.append(measure(corpora, texts[:size], Path(scratch)))
    print("| Work | " + " | ".join(f"{size:,} posts" for size in SIZES) + " |")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(column[name] for column in columns) + " |")


if __name__ == "__main__":
    main()
