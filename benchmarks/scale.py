"""Pages, lists and bulk work at two sizes, on both databases. It writes docs/performance.md.

python -m benchmarks.scale CORPORA
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np

from benchmarks import homes
from benchmarks.harness import Caller, Home, Moderator, Server, Visitor, timings
from benchmarks.tables import DOCS, Row, write

PAGES = {
    "Home": "/",
    "Review desk": "/review/",
    "Random post to label": "/label/random/",
    "Disputed post to label": "/label/disputed/",
    "Posts": "/posts/",
    "Posts, flagged, by score": "/posts/?flagged=yes&order=score",
    "Posts, not flagged, by score": "/posts/?flagged=no&order=score",
    "Posts that it cannot judge": "/posts/?flagged=cannot_judge",
    "Posts, by label": "/posts/?label=offensive:yes",
    "Posts, removed": "/posts/?state=removed",
    "Posts, escalated (none)": "/posts/?state=escalated",
    "Posts of a small source": "/posts/?source=1",
    "Search, a word in 15% of posts": f"/posts/?q={quote('الله')}",
    "Search, a word in 2%": f"/posts/?q={quote('الناس')}",
    "Search, a word in 0.2%": f"/posts/?q={quote('الحكومة')}",
    "A post": "/posts/20001/",
    "Dashboard": "/dashboard/",
    "Transparency": "/transparency/",
    "Log of decisions": "/log/?of=decisions",
    "Model": "/model/",
    "Threshold slider": "/model/1/thresholds/offensive/?at=60",
    "Sources": "/sources/",
    "A source": "/sources/2/",
    "Status": "/system/",
}
PACE = 5  # seconds that each of a crowd takes for a post
LISTS = ("posts", "posts?state=waiting", "labels", "decisions")


def p95(work: Callable[[], object]) -> str:
    """With the first request's time, where that was much longer."""
    first, *rest = timings(work)
    usual = float(np.percentile(rest, 95))
    return f"{usual:.0f}" + (f" ({first:,.0f})" if first > max(2 * usual, 200) else "")


def crowd(home: Home, server: Server, file: Path, size: int = 50) -> str:
    """Each decides at a steady pace, for as long as an import runs beside a rescore."""
    add = f"""
from django.contrib.auth.hashers import make_password
word = make_password({homes.PASSWORD!r})
for n in range({size}):
    User.objects.create(username=f"m{{n}}", is_moderator=True, password=word)
"""
    home.run("shell", "-c", add)
    desks = [Moderator(Visitor(server, f"m{n}", homes.PASSWORD)) for n in range(size)]
    with ThreadPoolExecutor(size + 1) as pool:
        home.run("promote", "1")
        importing = pool.submit(home.run, "import_posts", file, "--source", "more")

        def shift(number: int) -> list[float]:
            found: list[float] = []
            time.sleep(PACE * number / size)
            while not importing.done():
                found += timings(desks[number].decide, 1)
                time.sleep(max(PACE - found[-1] / 1000, 0))
            return found

        spans = [span for own in pool.map(shift, range(size)) for span in own]
        importing.result()
    return f"{np.percentile(spans, 95):.0f}"


def measure(
    home: Home, corpora: Path, file: Path, more: Path
) -> tuple[dict[str, str], dict[str, str]]:
    costs = homes.fill(home, corpora, file)
    costs["export"] = homes.cost(home, "export_posts", file.with_name("export.csv"))
    key = home.run("add_key", "reader").strip()
    with home.serve() as server:
        visitor, api = Visitor(server, "all", homes.PASSWORD), Caller(server, key)
        found = {name: p95(partial(visitor.get, path)) for name, path in PAGES.items()}
        found["Decide, and get the next post"] = p95(Moderator(visitor).decide)
        found |= {f"API: `{path}`": p95(partial(api.get, path)) for path in LISTS}
        found["Decide, 50 at once, during an import and a rescore"] = crowd(home, server, more)
    names = {"import": "Import", "score": "Score, explain and route", "export": "Export as CSV"}
    return {name: str(costs[key]) for key, name in names.items()}, found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds osact4/ and unlabelled/posts.tsv.gz")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--databases", nargs="+", choices=homes.DATABASES, default=homes.DATABASES)
    options, columns = parser.parse_args(), {}
    texts = homes.tweets(options.corpora, max(options.sizes) + 30_000)
    for database in options.databases:
        for size in options.sizes:
            with (
                TemporaryDirectory() as scratch,
                homes.empty(Path(scratch, "home"), database) as home,
            ):
                file = homes.write_posts(Path(scratch, "posts.csv"), texts[:size])
                more = homes.write_posts(Path(scratch, "more.csv"), texts[-30_000:])
                columns[f"{database}, {size:,}"] = measure(home, options.corpora, file, more)
            for place, name in enumerate(("bulk", "pages")):
                parts = [each[place] for each in columns.values()]
                rows: list[Row] = [(work, *(part[work] for part in parts)) for work in parts[0]]
                write(name, [("Work", *columns), *rows], DOCS / "performance.md")


if __name__ == "__main__":
    main()
