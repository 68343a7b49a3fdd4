"""Trains each paper's systems, and writes the tables of docs/results.md.

python -m benchmarks.papers CORPORA
"""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, cast

from benchmarks import functions
from benchmarks.corpora import HATE, OFFENSIVE, Corpora, Splits
from benchmarks.tables import DOCS, Row, Tables, duration, figure, spread, write
from classifiers.classifier import Classifier
from classifiers.data import Dataset, Task, no_progress
from classifiers.models.esotp import Esotp
from classifiers.recipes import RECIPES
from classifiers.training import train
from classifiers.vectors import homemade
from classifiers.workspace import Workspace

BOTH = (OFFENSIVE, HATE)


@dataclass(frozen=True)
class Run:
    classifier: Classifier
    data: Splits
    seconds: float

    @property
    def time(self) -> str:
        return duration(self.seconds)

    @property
    def findings(self) -> Any:
        return self.classifier.findings[self.classifier.recipe]

    def dev(self, task: Task = OFFENSIVE) -> str:
        return f"{100 * self.classifier.out_of_fold[task.key]['macro_f1']:.1f}"

    def test(self, *tasks: Task) -> list[str]:
        verdicts = self.classifier.predict(self.data.test.texts).verdicts
        return [figure(t, self.data.test.labels[t], verdicts[t]) for t in tasks or [OFFENSIVE]]

    def networks(self, task: Task, data: Dataset) -> dict[str, list[float]]:
        model = cast(Esotp, self.classifier.members["esotp"][1])
        return model.networks_on(task, data.texts, data.labels[task])


@dataclass(frozen=True)
class Bench:
    corpora: Corpora
    workspace: Workspace
    encoder: str

    def run(self, recipe: str, data: Splits, **settings: Any) -> Run:
        print(f"Training {recipe} {settings}", file=sys.stderr)
        start, own = time.perf_counter(), RECIPES[recipe].with_settings(**settings)
        classifier = train(data.train, own, dev=data.dev, workspace=self.workspace)
        return Run(classifier, data, time.perf_counter() - start)


def vectors(bench: Bench) -> Tables:
    start, sizes = time.perf_counter(), {"fasttext": 300, "word2vec": 100}
    tables = homemade.tables(sizes, [], bench.workspace, no_progress)
    yield (
        "vectors",
        [
            ("Texts", "Words with a vector", "Time for both tables"),
            (
                f"{len(bench.corpora.texts):,}",
                f"{len(tables['fasttext'].words):,}",
                duration(time.perf_counter() - start),
            ),
        ],
    )


def esotp(bench: Bench) -> Tables:
    data = bench.corpora.splits("osact4")
    run = bench.run("esotp", data)
    rows: list[Row] = [
        (
            "System",
            "Paper: offensive / hate",
            "Ours on dev",
            "Ours on test: offensive",
            "Hate",
            "Time",
        )
    ]
    baselines = {"nb": "64.73 / 48.87", "lr": "84.55 / 71.12", "rf": "80.92 / 72.41"}
    for name, paper in (baselines | {"word-svm": "84.86 / 72.88"}).items():
        own = bench.run(name, data)
        rows.append(
            (f"`{name}`", paper, " / ".join(map(own.dev, BOTH)), *own.test(*BOTH), own.time)
        )
    on_dev, on_test = ([run.networks(task, own) for task in BOTH] for own in (data.dev, data.test))
    for kind, name, paper in (
        ("cnn", "CNN", "88.67 / 75.68"),
        ("blstm", "BLSTM", "89.02 / 76.83"),
        ("bgru", "BGRU", "88.75 / 76.63"),
        ("blstm_cnn", "BLSTM+CNN", "87.84 / 75.82"),
    ):
        dev = " / ".join(f"{100 * fmean(own[kind]):.1f}" for own in on_dev)
        test = [spread(own[kind]) for own in on_test]
        rows.append((f"{name} × {len(on_test[0][kind])}", paper, dev, *test, ""))
    dev = " / ".join(map(run.dev, BOTH))
    rows.append(("`esotp`", "**87.37 / 79.85** on test", dev, *run.test(*BOTH), run.time))
    yield "esotp", rows

    rows = [
        ("Vectors", "Paper: offensive / hate", "Runs", "Ours on test: offensive", "Hate", "Time")
    ]
    only_cnn = {"scale": 1, "cnn_runs": 2, "blstm_runs": 0, "bgru_runs": 0, "blstm_cnn_runs": 0}
    for kind, paper in (("fasttext", "87.13 / 76.68"), ("word2vec", "87.03 / 75.98")):
        own = bench.run("esotp", data, vectors=kind, **only_cnn)
        test = [spread(own.networks(task, data.test)["cnn"]) for task in BOTH]
        rows.append((kind, paper, only_cnn["cnn_runs"], *test, own.time))
    test = [spread(own["cnn"]) for own in on_test]
    rows.append(("Both", "88.67 / 75.68", len(on_test[0]["cnn"]), *test, "above"))
    yield "concatenation", rows


