"""Simulates batches, with public labels for answers. It writes the tables of docs/labelling.md.

python -m benchmarks.picking CORPORA
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.corpora import HATE, OFFENSIVE, Corpora
from benchmarks.tables import DOCS, Row, spread, write
from classifiers import picking
from classifiers.classifier import Classifier
from classifiers.data import Dataset, Mask
from classifiers.evaluation import confusion, macro_f1
from classifiers.training import train

TASKS = (OFFENSIVE, HATE)
FIRST, STEP, HALF, MOST, WHOLE = 500, 250, 2000, 3000, 4000
FLIPPED, SUSPECTS = 0.05, 200


def at_random(pool: Dataset, count: int, seed: int) -> Mask:
    return np.random.default_rng(seed).permutation(len(pool.texts)) < count


def informed(pool: Dataset, seed: int) -> Iterator[tuple[int, Classifier]]:
    """As in the app, only the randomly picked posts tune the thresholds."""
    fair = at_random(pool, FIRST, seed)
    labelled = fair.copy()
    while True:
        model = train(
            pool.subset(labelled), seed=seed, tune_on=dict.fromkeys(TASKS, fair[labelled])
        )
        yield int(labelled.sum()), model
        if labelled.sum() >= MOST:
            return
        texts = pool.subset(~labelled).texts
        records = model.predict(texts).records()
        at = {task.key: head.threshold or 0 for task, head in model.heads.items()}
        doubts = np.column_stack([picking.doubt(records, at, key) for key in at])
        labelled[np.flatnonzero(~labelled)[picking.varied(texts, doubts, STEP)]] = True


def learning_curve(name: str, pool: Dataset, test: Dataset, seeds: int) -> list[Row]:
    found: dict[tuple[str, int], list[list[float]]] = {}
    for seed in range(seeds):
        runs = [("Informative", n, model) for n, model in informed(pool, seed) if n % 500 == 0]
        for n in (HALF, WHOLE):
            runs.append(("Random", n, train(pool.subset(at_random(pool, n, seed)), seed=seed)))
        for how, n, model in runs[1:]:
            verdicts = model.predict(test.texts).verdicts
            matrices = [confusion(task, test.labels[task], verdicts[task]) for task in TASKS]
            found.setdefault((how, n), []).append([float(macro_f1(each)) for each in matrices])
    return [
        (name, how, f"{n:,}", *map(spread, zip(*scores, strict=True)))
        for (how, n), scores in found.items()
    ]


def flipped_among_suspects(pool: Dataset, seed: int) -> float:
    flipped = at_random(pool, round(FLIPPED * len(pool.texts)), seed)
    noisy = Dataset(pool.texts, {OFFENSIVE: pool.labels[OFFENSIVE] ^ flipped})
    worst = np.argsort(-picking.suspicion(noisy, seed=seed), kind="stable")[:SUSPECTS]
    return float(flipped[worst].mean())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a subfolder for each corpus")
    parser.add_argument("--seeds", type=int, default=5)
    options, page = parser.parse_args(), DOCS / "labelling.md"
    with TemporaryDirectory() as scratch:
        corpora = Corpora(options.corpora, Path(scratch))
        four, five = corpora.splits("osact4"), corpora.splits("osact5")
    shares = [flipped_among_suspects(four.train, seed) for seed in range(options.seeds)]
    each = ", ".join(f"{share:.1%}" for share in shares)
    header = (f"Flipped among the top {SUSPECTS}", "By seed")
    write("suspects", [header, (f"{fmean(shares):.1%}", each)], page)
    rows: list[Row] = [("Measured on", "Picking", "Labels", "Offensive", "Hate")]
    rows += learning_curve("OSACT4 test", four.train.only(TASKS), four.test, options.seeds)
    rows += learning_curve("OSACT5 dev", five.train.only(TASKS), five.dev, options.seeds)
    write("informative", rows, page)


if __name__ == "__main__":
    main()
