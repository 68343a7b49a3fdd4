"""The settings and state of a model that reads a text as word vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Arrays, Progress, TrainingSet, part
from classifiers.neural.sequences import Sequences
from classifiers.packing import nest, under
from classifiers.settings import choice, number
from classifiers.text.normalize import DEFAULT_PROFILE, normalize, profile_setting
from classifiers.vectors import homemade, pretrained
from classifiers.vectors.tables import KEY_PROFILE, Lexicon, Table

_SCALE = 0.4  # each component's deviation, which suits the layers' initial weights
_NOTHING = "."  # stands for a text with no words; no word has this key


@dataclass
class ReadsWords:
    profile: str = profile_setting(DEFAULT_PROFILE)
    vectors: str = choice("both", "fasttext", "word2vec")
    fasttext: str = ""  # a pretrained file; without one, the vectors are trained here
    word2vec: str = ""
    fasttext_size: int = number(300, 2, 1024)  # of vectors that are trained here
    word2vec_size: int = number(100, 2, 1024)
    vocabulary: int = number(300_000, 1)  # the words read from a pretrained file
    max_words: int = number(64, 1, 512)
    split_particles: bool = False
    stems: bool = False  # an unknown word is read as the longest known word inside it

    def learn_words(self, data: TrainingSet, progress: Progress) -> tuple[Progress, dict[str, Any]]:
        """Returns the progress of the work that follows, and a finding."""
        kinds = [kind for kind in ("fasttext", "word2vec") if self.vectors in (kind, "both")]
        tables, spent = {}, 0.0
        for kind in kinds:
            if place := getattr(self, kind):
                load = partial(pretrained.load, kind, place, self.vocabulary, data.workspace.cache)
                tables[kind] = data.workspace.remember((place, self.vocabulary), load)

        def training(share: float) -> None:
            nonlocal spent
            progress(spent := 0.3 * share)

        sizes = {kind: getattr(self, f"{kind}_size") for kind in kinds if kind not in tables}
        texts = tuple(data.texts if data.corpus is None else data.corpus)
        make = partial(homemade.tables, sizes, texts, data.workspace, training)
        tables |= data.workspace.remember((str(sizes), texts), make)
        self._lexicon = Lexicon([tables[kind] for kind in kinds])
        found = [
            {"kind": k, "file": getattr(self, k), "words": len(t.words), "size": len(t.mean)}
            for k, t in zip(kinds, self._lexicon.tables, strict=True)
        ]
        return part(progress, spent, 1), {"vectors": found}

    def read_words(self, texts: Sequence[str]) -> tuple[Sequences, list[str]]:
        """Also returns the word in each row of the table."""
        rows: dict[str, int] = {}
        tokens, lengths = [], []
        for line in normalize(normalize(texts, self.profile), KEY_PROFILE):
            words = line.split() or [_NOTHING]
            if self.split_particles:
                words = [piece for word in words for piece in self._lexicon.split_particle(word)]
            tokens += [rows.setdefault(word, len(rows)) for word in words]
            whole, rest = divmod(len(words), self.max_words)
            lengths.append([self.max_words] * whole + [rest] * bool(rest))
        keys = [self._lexicon.stem(word) for word in rows] if self.stems else list(rows)
        table = self._lexicon.standardised(keys) * _SCALE
        return Sequences.of((table,), np.array(tokens, np.int64), lengths), list(rows)

    def word_arrays(self) -> Arrays:
        arrays: Arrays = {}
        for index, table in enumerate(self._lexicon.tables):
            arrays |= nest(f"tables/{index}", table.arrays())
        return arrays

    def restore_words(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        count = 2 if self.vectors == "both" else 1
        self._lexicon = Lexicon([Table.restore(under(f"tables/{i}", arrays)) for i in range(count)])
