"""Finds a long text's worst passage, so that friendly padding cannot drown it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data import Floats, Ints

if TYPE_CHECKING:
    from classifiers.models.linear import Linear

# A mention or a link stays whole, and words that punctuation glues together come apart.
TOKEN = re.compile(r"[!-~]+|[^\s!-~،]+")


@dataclass(frozen=True)
class Passages:
    """A long text scores as its whole or as its worst passage, whichever is higher.

    The member named `scout` picks the passage, so the others read at most one for each task.
    """

    scout: str
    sizes: Sequence[int] = (9, 14, 21, 30)  # words
    # A text under the first length, in letters, is only read whole. Past it, a passage loses these
    # logits, as the worst of many looks bad by chance: more where the whole is still a fair guide,
    # and again where there are very many.
    lengths: Sequence[int] = (110, 400, 1000, 3000, 10_000)
    doubts: Sequence[float] = (1.7, 0.8, 0.8, 1.5, 2.2)
    longest_whole: int = 1000  # past it, small weights add up until any text looks bad

    def find(
        self, texts: Sequence[str], letters: Ints, scout: "Linear"
    ) -> tuple[Ints, list[str], Floats]:
        """The text that each passage is from, the passages, and the doubt about each reading.

        The readings are the whole texts, and then the passages.
        """
        rows = np.flatnonzero(letters > self.lengths[0])
        split = [TOKEN.findall(texts[row]) for row in rows.tolist()]
        tokens = list(chain.from_iterable(split))
        found: set[tuple[int, int, int]] = set()
        if tokens:
            distinct = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
            at = np.fromiter(map(distinct.__getitem__, tokens), np.int64, len(tokens))
            weights, sizes = scout.shares(list(distinct))
            lengths = np.array([len(each) for each in split])
            for starts, ends in self._worst(weights[at], sizes[at], lengths):
                found.update(zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True))
        owners = np.array([row for row, _, _ in found], np.int64)
        of_wholes = np.where(letters > self.longest_whole, np.inf, 0)
        doubts = np.append(of_wholes, np.interp(letters[owners], self.lengths, self.doubts))
        return owners, [" ".join(tokens[start:end]) for _, start, end in found], doubts

    def _worst(self, weights: Floats, sizes: Floats, lengths: Ints) -> list[tuple[Ints, Ints]]:
        """For each column of `weights`, the first and past-the-last token of each text's worst."""
        edges = np.cumsum(lengths)
        firsts, places = edges - lengths, np.arange(edges[-1])
        ends = np.minimum(places + np.array(self.sizes)[:, None], edges.repeat(lengths))
        size = np.cumsum(np.append(0, sizes), dtype=np.float64)
        scale = np.sqrt(np.maximum(size[ends] - size[places], 1))
        too_short = ends - places < np.minimum(min(self.sizes), lengths).repeat(lengths)
        found: list[tuple[Ints, Ints]] = []
        for column in weights.T:
            total = np.cumsum(np.append(0, column), dtype=np.float64)
            # Rounded, so that the rest of the batch cannot break a tie.
            scores = np.where(too_short, -np.inf, (total[ends] - total[places]) / scale).round(6)
            best = scores.max(axis=0)
            tops = np.flatnonzero(best == np.maximum.reduceat(best, firsts).repeat(lengths))
            starts = tops[np.searchsorted(tops, firsts)]
            found.append((starts, ends[scores[:, starts].argmax(axis=0), starts]))
        return found
