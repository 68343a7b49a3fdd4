"""Linear SVMs on hashed n-grams, each n-gram weighted by its naive Bayes log-count ratio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from classifiers.data import (
    OWN,
    UNKNOWN,
    Arrays,
    Dataset,
    Floats,
    Ints,
    Mask,
    Progress,
    Task,
    by_task,
)
from classifiers.errors import BadSetting
from classifiers.settings import Span, number
from classifiers.text.ngrams import hashed_ngrams, summed
from classifiers.text.normalize import DEFAULT_PROFILE, profile_setting

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class Linear:
    profile: str = profile_setting(DEFAULT_PROFILE)
    bits: int = number(21, 3, 31)
    shortest: int = number(2, 1, 100)
    longest: int = number(5, 1, 100, search=Span(3, 6))
    idf_power: float = number(0.5, 0, 10, search=Span(0.0, 1.0))
    smoothing: float = number(0.5, 1e-9, search=Span(0.1, 4.0))
    cost: float = number(0.3, 1e-9, search=Span(0.03, 3.0))
    auxiliary_weight: float = number(1.0, 0, 1)  # of any other text, beside an own one
    source_offsets: bool = False  # each other source's base rate gets a weight, later dropped

    def fit(self, data: Dataset, *, seed: int, progress: Progress) -> None:
        from scipy.sparse import csr_array

        if not self.auxiliary_weight and (data.sources == OWN).any():
            data = data.subset(data.sources == OWN)
        buckets, starts = self._ngrams(data.texts)
        frequency = np.bincount(buckets, minlength=1 << self.bits)
        known = np.flatnonzero(frequency).astype(np.int32)
        # Row 0 stands for every n-gram that training never met: rare, and with no weight.
        idf = np.log((1 + len(data.texts)) / (1 + np.append(0, frequency[known]))) + 1
        rarity = (idf**self.idf_power).astype(np.float32)
        columns = self._rows_of(known)[buckets]
        features = csr_array(
            (rarity[columns], columns, starts.astype(np.int32)), (len(data.texts), len(rarity))
        )
        lengths = np.sqrt(features.power(2).sum(axis=1))
        features.data /= np.repeat(lengths, np.diff(starts))

        total = sum(task.width for task in data.labels)
        weights, biases = [], []
        for task, labels in data.labels.items():
            labelled = labels != UNKNOWN
            examples, sources = features[labelled], data.sources[labelled]
            for index in task.scored_classes:
                weight, bias = self._separate(examples, labels[labelled] == index, sources, seed)
                weights.append(weight * rarity)
                biases.append(bias)
                progress(len(biases) / total)
        table = np.column_stack([rarity**2, *weights]).astype(np.float32)
        self.restore(list(data.labels), {"known": known, "table": table, "bias": np.array(biases)})

    def _separate(
        self, examples: "csr_array", positive: Mask, sources: Ints, seed: int
    ) -> tuple[Floats, float]:
        from scipy.sparse import csr_array, hstack
        from sklearn.svm import LinearSVC  # scoring starts a second sooner without these

        width = examples.shape[1]
        if positive.all() or not positive.any() or not examples.nnz:
            return np.zeros(width), 1.0 if positive.all() else -1.0
        leading = sources == OWN if (sources == OWN).any() else sources > OWN
        weight = np.where(leading | (not leading.any()), 1.0, self.auxiliary_weight)
        inside, outside = (
            np.bincount(examples.indices, (weight * rows).repeat(np.diff(examples.indptr)), width)
            for rows in (positive, ~positive)
        )
        met = inside + outside > 0
        shares = [(n + self.smoothing) / (n[met] + self.smoothing).sum() for n in (inside, outside)]
        ratio = np.abs(np.log(shares[0] / shares[1]))
        weighted = csr_array(
            (examples.data * ratio[examples.indices], examples.indices, examples.indptr),
            examples.shape,
        )
        if self.source_offsets and len(others := np.unique(sources[sources != OWN])):
            marks = csr_array(sources[:, None] == others, dtype=np.float64)
            weighted = hstack([weighted, marks], "csr")
        svm = LinearSVC(C=self.cost, dual=True, tol=1e-2, random_state=seed)
        svm.fit(weighted, positive, weight)
        return svm.coef_[0, :width] * ratio, float(svm.intercept_[0])

    def raw_scores(self, texts: Sequence[str]) -> dict[Task, Floats]:
        sums = self._sums(texts)
        scores = sums[:, 1:] / np.sqrt(np.maximum(sums[:, :1], 1)) + self._bias
        return by_task(scores, self._tasks)

    def shares(self, words: Sequence[str]) -> tuple[Floats, Floats]:
        """What each word adds to a text's sum for each binary task, and to its squared length."""
        sums = self._sums(words)
        is_binary = [task.is_binary for task in self._tasks for _ in range(task.width)]
        return sums[:, 1:][:, is_binary], sums[:, 0]

    def _sums(self, texts: Sequence[str]) -> Floats:
        buckets, starts = self._ngrams(texts)
        # Column 0 sums to the squared length of a text's vector, so one pass does it all.
        return summed(buckets, starts, self._rows, self._table)

    def arrays(self) -> Arrays:
        return {"known": self._known, "table": self._table, "bias": self._bias}

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._tasks = list(tasks)
        self._known, self._table, self._bias = arrays["known"], arrays["table"], arrays["bias"]
        self._rows = self._rows_of(self._known)
        if len(self._table) != len(self._known) + 1:  # `summed` does not check its bounds
            raise ValueError("The table does not have a row for each known n-gram.")

    def _rows_of(self, known: NDArray[np.int32]) -> NDArray[np.int32]:
        rows = np.zeros(1 << self.bits, np.int32)
        rows[known] = np.arange(1, len(known) + 1)
        return rows

    def _ngrams(self, texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        if self.shortest > self.longest:
            raise BadSetting("The setting shortest must not exceed longest.")
        return hashed_ngrams(
            texts,
            profile=self.profile,
            bits=self.bits,
            shortest=self.shortest,
            longest=self.longest,
        )
