"""Measuring how evenly vectors point in all directions, and making them more even."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp

from classifiers.data import Floats, Ints

_ROWS = 20_000  # at a time, since all of a corpus's tokens fit in memory only at half precision
_CLUSTERED = 100_000  # the most tokens that centroids and directions are fitted on


def isotropy(vectors: Floats) -> float:
    """The least over the greatest of F(u) = sum of exp(u . w), from 0 to 1.

    u runs over the eigenvectors of W'W, each with both of its signs. F overflows, so this works
    with its logarithm.
    """
    axes = _axes(vectors)
    parts = (part @ axes.T for part in _parts(vectors))
    logs = logsumexp([[logsumexp(p, axis=0), logsumexp(-p, axis=0)] for p in parts], axis=0)
    return float(np.exp(logs.min() - logs.max()))


def picture(vectors: Floats) -> Floats:
    """Each vector on the two strongest axes through the origin, scaled to lie within 1."""
    flat = vectors.astype(np.float64) @ _axes(vectors)[:2].T
    flat *= np.where(flat.sum(axis=0) < 0, -1, 1)
    scaled: Floats = flat / max(np.abs(flat).max(), 1e-12)
    return scaled


@dataclass(frozen=True)
class Clusters:
    """Fitted once on training tokens, so that a text's vectors never depend on other texts."""

    centroids: Floats  # cluster, feature
    means: Floats
    directions: Floats  # cluster, direction, feature

    @classmethod
    def fit(cls, vectors: Floats, clusters: int, directions: int, seed: int) -> Self:
        from sklearn.cluster import MiniBatchKMeans

        rows = np.random.default_rng(seed).permutation(len(vectors))[:_CLUSTERED]
        sample = vectors[rows].astype(np.float32)
        search = MiniBatchKMeans(min(clusters, len(sample)), batch_size=4096, random_state=seed)
        centroids = search.fit(sample).cluster_centers_.astype(np.float32)
        centroids = centroids[np.unique(_nearest(sample, centroids))]
        nearest = _nearest(sample, centroids)
        members = [sample[nearest == index] for index in range(len(centroids))]
        means = np.array([each.mean(axis=0, dtype=np.float64) for each in members], np.float32)
        tops = [_axes(each - mean)[:directions] for each, mean in zip(members, means, strict=True)]
        return cls(centroids, means, np.array(tops, np.float32))

    def __call__(self, vectors: Floats) -> Floats:
        """Each vector less its cluster's mean and that cluster's dominant directions."""
        result = np.empty_like(vectors)
        for start, part in zip(range(0, len(vectors), _ROWS), _parts(vectors), strict=True):
            nearest = _nearest(part, self.centroids)
            for index, (mean, top) in enumerate(zip(self.means, self.directions, strict=True)):
                rows = np.flatnonzero(nearest == index)
                centred = part[rows] - mean
                result[start + rows] = centred - centred @ top.T @ top
        return result


def _nearest(vectors: Floats, centroids: Floats) -> Ints:
    # Moving the origin among the centroids keeps a shared offset from swamping the digits.
    middle = centroids.mean(axis=0)
    moved = centroids - middle
    nearest: Ints = ((moved**2).sum(axis=1) - 2 * (vectors - middle) @ moved.T).argmin(axis=1)
    return nearest


def _axes(vectors: Floats) -> Floats:
    """The eigenvectors of W'W as rows, the strongest first."""
    gram = np.zeros((vectors.shape[1],) * 2)
    for part in _parts(vectors):
        wide = part.astype(np.float64)
        gram += wide.T @ wide
    return np.linalg.eigh(gram).eigenvectors.T[::-1].astype(np.float32)


def _parts(vectors: Floats) -> Iterator[Floats]:
    for start in range(0, len(vectors), _ROWS):
        yield vectors[start : start + _ROWS].astype(np.float32)
