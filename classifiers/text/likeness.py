"""Near-duplicates: texts that share most of their words. It reads normalised text."""

from hashlib import blake2b

import numpy as np

Words = frozenset[str]

ALIKE = 0.7  # one word in six may differ
_BANDS, _ROWS = 10, 3  # texts that are just alike share a band 98 times in 100


def words_of(plain: str) -> Words:
    return frozenset(plain.split())


def similarity(one: Words, other: Words) -> float:
    """The share of all their words that both have. Texts with no words are not alike."""
    return len(one & other) / max(len(one | other), 1)


def bands(words: Words, salt: int = 0) -> list[int]:
    """MinHash keys, some of which near-duplicates share. Databases hold them."""
    if not words:
        return []
    key = salt.to_bytes(8)
    digests = (blake2b(w.encode(), digest_size=2 * _BANDS * _ROWS, salt=key) for w in words)
    hashes = np.frombuffer(b"".join(each.digest() for each in digests), "<u2")
    least = hashes.reshape(-1, _BANDS, _ROWS).min(axis=0).astype(np.int64)
    keys = (np.arange(_BANDS) << 16 * _ROWS) + (least << 16 * np.arange(_ROWS)).sum(axis=1)
    return [int(each) for each in keys]
