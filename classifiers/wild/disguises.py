"""Puts back together the words that a writer broke up or respelled to get past a filter.

Stretched letters and invisible characters need no vocabulary, so the profiles see to those.
Stored models rely on this behaviour: a different one needs a new model format.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Arrays, Ints
from classifiers.packing import pack_strings, unpack_strings
from classifiers.wild.letters import BLANK, LOOK_ALIKE, Runs, plain

_VOCABULARY = 100_000
_WIDEST_GAP, _LONGEST_WORD = 8, 14
_ONE_SPELLING = str.maketrans("أإآىئةؤ", "اااييهو")
# Costs, in nats.
_UNKNOWN, _UNKNOWN_LETTER = 10.0, 2.2
_INSIDE_WORD = 6.0  # to end a word where the writer's gaps say that it goes on
_THROUGH_BREAK = 12.0  # and the reverse
_LONGER_PIECES = 3.0  # to join pieces that are not single letters, as honest typing has those too


class Word(NamedTuple):
    start: int  # in the text as it was written
    end: int
    text: str


class _Spelling(dict[int, str]):
    """A table for `str.translate` that turns look-alikes into Arabic letters."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, plain(chr(code)) or chr(code))


_SPELLING = _Spelling()


def respelled(text: str) -> str:
    return text.translate(_SPELLING)


@dataclass(frozen=True)
class Mender:
    """Knows how common each word is, which tells where spaced-out letters form words."""

    packed: NDArray[np.uint8]
    counts: Ints

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        counts: Counter[str] = Counter()
        for text in texts:
            bare = re.sub("[\u064b-\u065f\u0640]", "", text).translate(_ONE_SPELLING)
            counts.update(re.findall("[\u0621-\u064a]{2,}|و", bare))
        common = dict(counts.most_common(_VOCABULARY))
        return cls(pack_strings(list(common)), np.array(list(common.values()), np.int32))

    def arrays(self) -> Arrays:
        return {"packed": self.packed, "counts": self.counts}

    @classmethod
    def restore(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(arrays["packed"], arrays["counts"])

    @cached_property
    def _costs(self) -> dict[str, float]:
        costs = log(max(int(self.counts.sum()), 1)) - np.log(self.counts)
        return dict(zip(unpack_strings(self.packed), costs.tolist(), strict=True))

    def mended(self, runs: Runs) -> list[str]:
        texts = list(runs.texts)
        for row, words in self.joined(runs).items():
            pieces, end = [], 0
            for word in words:
                pieces += [texts[row][end : word.start], word.text]
                end = word.end
            texts[row] = "".join([*pieces, texts[row][end:]])
        for row in set(runs.owners(np.flatnonzero(runs.kinds == LOOK_ALIKE)).tolist()):
            texts[row] = respelled(texts[row])
        return texts

    def joined(self, runs: Runs) -> dict[int, list[Word]]:
        """By text, the words that were written in pieces."""
        found: dict[int, list[Word]] = {}
        for row, spans in _broken(runs):
            text = runs.texts[row]
            pieces = ["".join(map(plain, text[start:end])) for start, end in spans]
            gaps = [text[end:start] for (_, end), (start, _) in pairwise(spans)]
            for first, last in pairwise(self._boundaries(pieces, gaps)):
                if last - first > 1:
                    word = Word(spans[first][0], spans[last - 1][1], "".join(pieces[first:last]))
                    found.setdefault(row, []).append(word)
        return found

    def _boundaries(self, pieces: list[str], gaps: list[str]) -> list[int]:
        """The cheapest way to group the pieces into words, by dynamic programming."""
        keys = [piece.translate(_ONE_SPELLING) for piece in pieces]
        to_split, to_join = _gap_costs(pieces, gaps)
        best, back, costs = [0.0], [0], self._costs
        for end in range(1, len(keys) + 1):
            word, joins, options = "", 0.0, []
            for start in range(end - 1, max(end - _LONGEST_WORD, 0) - 1, -1):
                word = keys[start] + word
                cost = costs.get(word) or _UNKNOWN + _UNKNOWN_LETTER * len(word)
                options.append((best[start] + to_split[start] + joins + cost, start))
                joins += to_join[start]
            cheapest, start = min(options)
            best.append(cheapest)
            back.append(start)
        boundaries = [len(keys)]
        while boundaries[-1]:
            boundaries.append(back[boundaries[-1]])
        return boundaries[::-1]


def _gap_costs(pieces: list[str], gaps: list[str]) -> tuple[list[float], list[float]]:
    """For each piece, the cost of starting a word at it, and of joining it to the one before."""
    usual = Counter(gaps).most_common(1)[0][0]
    spaced = {gap: any(map(str.isspace, gap)) for gap in set(gaps)}
    breaks = [spaced[gap] and gap != usual for gap in gaps]
    marks_words = any(breaks) or not spaced[usual]
    to_split, to_join = [0.0], [0.0]
    for (before, after), is_break in zip(pairwise(pieces), breaks, strict=True):
        singles = len(before) == len(after) == 1
        to_split.append(_INSIDE_WORD * (singles and marks_words and not is_break))
        to_join.append(_THROUGH_BREAK * is_break + _LONGER_PIECES * (not singles))
    return to_split, to_join


def _broken(runs: Runs) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each chain of runs that may be pieces of words: its text, and the runs' places in that."""
    lengths, gaps = runs.ends - runs.starts, runs.starts[1:] - runs.ends[:-1]
    singles = (np.maximum(lengths[1:], lengths[:-1]) == 1) & (gaps <= _WIDEST_GAP)
    tight = (gaps == 1) & (runs.kinds[runs.ends[:-1]] != BLANK)
    links = np.flatnonzero(singles | tight & (np.minimum(lengths[1:], lengths[:-1]) <= 2))
    if not len(links):
        return
    rows = runs.owners(runs.starts[links])
    inside = rows == runs.owners(runs.starts[links + 1])
    links, rows = links[inside], rows[inside]
    before, after = (
        np.column_stack([runs.place(runs.starts[at]), runs.place(runs.ends[at])])
        - runs.edges[rows, None]
        for at in (links, links + 1)
    )
    firsts = np.flatnonzero(np.diff(links, prepend=-2) > 1).tolist()
    for first, last in pairwise([*firsts, len(links)]):
        yield int(rows[first]), [before[first].tolist(), *after[first:last].tolist()]
