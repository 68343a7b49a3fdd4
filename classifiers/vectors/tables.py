"""Tables of word vectors, and looking a word up in several of them at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import shake_128
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from classifiers.data import Arrays, Floats
from classifiers.packing import pack_strings, unpack_strings

# Tables hold words in this spelling, so that one table serves every profile.
KEY_PROFILE = "standard-1"
_PARTICLES = "وفس"
_MOST_TRIMMED, _SHORTEST_STEM = 5, 4  # letters
_NORMAL = ndtri((np.arange(2**16, dtype=np.float32) + 0.5) / 2**16)  # for each two random bytes


def unit(vectors: Floats) -> Floats:
    """Only each vector's direction. Its length says more about a word's frequency than meaning."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    directions: Floats = vectors / np.maximum(lengths, 1e-12)
    return directions


@dataclass(frozen=True)
class Table:
    words: list[str]
    vectors: Floats  # half precision
    mean: Floats  # of each component
    deviation: Floats

    @classmethod
    def of(cls, words: list[str], vectors: Floats) -> Self:
        mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        deviation = np.sqrt(((vectors - mean) ** 2).mean(axis=0))
        return cls(words, vectors.astype(np.float16), mean, np.maximum(deviation, 1e-6))

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def look_up(self, words: Sequence[str], salt: int = 0) -> Floats:
        """A word that it lacks gets a draw from the table's Gaussian, the same every time."""
        rows = np.array([self.rows.get(word, -1) for word in words], np.int64)
        found = self.vectors[rows].astype(np.float32)
        size = len(self.mean)
        # A hash, since a random generator's stream may change between releases of numpy.
        noise = b"".join(
            shake_128(f"{salt} {words[index]}".encode()).digest(2 * size)
            for index in np.flatnonzero(rows < 0).tolist()
        )
        draws = _NORMAL.take(np.frombuffer(noise, "<u2").reshape(-1, size))
        found[rows < 0] = self.mean + self.deviation * draws
        return found

    def arrays(self) -> Arrays:
        return {
            "words": pack_strings(self.words),
            "vectors": self.vectors,
            "mean": self.mean,
            "deviation": self.deviation,
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        words = unpack_strings(arrays["words"])
        return cls(words, arrays["vectors"], arrays["mean"], arrays["deviation"])


@dataclass(frozen=True)
class Lexicon:
    """A word's vector is its vectors from each table, end to end."""

    tables: Sequence[Table]

    @property
    def size(self) -> int:
        return sum(len(table.mean) for table in self.tables)

    def look_up(self, words: Sequence[str]) -> Floats:
        return np.hstack([table.look_up(words, salt) for salt, table in enumerate(self.tables)])

    def standardised(self, words: Sequence[str]) -> Floats:
        """Each table's part centred, and with components of size 1, so that none drowns another."""
        parts = np.split(self.look_up(words), np.cumsum([len(t.mean) for t in self.tables]), axis=1)
        return np.hstack(
            [
                unit((part - table.mean) / table.deviation) * len(table.mean) ** 0.5
                for part, table in zip(parts, self.tables, strict=False)
            ]
        )

    def split_particle(self, word: str) -> list[str]:
        """An unknown word that starts with و, ف or س becomes that letter and the rest."""
        if word[0] in _PARTICLES and len(word) > 1 and all(word not in t.rows for t in self.tables):
            return [word[0], word[1:]]
        return [word]

    def stem(self, word: str) -> str:
        """The word if it is known, or else the longest known one left by trimming its ends."""
        rows = self.tables[0].rows
        for cut in range(min(_MOST_TRIMMED, len(word) - _SHORTEST_STEM) + 1):
            for start in range(cut, -1, -1):
                if (inner := word[start : len(word) - cut + start]) in rows:
                    return inner
        return word
