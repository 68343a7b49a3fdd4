"""Measures `fast` through the command line, and writes its table of docs/accuracy.md.

python -m benchmarks.accuracy CORPORA
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Home
from benchmarks.tables import DOCS, Row, interval, write


def figures(home: Home, source: str, split: str) -> list[str]:
    output = home.run("evaluate", "--source", source, "--split", split, "--json")
    tasks = json.loads(output)["tasks"]
    return [f"{source.upper()} {split}", interval(tasks["offensive"]), interval(tasks["hate"])]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a subfolder for each corpus")
    corpora = parser.parse_args().corpora

    def add(home: Home, name: str, *options: str) -> None:
        home.run("add_corpus", name, "--from", corpora / name, *options)

    rows: list[Row] = [("Trained on", "Time", "Measured on", "Offensive", "Hate")]
    with TemporaryDirectory() as scratch:
        home = Home(Path(scratch, "osact4"))
        add(home, "osact4")
        for seed in range(3):
            seconds = home.timed("train", "--recipe", "fast", "--seed", str(seed), "--promote")
            rows.append(
                (f"OSACT4, seed {seed}", f"{seconds:.1f} s", *figures(home, "osact4", "test"))
            )

        home = Home(Path(scratch, "starter"))
        for name in ("l-hsab", "mpold", "mlma"):
            add(home, name, "--auxiliary")
        seconds = home.timed("train", "--recipe", "fast")
        for name, split in (("osact4", "test"), ("osact5", "dev")):
            add(home, name)  # after training, so that the starter never sees it
            rows.append(("The starter's corpora", f"{seconds:.1f} s", *figures(home, name, split)))
    write("alone", rows, DOCS / "accuracy.md")


if __name__ == "__main__":
    main()