def widebot(bench: Bench) -> Tables:
    rows: list[Row] = [
        ("System", "Training posts", "Paper: dev / test", "Ours on dev", "Ours on test", "Time")
    ]
    papers = {
        "bow": ("75 / 76.59", "81.19 / 83.66"),
        "svm": ("84.83 / 85.61", "87.32 / 86.91"),
        "chba": ("88.54 / 88.13", "88.77 / 88.72"),
    }
    sets = [bench.corpora.splits("osact4", external) for external in ([], ["l-hsab"])]
    for name, figures in papers.items():
        for data, paper, note in zip(sets, figures, ("", " with external data"), strict=True):
            run, size = bench.run(name, data), f"{len(data.train.texts):,}"
            rows.append((f"`{name}`{note}", size, paper, run.dev(), *run.test(), run.time))
    yield "widebot", rows


def isotropy(bench: Bench) -> Tables:
    data = bench.corpora.splits("osact5")
    data = replace(data, train=data.train.only([OFFENSIVE]))  # the paper's one task
    papers = {
        10: ("0.9743", "79.1"),
        0: ("2.88e-08", "77.2"),
        1: ("0.9564", ""),
        2: ("", "71.1"),
        3: ("0.9685", ""),
        5: ("0.9728", ""),
        7: ("0.9719", ""),
        20: ("0.9767", "78.9"),
    }
    rows: dict[int, Row] = {}
    for k, (measure, paper) in papers.items():
        measure_only = k in (3, 5, 7)
        step: dict[str, Any] = {"isotropic": k > 0, "clusters": k or 1}
        step |= {"epochs": 1, "units": 1} if measure_only else {}
        run = bench.run("isotropy", data, encoder=bench.encoder, **step)
        ours = run.findings["isotropy"]["after" if k else "before"]["measure"]
        name = {0: "Off", 10: "k = 10, the default"}.get(k, f"k = {k}")
        trained = ("", "") if measure_only else (run.dev(), run.time)
        rows[k] = (name, measure, f"{ours:.3g}", paper, *trained)
        print(rows[k], file=sys.stderr)
    header = ("Step", "Paper: isotropy", "Ours", "Paper: dev", "Ours on dev", "Time")
    yield "isotropy", [header, *(rows[k] for k in sorted(rows))]


def ialo(bench: Bench) -> Tables:
    data = bench.corpora.splits("osact4")
    before, after = bench.run("ialo", data, search_minutes=0), bench.run("ialo", data)
    trials = after.findings["search"]
    best = max(trials, key=lambda trial: trial["merit"])
    rows: list[Row] = [
        (
            "System",
            "Settings",
            "Average precision on dev",
            "Ours on test: offensive",
            "Hate",
            "Time",
        )
    ]
    for name, run, trial in (
        ("Before the search", before, trials[0]),
        (f"`ialo`, after {len(trials) - 1} trials", after, best),
    ):
        settings = ", ".join(f"{key} {value}" for key, value in trial["settings"].items())
        rows.append((name, settings, f"{100 * trial['merit']:.1f}", *run.test(*BOTH), run.time))
    yield "ialo", rows


def optimisers(bench: Bench) -> Tables:
    rows: list[Row] = [("Function", "Dimensions, points tried", *functions.OPTIMISERS)]
    for dimensions, budget, agents in ((10, 3000, 20), (6, 30, 8)):
        for name in functions.FUNCTIONS:
            found = functions.medians(
                name, dimensions=dimensions, budget=budget, agents=agents, runs=15
            )
            rows.append((name, f"{dimensions}, {budget:,}", *(f"{each:.3g}" for each in found)))
    yield "optimisers", rows


PARTS: dict[str, Callable[[Bench], Tables]] = {
    each.__name__: each for each in (vectors, esotp, widebot, isotropy, ialo, optimisers)
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a subfolder for each corpus")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    parser.add_argument(
        "--vectors", type=Path, help="a folder that keeps word vectors between runs"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpora = Corpora(options.corpora, Path(scratch))
        bench = Bench(corpora, Workspace(corpora.texts, options.vectors), options.encoder)
        for part in options.only:
            for name, rows in PARTS[part](bench):
                write(name, rows, DOCS / "results.md")


if __name__ == "__main__":
    main()
