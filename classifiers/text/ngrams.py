"""Hashed n-grams: the one featuriser that training and scoring share.

Model files store bucket numbers, so the hash of a released n-gram never changes.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from classifiers.data import Floats
from classifiers.text.normalize import END, PROFILES, SPACE, Codes

_PRIME = np.uint64(0x100000001B3)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_CHARACTERS = np.uint64(0xCBF29CE484222325)
_WORDS = np.uint64(0x84222325CBF29CE4)


def hashed_ngrams(
    texts: Sequence[str], *, profile: str, bits: int, shortest: int, longest: int
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The distinct buckets of each text, as the `indices` and `indptr` of a CSR matrix.

    A text gives its words, its pairs of words, and the character n-grams inside each word, where
    the word's two edges count as characters.
    """
    codes = PROFILES[profile](texts)
    buckets = np.empty(len(codes) * (2 * (longest - shortest) + 4) + 1, np.int32)
    starts = np.zeros(len(texts) + 1, np.int64)
    _fill(codes, bits, shortest, longest, buckets, starts)
    return buckets[: starts[-1]], starts


@njit(cache=True, nogil=True)
def _fill(
    codes: Codes,
    bits: int,
    shortest: int,
    longest: int,
    buckets: NDArray[np.int32],
    starts: NDArray[np.int64],
) -> None:
    shift = np.uint64(64 - bits)
    seen = np.zeros(1 << (bits - 3), np.uint8)  # one bit a bucket, small enough to stay in cache
    spaced = np.full(len(codes) + 1, SPACE, np.uint32)  # a word's edges read as spaces
    for i in range(len(codes)):
        spaced[i + 1] = SPACE if codes[i] == END else codes[i]
    # Indices are unsigned in the inner loops, which spares numba's check for negative ones.
    count = row = begin = 0
    previous = np.uint64(0)
    for end in range(len(codes)):
        if codes[end] != SPACE and codes[end] != END:
            continue
        if end > begin:
            word = _WORDS
            for i in range(begin, end):
                word = (word ^ np.uint64(codes[i])) * _PRIME
            buckets[count] = (word * _SPREAD) >> shift
            count += 1
            if previous:
                buckets[count] = (((previous * _SPREAD) ^ word) * _SPREAD) >> shift
                count += 1
            previous = word
            for first in range(begin - 1, end + 1):
                gram = _CHARACTERS
                for i in range(first, min(first + longest, end + 1)):
                    gram = (gram ^ np.uint64(spaced[np.uint64(i + 1)])) * _PRIME
                    buckets[np.uint64(count)] = (gram * _SPREAD) >> shift
                    count += i - first + 1 >= shortest
        begin = end + 1
        if codes[end] == END:
            kept = starts[row]
            for i in range(starts[row], count):
                bucket = buckets[np.uint64(i)]
                buckets[np.uint64(kept)] = bucket
                kept += 1 - ((seen[np.uint32(bucket >> 3)] >> (bucket & 7)) & 1)
                seen[np.uint32(bucket >> 3)] |= 1 << (bucket & 7)
            for bucket in buckets[starts[row] : kept]:
                seen[np.uint32(bucket >> 3)] = 0
            row += 1
            starts[row] = count = kept
            previous = np.uint64(0)


def summed(
    buckets: NDArray[np.int32], starts: NDArray[np.int64], rows: NDArray[np.int32], table: Floats
) -> Floats:
    """For each text, the sum of `table`'s rows for its buckets. `rows` has each bucket's."""
    sums = np.zeros((len(starts) - 1, table.shape[1]), np.float32)
    _add(buckets, starts, rows, table, sums)
    return sums


@njit(cache=True, nogil=True)
def _add(
    buckets: NDArray[np.int32],
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    table: Floats,
    sums: Floats,
) -> None:
    """Four columns at a time, since each addition to one sum must wait for the one before."""
    found = np.empty(len(buckets), np.uint32)
    for i in range(len(buckets)):  # by itself, so that many reads of memory overlap
        found[i] = rows[np.uint32(buckets[i])]
    last = table.shape[1] - 1
    for first in range(0, last + 1, 4):
        a, b, c, d = [np.uint32(min(first + step, last)) for step in range(4)]
        for text in range(len(sums)):
            of_a = of_b = of_c = of_d = np.float32(0)
            for row in found[starts[text] : starts[text + 1]]:
                of_a += table[row, a]
                of_b += table[row, b]
                of_c += table[row, c]
                of_d += table[row, d]
            sums[text, a], sums[text, b], sums[text, c], sums[text, d] = of_a, of_b, of_c, of_d
