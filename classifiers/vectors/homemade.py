"""Trains word vectors on the texts at hand, and reuses them while they still fit those texts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Progress
from classifiers.errors import NotEnoughLabels
from classifiers.text.normalize import fingerprint_of, normalize
from classifiers.vectors import cache
from classifiers.vectors.tables import KEY_PROFILE, Table, unit
from classifiers.workspace import Workspace

GROWTH = 1.25  # a table is trained again once there are this many times its texts
_LEAST_WORDS = 1_000_000  # a small corpus is read until this many have gone by,
_MOST_EPOCHS = 50  # but no more often than this
_EPOCHS = {"fasttext": 5, "word2vec": 10}


def tables(
    sizes: Mapping[str, int], texts: Sequence[str], workspace: Workspace, progress: Progress
) -> dict[str, Table]:
    """A table of each kind, from these texts and the workspace's. `sizes` is by kind."""
    if not sizes:
        return {}
    unlabelled = workspace.remember("plain", lambda: _by_fingerprint(workspace.unlabelled))
    corpus = unlabelled | _by_fingerprint(texts)
    prints = np.array(sorted(corpus), np.int64)

    def fits(learned: NDArray[Any]) -> bool:
        # A text that has since been erased or held out must not live on in the vectors.
        return len(prints) < GROWTH * len(learned) and bool(np.isin(learned, prints).all())

    names = {kind: f"{kind}-{size}" for kind, size in sizes.items()}
    found = {}
    held: dict[str, tuple[NDArray[Any], Table]] = workspace.remember("tables", dict)
    for kind, name in names.items():
        if name in held and fits(held[name][0]):
            found[kind] = held[name][1]
        elif table := cache.read(workspace.cache, name, fits):
            found[kind] = table
    if missing := {kind: size for kind, size in sizes.items() if kind not in found}:
        # The order of fingerprints is a shuffle that does not depend on how the texts came.
        fresh = _train(missing, [corpus[each] for each in prints.tolist()], progress)
        for kind, table in fresh.items():
            cache.write(workspace.cache, names[kind], table, prints)
            held[names[kind]] = (prints, table)
        found |= fresh
    return found


def _by_fingerprint(texts: Sequence[str]) -> dict[int, str]:
    parts = (normalize(texts[i : i + 10_000], KEY_PROFILE) for i in range(0, len(texts), 10_000))
    return {fingerprint_of(plain): plain for plain in chain.from_iterable(parts) if plain}


@dataclass
class _Feed:
    """gensim reads on a thread of its own, so this is how it is watched and stopped."""

    lines: list[str]
    epochs: int
    read: int = 0
    stopped: bool = False

    def __iter__(self) -> Iterator[list[str]]:
        for line in self.lines:
            if self.stopped:
                return
            self.read += 1
            yield line.split()


def _train(sizes: Mapping[str, int], lines: list[str], progress: Progress) -> dict[str, Table]:
    counts = Counter(chain.from_iterable(line.split() for line in lines))
    if not counts or max(counts.values()) < 2:
        raise NotEnoughLabels("These texts have too few words to learn word vectors from.")
    least = min(_MOST_EPOCHS, _LEAST_WORDS // counts.total())
    feeds = {kind: _Feed(lines, max(_EPOCHS[kind], least)) for kind in sizes}
    with ThreadPoolExecutor() as pool:
        running = {k: pool.submit(_fit, k, sizes[k], counts, feed) for k, feed in feeds.items()}
        try:
            while wait(running.values(), timeout=0.5).not_done:
                progress(min(feed.read / (feed.epochs * len(lines)) for feed in feeds.values()))
        finally:
            for feed in feeds.values():
                feed.stopped = True
    return {kind: future.result() for kind, future in running.items()}


def _fit(kind: str, size: int, counts: Counter[str], feed: _Feed) -> Table:
    from gensim.models import FastText, Word2Vec

    shared = {
        "vector_size": size,
        "sg": 1,
        "alpha": 0.05,
        # Words met once stay unknown, so that networks meet unknown words in training too.
        "min_count": 2,
        "sample": min(0.01, max(1e-4, 100 / counts.total())),
        "workers": 1,  # more would not repeat
    }
    if kind == "fasttext":
        model = FastText(bucket=min(2**17, 8 * len(counts)), min_n=3, max_n=5, **shared)
    else:
        model = Word2Vec(**shared)
    model.build_vocab_from_freq(counts)
    model.train(feed, total_examples=len(feed.lines), epochs=feed.epochs)
    return Table.of(model.wv.index_to_key, unit(model.wv.vectors))
