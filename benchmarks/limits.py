"""Input far past each limit, and what refusing it takes. It writes docs/performance.md.

python -m benchmarks.limits
"""

import gzip
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import psutil

from benchmarks import homes
from benchmarks.harness import Home, Server
from benchmarks.tables import DOCS, Row, write

_MEGABYTE = b"a post\n".ljust(2**20)
_NESTED = "[" * 10**6 + "]" * 10**6


def _files(scratch: Path) -> dict[str, Path]:
    huge, packed, archive, wordy, nested = (
        scratch / name for name in ("a.txt", "a.txt.gz", "a.zip", "a.csv", "a.json")
    )
    huge.touch()
    os.truncate(huge, 2**30)
    packed.write_bytes(gzip.compress(_MEGABYTE) * 1024)
    with ZipFile(archive, "w", ZIP_DEFLATED) as zipped, zipped.open("a.txt", "w") as member:
        member.writelines([_MEGABYTE] * 1024)
    wordy.write_text("id,text\n1," + "كلام " * 10**6)
    nested.write_text(_NESTED)
    return {
        "A file of 1 GB": huge,
        "gzip that unpacks to 1 GB": packed,
        "A ZIP that unpacks to 1 GB": archive,
        "A cell of 5 million characters": wordy,
        "JSON nested a million deep": nested,
    }


def _sent(server: Server, key: str, path: str, body: Path) -> homes.Cost:
    """With the peak, so far, of the largest web process."""
    command = ["curl", "--silent", "--output", os.devnull, "--request", "POST"]
    command += ["--upload-file", str(body), "--header", f"Authorization: Bearer {key}"]
    command += ["--write-out", "%{http_code} %{time_total}", server.url + path]
    status, seconds = subprocess.run(command, capture_output=True, check=False).stdout.split()
    if int(status) not in (400, 413):
        raise RuntimeError(f"{path} answered {int(status)}.")
    children = psutil.Process(server.process.pid).children(recursive=True)
    reports = (Path(f"/proc/{p.pid}/status").read_text() for p in children if "web" in p.cmdline())
    peak = max(int(report.partition("VmHWM:")[2].split()[0]) for report in reports)
    return homes.Cost(float(seconds), peak / 2**20)


def measure(home: Home, scratch: Path) -> Iterator[Row]:
    files = _files(scratch)
    for name, file in files.items():
        cost = homes.cost(home, "import_posts", file, "--source", "feed", refused=True)
        yield name, "`import_posts`", cost
    posts = [{"external_id": n, "text": "a"} for n in range(200_000)]
    bodies = {
        "JSON nested a million deep": _NESTED,
        "A text of 5 million characters": [{"external_id": 1, "text": "a" * 5 * 10**6}],
        "200,000 posts at once": posts,
    }
    key, sent = home.run("add_key", "platform").strip(), scratch / "body"
    with home.serve() as server:
        huge = files["A file of 1 GB"]
        yield "A file of 1 GB", "The import page", _sent(server, key, "/sources/import/", huge)
        yield "A body of 1 GB", "API", _sent(server, key, "/api/v1/posts/batch", huge)
        for name, body in bodies.items():
            whole = body if isinstance(body, str) else json.dumps({"source": "feed", "posts": body})
            sent.write_text(whole)
            yield name, "API", _sent(server, key, "/api/v1/posts/batch", sent)


def main() -> None:
    with TemporaryDirectory() as scratch, homes.empty(Path(scratch, "home"), "SQLite") as home:
        rows = list(measure(home, Path(scratch)))
    write("limits", [("Input", "Through", "Refused in"), *rows], DOCS / "performance.md")


if __name__ == "__main__":
    main()
