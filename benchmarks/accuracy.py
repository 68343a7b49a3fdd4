"""The tables of docs/models.md: python -m benchmarks.accuracy CORPORA"""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Home


def figures(home: Home, source: str, split: str) -> str:
    output = home.run("evaluate", "--source", source, "--split", split, "--json")
    tasks = json.loads(output)["tasks"]
    cells = [f"{tasks['offensive']['n']:,}", str(tasks["offensive"]["trained_on"])]
    for key in ("offensive", "hate"):
        low, high = (100 * end for end in tasks[key]["macro_f1_interval"])
        cells.append(f"{100 * tasks[key]['macro_f1']:.1f} ({low:.1f} to {high:.1f})")
    return " | ".join(cells)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a subfolder for each corpus")
    corpora = parser.parse_args().corpora

    def add(home: Home, name: str, *options: str) -> None:
        home.run("add_corpus", name, "--from", corpora / name, *options)

    print("| Trained on | Measured on | Posts | Seen in training | Offensive | Hate |")
    with TemporaryDirectory() as scratch:
        home = Home(Path(scratch, "osact4"))
        add(home, "osact4")
        for seed in range(5):
            seconds = home.timed("train", "--recipe", "fast", "--seed", str(seed), "--promote")
            result = figures(home, "osact4", "test")
            print(f"| OSACT4, seed {seed}, {seconds:.1f} s | OSACT4 test | {result} |")

        home = Home(Path(scratch, "starter"))
        for name in ("l-hsab", "mpold", "mlma"):
            add(home, name, "--auxiliary")
        seconds = home.timed("train", "--recipe", "fast")
        for name, split in (("osact4", "test"), ("osact5", "dev")):
            add(home, name)  # after training, so that the starter never sees it
            result = figures(home, name, split)
            print(f"| Starter, {seconds:.1f} s | {name.upper()} {split} | {result} |")


if __name__ == "__main__":
    main()
