"""Classical models on word and character n-grams: the papers' baselines, and WideBot's SVM."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize as unit_rows

from classifiers import estimators
from classifiers.data import UNKNOWN, Arrays, Floats, Ints, Progress, Task, TrainingSet, part
from classifiers.errors import NotEnoughLabels
from classifiers.evaluation import merit
from classifiers.models.contract import Notes
from classifiers.packing import nest, pack_strings, under, unpack_strings
from classifiers.settings import Span, choice, number
from classifiers.text.normalize import normalize, profile_setting

KEPT_SHARES = (1.0, 0.3, 0.1, 0.03)  # of the word n-grams, and of the character ones


@dataclass
class Tfidf:
    profile: str = profile_setting("esotp-1")
    estimator: str = choice("svm", "lr", "nb", "rf")
    weighting: str = choice("tfidf", "counts")
    words: int = number(1, 1, 10, search=Span(1, 5))  # the longest n-gram
    characters: int = number(0, 0, 10, search=Span(0, 6))
    prune: bool = False
    cost: float = number(1.0, 1e-9, search=Span(0.1, 30.0))  # its inverse smooths naive Bayes
    trees: int = number(100, 1, 10_000)

    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> Notes:
        texts = normalize(data.texts, self.profile)
        if not any(texts):
            raise NotEnoughLabels(f"The profile {self.profile} leaves no word in these texts.")
        self._counters = self._new_counters({})
        counts = {kind: each.fit_transform(texts) for kind, each in self._counters.items()}
        self._idf = {
            kind: (np.log((1 + len(texts)) / (1 + np.bincount(n.indices))) + 1).astype(np.float32)
            for kind, n in counts.items()
        }
        features, dev = self._weighted(counts), self._features(data.dev.texts)
        # For each n-gram, the share of its kind that has a higher total TF-IDF.
        totals = np.split(features.sum(axis=0), [len(self._idf["word"])])
        ranks = [np.argsort(np.argsort(-each, kind="stable")) / len(each) for each in totals]
        grid = list(product(KEPT_SHARES if self.prune else [1.0], repeat=len(counts)))

        self._fitted: dict[Task, tuple[Ints, list[Arrays]]] = {}
        kept = {}
        for done, (task, labels) in enumerate(data.labels.items()):
            report = part(progress, done / len(data.labels), (done + 1) / len(data.labels))
            known, best = labels != UNKNOWN, -1.0
            for tried, shares in enumerate(grid, 1):
                keep = [rank < share for rank, share in zip(ranks, shares, strict=False)]
                columns = np.flatnonzero(np.concatenate(keep)).astype(np.int32)
                examples = features[known][:, columns]
                fitted = [
                    self._fit(examples, labels[known] == i, seed) for i in task.scored_classes
                ]
                found = merit({task: _scores(columns, fitted, dev)}, data.dev.labels)
                if found > best:
                    best, self._fitted[task] = found, (columns, fitted)
                    kept[task.key] = dict(zip(counts, shares, strict=True))
                report(tried / len(grid))
        return Notes({"pruning": kept} if self.prune else {})

    def _fit(self, examples: csr_array, positive: NDArray[np.bool_], seed: int) -> Arrays:
        own: dict[str, dict[str, Any]] = {
            "nb": {"alpha": 1 / self.cost},
            "rf": {"n_estimators": self.trees, "n_jobs": -1},
        }
        settings = own.get(self.estimator, {"C": self.cost})
        return estimators.fit(self.estimator, examples, positive, seed, **settings)

    def raw_scores(self, texts: Sequence[str]) -> dict[Task, Floats]:
        features = self._features(texts)
        return {task: _scores(*fitted, features) for task, fitted in self._fitted.items()}

    def arrays(self) -> Arrays:
        arrays = nest("idf", self._idf)
        for kind, counter in self._counters.items():
            arrays[f"ngrams/{kind}"] = pack_strings(counter.get_feature_names_out().tolist())
        for index, (columns, fitted) in enumerate(self._fitted.values()):
            arrays[f"columns/{index}"] = columns
            for column, each in enumerate(fitted):
                arrays |= nest(f"fitted/{index}/{column}", each)
        return arrays

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._idf = under("idf", arrays)
        ngrams = {kind: unpack_strings(each) for kind, each in under("ngrams", arrays).items()}
        self._counters = self._new_counters(ngrams)
        self._fitted = {
            task: (
                arrays[f"columns/{index}"],
                [under(f"fitted/{index}/{column}", arrays) for column in range(task.width)],
            )
            for index, task in enumerate(tasks)
        }

    def _new_counters(self, ngrams: Mapping[str, list[str]]) -> dict[str, Any]:
        split: dict[str, Callable[[str], list[str]] | None] = {"word": str.split, "char": None}
        return {
            kind: CountVectorizer(
                analyzer=kind,
                ngram_range=(1, longest),
                lowercase=False,
                tokenizer=split[kind],
                token_pattern=None,
                vocabulary=ngrams.get(kind),
                dtype=np.float32,
            )
            for kind, longest in (("word", self.words), ("char", self.characters))
            if longest
        }

    def _features(self, texts: Sequence[str]) -> csr_array:
        plain = normalize(texts, self.profile)
        return self._weighted({kind: c.transform(plain) for kind, c in self._counters.items()})

    def _weighted(self, counts: Mapping[str, Any]) -> csr_array:
        blocks = [csr_array(each) for each in counts.values()]
        if self.weighting == "tfidf" and blocks[0].shape[0]:
            for kind, block in zip(counts, blocks, strict=True):
                block.data = (1 + np.log(block.data)) * self._idf[kind][block.indices]
                unit_rows(block, copy=False)
        return hstack(blocks, format="csr")


def _scores(columns: Ints, fitted: Sequence[Arrays], features: csr_array) -> Floats:
    kept = features if len(columns) == features.shape[1] else features[:, columns]
    return np.column_stack([estimators.score(each, kept) for each in fitted])
