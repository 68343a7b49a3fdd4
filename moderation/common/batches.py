from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

# Rows in one bulk transaction. SQLite has one write lock, and people's saves wait behind it.
BATCH = 1000


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
