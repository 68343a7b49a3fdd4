"""Texts as sequences of tokens, ready to be cut into padded batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from classifiers.data import Floats, Ints
from classifiers.neural import devices

_SCORING_TOKENS = {"cpu": 2048, "cuda": 16_384}  # in one batch, padding included


@dataclass(frozen=True)
class Sequences:
    """A long text is several sequences, and every text is at least one."""

    tables: tuple[NDArray[Any], ...]  # each of a network's inputs, with a row for each token
    tokens: Ints  # the rows of all sequences, end to end
    starts: Ints
    lengths: Ints
    owners: Ints  # the text that each sequence is from, in order

    @classmethod
    def of(
        cls, tables: tuple[NDArray[Any], ...], tokens: Ints, texts: Sequence[Sequence[int]]
    ) -> Self:
        """`texts` holds the lengths of each text's sequences."""
        lengths = np.array([length for text in texts for length in text], np.int64)
        owners = np.repeat(np.arange(len(texts)), np.array([len(t) for t in texts], np.int64))
        return cls(tables, tokens, np.cumsum(lengths) - lengths, lengths, owners)

    def with_tables(self, *tables: NDArray[Any]) -> Self:
        return replace(self, tables=tables)

    @property
    def firsts(self) -> Ints:
        """Each text's first sequence."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def batch(self, rows: Ints, device: torch.device) -> list[Tensor]:
        """A mask that is false on padding, then each input, which is zero there."""
        steps = np.arange(self.lengths[rows].max())
        mask = steps < self.lengths[rows, None]
        tokens = self.tokens[(self.starts[rows, None] + steps) * mask]
        batch = [torch.from_numpy(mask).to(device)]
        for table in self.tables:
            padded = table[tokens]
            padded[~mask] = 0
            tensor = torch.from_numpy(padded).to(device)
            batch.append(tensor.float() if tensor.is_floating_point() else tensor)
        return batch

    def highest(self, scores: Floats) -> Floats:
        """From a row for each sequence to a row for each text."""
        return np.maximum.reduceat(scores, self.firsts) if len(scores) else scores


def shuffled_batches(lengths: Ints, size: int, random: np.random.Generator) -> list[Ints]:
    """Batches of similar length, which waste little on padding, and differ each time."""
    order = np.argsort(lengths * random.uniform(0.85, 1.15, len(lengths)))
    batches = np.array_split(order, max(1, round(len(order) / size)))
    return [batches[index] for index in random.permutation(len(batches))]


def scoring_batches(lengths: Ints) -> Iterator[Ints]:
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = max(1, _SCORING_TOKENS[devices.device().type] // int(lengths[order[0]]))
        yield order[:size]
        order = order[size:]
