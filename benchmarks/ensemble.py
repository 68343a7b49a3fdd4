"""Trains `ensemble` and `fast` on all the corpora, and writes the tables of docs/accuracy.md.

python -m benchmarks.ensemble CORPORA
"""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.corpora import HATE, NAMES, OFFENSIVE, Corpora, Splits
from benchmarks.probes import DISGUISES
from benchmarks.tables import DOCS, Row, Tables, figure, write
from classifiers.classifier import Classifier
from classifiers.curves import Ranking
from classifiers.data import UNKNOWN, Dataset, Mask, Task
from classifiers.evaluation import report
from classifiers.recipes import ENSEMBLE, FAST, RECIPES
from classifiers.training import train
from classifiers.workspace import Workspace

BOTH = (OFFENSIVE, HATE)
_MENTIONS = ("ident_neutral_nh", "ident_pos_nh")


@dataclass
class Bench:
    corpora: Corpora
    vectors: Path
    seeds: int
    trained: dict[tuple[str, str, str], list[Classifier]] = field(default_factory=dict)

    def data(self, own: str, without: str = "") -> Splits:
        return self.corpora.splits(own, [name for name in NAMES if name not in (own, without)])

    def models(self, recipe: str, own: str = "osact4", without: str = "") -> list[Classifier]:
        """One for each seed. Every corpus but `own` and `without` is auxiliary."""
        if (key := (recipe, own, without)) not in self.trained:
            print(f"Training {key}", file=sys.stderr)
            data = self.data(own, without)
            workspace = Workspace(data.texts, self.vectors)
            self.trained[key] = [
                train(
                    data.train,
                    RECIPES[recipe],
                    seed=seed,
                    tune_on=data.tune_on,
                    held_out=data.held_out,
                    workspace=workspace,
                )
                for seed in range(self.seeds)
            ]
        return self.trained[key]


def _flags(model: Classifier, task: Task, texts: Sequence[str]) -> Mask:
    flags: Mask = model.predict(texts).verdicts[task] == 1
    return flags


def _macro_f1(models: Sequence[Classifier], task: Task, data: Dataset) -> str:
    """The mean of the seeds, then each seed's, then the first seed's interval."""
    data = data.subset(data.labels[task] != UNKNOWN)
    found = [report(task, data.labels[task], m.predict(data.texts).verdicts[task]) for m in models]
    each = [100 * own["macro_f1"] for own in found]
    low, high = found[0]["macro_f1_interval"]
    seeds = ", ".join(f"{one:.1f}" for one in each)
    return f"**{fmean(each):.1f}** ± {50 * (high - low):.1f} ({seeds})"


def without_lhsab(bench: Bench) -> Tables:
    labelled = bench.corpora.labelled("l-hsab")
    found = _macro_f1(bench.models(ENSEMBLE, without="l-hsab"), OFFENSIVE, labelled)
    yield "l-hsab", [("Posts", "Offensive"), (f"{len(labelled.texts):,}", found)]


def left_out(bench: Bench) -> Tables:
    rows: list[Row] = [("Left out", "Posts", "Offensive")]
    for name in NAMES:
        labelled, own = bench.corpora.labelled(name), "osact5" if name == "osact4" else "osact4"
        [model] = Bench(bench.corpora, bench.vectors, 1).models(FAST, own, name)
        verdicts = model.predict(labelled.texts).verdicts[OFFENSIVE]
        found = figure(OFFENSIVE, labelled.labels[OFFENSIVE], verdicts)
        rows.append((name, f"{len(labelled.texts):,}", found))
    yield "left-out", rows


def benchmark(bench: Bench, own: str = "osact4") -> Tables:
    rows: list[Row] = [("Recipe", "Offensive", "Hate", "Calibration error: offensive / hate")]
    data = bench.data(own).test if own == "osact4" else bench.data(own).dev
    for recipe in (ENSEMBLE, FAST):
        models = bench.models(recipe, own)
        errors = " / ".join(f"{_calibration_error(models, task, data):.3f}" for task in BOTH)
        rows.append((f"`{recipe}`", *(_macro_f1(models, task, data) for task in BOTH), errors))
    yield own, rows


def _calibration_error(models: Sequence[Classifier], task: Task, data: Dataset) -> float:
    scores = (model.predict(data.texts).probabilities[task][:, 1] for model in models)
    found = (Ranking.of(own, data.labels[task] == 1).calibration_error() for own in scores)
    return fmean(error.value for error in found if error)


def disguises(bench: Bench) -> Tables:
    test, random = bench.data("osact4").test, Random(0)
    positive = test.labels[OFFENSIVE] == 1
    innocent = test.subset(~positive).texts
    probes = {name: [hide(text, random) for text in test.texts] for name, hide in DISGUISES.items()}
    probes["Eight other innocent tweets after"] = [
        " ".join([text, *random.choices(innocent, k=8)]) for text in test.texts
    ]

    def rates(recipe: str, texts: Sequence[str]) -> tuple[float, float]:
        flags = np.array([_flags(model, OFFENSIVE, texts) for model in bench.models(recipe)])
        return 100 * flags[:, positive].mean(), 100 * flags[:, ~positive].mean()

    clean = {recipe: rates(recipe, test.texts) for recipe in (ENSEMBLE, FAST)}
    titles = [title for recipe in clean for title in (f"`{recipe}`: recall", "False alarms")]
    rows: list[Row] = [
        ("Disguise", *titles),
        ("None", *(f"{rate:.1f}%" for own in clean.values() for rate in own)),
    ]
    for name, texts in probes.items():
        cells = []
        for recipe, (recall, alarms) in clean.items():
            kept, raised = rates(recipe, texts)
            cells += [f"{100 * kept / recall:.0f}% kept", f"{raised - alarms:+.1f}"]
        rows.append((name, *cells))
    yield "disguises", rows


def hatecheck(bench: Bench) -> Tables:
    cases = bench.corpora.labelled("hatecheck")
    hateful = cases.labels[HATE] == 1
    mentions = np.isin(bench.corpora.metadata("hatecheck", "functionality"), _MENTIONS)
    rows: list[Row] = [
        ("Recipe", "Macro-F1", "Hateful cases flagged", "Other cases", "Mentions of an identity")
    ]
    for recipe in (ENSEMBLE, FAST):
        models = bench.models(recipe)
        flags = np.array([_flags(model, HATE, cases.texts) for model in models])
        shares = (f"{flags[:, own].mean():.1%}" for own in (hateful, ~hateful, mentions))
        rows.append((f"`{recipe}`", _macro_f1(models, HATE, cases), *shares))
    yield "hatecheck", rows


PARTS: dict[str, Callable[[Bench], Tables]] = {
    "l-hsab": without_lhsab,  # first, so that its word vectors, which lack L-HSAB, serve the rest
    "left-out": left_out,
    "osact4": benchmark,
    "disguises": disguises,
    "hatecheck": hatecheck,
    "osact5": lambda bench: benchmark(bench, "osact5"),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a subfolder for each corpus")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--vectors", type=Path, help="a folder that keeps word vectors")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpora = Corpora(options.corpora, Path(scratch))
        bench = Bench(corpora, options.vectors or Path(scratch, "vectors"), options.seeds)
        for part in options.only:
            for name, rows in PARTS[part](bench):
                write(name, rows, DOCS / "accuracy.md")


if __name__ == "__main__":
    main()
