"""How far people agree. A table has a row for each text and a column for each person."""

import numpy as np

from classifiers.data import UNKNOWN, Ints


def alpha(table: Ints) -> float | None:
    """Krippendorff's, for nominal classes. None unless two classes occur in texts that overlap."""
    classes = np.unique(table[table != UNKNOWN])
    counts = (table[:, :, None] == classes).sum(axis=1)
    counts = counts[counts.sum(axis=1) > 1]
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    differing = ((sizes**2 - (counts**2).sum(axis=1)) / (sizes - 1)).sum()
    by_chance = totals.sum() ** 2 - (totals**2).sum()
    return float(1 - (totals.sum() - 1) * differing / by_chance) if by_chance else None


def kappa(one: Ints, other: Ints) -> tuple[float | None, int]:
    """Cohen's, on the texts that both answered, and the number of those."""
    both = (one != UNKNOWN) & (other != UNKNOWN)
    one, other, n = one[both], other[both], int(both.sum())
    by_chance = sum(int((one == c).sum()) * int((other == c).sum()) for c in np.unique(one))
    if by_chance == n * n:
        return None, n
    return (n * int((one == other).sum()) - by_chance) / (n * n - by_chance), n
