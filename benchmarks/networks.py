"""The transformer member and ESOTP's runs, on a CPU or on CUDA. It needs only `classifiers`.

python -m benchmarks.networks [--encoder NAME --corpora CORPORA] [--small]
"""

import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer, pipeline

from benchmarks.tables import DOCS, Row, duration, write
from classifiers.data import Task, no_progress
from classifiers.models.esotp import Esotp
from classifiers.models.transformer import Transformer
from classifiers.neural import devices, loop, team
from classifiers.neural.esotp_networks import EsotpNetwork
from classifiers.neural.sequences import Sequences
from classifiers.packing import nest
from classifiers.vectors.encoder import Encoder

_TASK, _WORDS = Task("offensive"), 20_000


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()  # each ends by copying its results from the device
    return time.perf_counter() - start


def _made_up(count: int) -> list[list[int]]:
    """Texts of numbered words, about as long as tweets."""
    random = np.random.default_rng(count)
    lengths = random.gamma(2, 10, count).astype(int).clip(2, 64)
    return [random.integers(_WORDS, size=int(length)).tolist() for length in lengths]


def _random_bert(folder: str) -> str:
    """It has BERT-base's size, and knows each numbered word."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *map(str, range(_WORDS))]
    BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained(folder)
    BertModel(BertConfig(vocab_size=len(words))).save_pretrained(folder)
    return folder


def transformer(name: str, texts: list[str], batches: list[int]) -> list[Row]:
    member, encoder = Transformer(), Encoder.load(name, 128)
    head = nest("output", loop.weights_of(torch.nn.Linear(encoder.size, 1)))
    member.restore([_TASK], head | nest("encoder", encoder.arrays()))
    plain = pipeline("text-classification", name, device=devices.device())
    ways: dict[str, Callable[[list[str]], object]] = {
        f"`transformers` pipeline, batches of {size}": partial(
            plain, batch_size=size, truncation=True, max_length=128
        )
        for size in batches
    }
    ways["The transformer member"] = member.raw_scores
    rows: list[Row] = [("", "Posts a second")]
    for label, score in ways.items():
        score(texts[:20])
        rows.append((label, f"{len(texts) / _seconds(partial(score, texts)):,.0f}"))
    return rows


def _examples(count: int) -> loop.Examples:
    texts, random = _made_up(count), np.random.default_rng(0)
    table = random.normal(0, 0.4, (_WORDS, 400)).astype(np.float32)
    sequences = Sequences.of((table,), np.concatenate(texts), [[len(own)] for own in texts])
    return loop.Examples(sequences, {_TASK: np.array([min(own) < 200 for own in texts], np.int64)})


def esotp(model: Esotp, texts: int, together: int) -> list[Row]:
    """One epoch of each run. One by one, a few runs are timed and the rest taken to match."""
    train, dev, schedule = _examples(texts), _examples(texts // 7), replace(model, epochs=1)
    fit = partial(team.fit, train=train, dev=dev, schedule=schedule, progress=no_progress)
    found = {}
    for kind, runs in Counter(model.kinds).items():
        make = partial(EsotpNetwork, kind, 400, 1, size=model.size, spatial=0.2, dropout=0.3)
        fit(make, seeds=[0], together=1)
        few = min(runs, 3)
        alone = _seconds(partial(fit, make, seeds=range(few), together=1)) * runs / few
        found[kind] = (
            runs,
            alone,
            _seconds(partial(fit, make, seeds=range(runs), together=together)),
        )
    runs, alone, teamed = np.sum(list(found.values()), axis=0)
    found["all"] = int(runs), alone, teamed
    rows: list[Row] = [("Network", "Runs", "One by one", f"{together} at once", "Times faster")]
    for kind, (runs, alone, teamed) in found.items():
        rows.append((kind, runs, duration(alone), duration(teamed), f"{alone / teamed:.1f}"))
    return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="by default a BERT-base of random weights")
    parser.add_argument("--corpora", type=Path, help="holds unlabelled/posts.tsv.gz")
    parser.add_argument("--small", action="store_true", help="for a CPU")
    options, device = parser.parse_args(), devices.device().type
    count, batches = (1000, [1, 8, 32]) if options.small else (10_000, [8, 32, 128, 512])
    texts = [" ".join(map(str, own)) for own in _made_up(count)]
    if options.corpora:
        from benchmarks.homes import tweets  # it needs Django

        texts = tweets(options.corpora, count)
    with TemporaryDirectory() as folder:
        rows = transformer(options.encoder or _random_bert(folder), texts, batches)
    write(f"transformer-{device}", rows, DOCS / "performance.md")
    small = (Esotp(size=0.1), 700, 10)
    rows = esotp(*small) if options.small else esotp(Esotp(scale=1), 7000, team.usual_size(250))
    write(f"esotp-{device}", rows, DOCS / "performance.md")


if __name__ == "__main__":
    main()
