"""Elkaref and Abu-Elkheir: a frozen encoder's token vectors, made isotropic, into a BiLSTM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from classifiers.data import Arrays, Floats, Ints, Progress, Task, TrainingSet, part
from classifiers.models.contract import Notes
from classifiers.neural.layers import Bidirectional, Network, SpatialDropout, highest
from classifiers.neural.sequences import Sequences
from classifiers.neural.single import OneNetwork
from classifiers.packing import nest, under
from classifiers.settings import Span, number
from classifiers.text.normalize import normalize, profile_setting
from classifiers.vectors.encoder import Encoder
from classifiers.vectors.isotropy import Clusters, isotropy, picture

_MEASURED, _PICTURED = 50_000, 400  # tokens


@dataclass
class Isotropy(OneNetwork):
    profile: str = profile_setting("isotropy-1")
    encoder: str = "UBC-NLP/MARBERT"
    max_tokens: int = number(128, 8, 512)
    isotropic: bool = True
    clusters: int = number(10, 1, 1000, search=Span(1, 20))
    directions: float = number(0.01, 0, 0.9)  # those removed, as a share of a vector's size
    units: int = number(102, 1, 2048, search=Span(48, 192))
    layers: int = number(2, 1, 8)
    dropout: float = number(0.4, 0, 0.95, search=Span(0.0, 0.6))
    learning_rate: float = number(0.002, 1e-9, 10, search=Span(0.0001, 0.005))
    averaging: float = number(1.0, 0, 100)

    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> Notes:
        remember, key = data.workspace.remember, (self.encoder, self.max_tokens)
        self._encoder = encoder = remember(key, lambda: Encoder.load(*key))

        def encoded(texts: Sequence[str], progress: Progress) -> Sequences:
            plain = tuple(normalize(texts, self.profile))
            return remember(
                (key, plain), lambda: encoder.encode(plain, self.max_tokens, np.float16, progress)
            )

        train = encoded(data.texts, part(progress, 0, 0.6))
        dev = encoded(data.dev.texts, part(progress, 0.6, 0.7))
        before, ids = train.tables
        self._clusters = None
        if self.isotropic:
            removed = max(1, round(self.directions * encoder.size)) if self.directions else 0
            self._clusters = Clusters.fit(before, self.clusters, removed, seed)
        train, dev = self._reshaped(train), self._reshaped(dev)

        sample = np.random.default_rng(seed).permutation(len(before))[:_MEASURED]
        spaces = {"before": before[sample]}
        if self.isotropic:
            spaces["after"] = train.tables[0][sample]
        finding = _finding(spaces, np.bincount(ids)[ids[sample]]) | {"encoder": self.encoder}
        self.fit_network(data, train, dev, seed, part(progress, 0.7, 1))
        return Notes({"isotropy": finding})

    def network(self, outputs: int) -> Network:
        return BilstmNetwork(self, self._encoder.size, outputs)

    def read(self, texts: Sequence[str]) -> Sequences:
        return self._reshaped(self._encoder.encode(normalize(texts, self.profile), self.max_tokens))

    def _reshaped(self, encoded: Sequences) -> Sequences:
        vectors = encoded.tables[0]
        return encoded.with_tables(self._clusters(vectors) if self._clusters else vectors)

    def arrays(self) -> Arrays:
        own = nest("clusters", vars(self._clusters) if self._clusters else {})
        return own | nest("encoder", self._encoder.arrays()) | super().arrays()

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._encoder = Encoder.restore(under("encoder", arrays))
        self._clusters = Clusters(**under("clusters", arrays)) if self.isotropic else None
        super().restore(tasks, arrays)


def _finding(spaces: Mapping[str, Floats], counts: Ints) -> dict[str, Any]:
    """`counts` says how often each vector's token occurs in the training texts."""
    found: dict[str, Any] = {
        name: {"measure": isotropy(own), "points": picture(own[:_PICTURED]).round(3).tolist()}
        for name, own in spaces.items()
    }
    return found | {
        "tokens": len(counts),
        "common": (counts > np.median(counts))[:_PICTURED].tolist(),
    }


class BilstmNetwork(Network):
    def __init__(self, model: Isotropy, inputs: int, outputs: int) -> None:
        super().__init__()
        widths = [inputs] + [2 * model.units] * (model.layers - 1)
        self.layers = nn.ModuleList(Bidirectional(nn.LSTM, width, model.units) for width in widths)
        self.dropout = SpatialDropout(model.dropout)
        self.output = nn.Linear(2 * model.units, outputs)

    def forward(self, mask: Tensor, tokens: Tensor) -> Tensor:
        # One length for all, since the vectors' size differs tenfold among encoders.
        steps = functional.normalize(tokens, dim=2) * 0.5 * tokens.shape[2] ** 0.5
        for layer in self.layers:
            steps = layer(self.dropout(steps), mask)
        scores: Tensor = self.output(highest(steps, mask))
        return scores
