"""A pretrained encoder, fine-tuned on all tasks at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray
from torch import Tensor, nn

from classifiers.data import Arrays, Progress, Task, TrainingSet
from classifiers.neural import loop
from classifiers.neural.layers import Network, mean
from classifiers.neural.sequences import Sequences
from classifiers.neural.single import OneNetwork
from classifiers.packing import nest, under
from classifiers.settings import Span, number
from classifiers.text.normalize import normalize, profile_setting
from classifiers.vectors.encoder import Encoder


@dataclass
class Transformer(OneNetwork):
    profile: str = profile_setting("encoder-1")
    encoder: str = "CAMeL-Lab/bert-base-arabic-camelbert-mix"
    max_tokens: int = number(128, 8, 512)
    learning_rate: float = number(3e-5, 1e-9, 10, search=Span(1e-5, 1e-4))
    batch: int = number(32, 2, 4096)
    epochs: int = number(3, 1, 1000)
    warm_up: float = number(0.06, 0, 1)
    averaging: float = number(0.25, 0, 100)
    mixed_precision: bool = True

    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> None:
        self._encoder, self._tasks = Encoder.load(self.encoder, self.max_tokens), list(data.labels)
        train = loop.Examples(self.read(data.texts), data.labels, None, loop.source_offsets(data))
        dev = loop.Examples(self.read(data.dev.texts), data.dev.labels)
        self._network = loop.fit(self._untrained, train, dev, self, seed=seed, progress=progress)
        self._encoder = replace(self._encoder, model=self._network.get_submodule("body"))
        self._encoder.model.half().float()  # as model files keep it, so saving changes nothing

    def network(self, outputs: int) -> Network:
        return TransformerNetwork(self._encoder, outputs)

    def read(self, texts: Sequence[str]) -> Sequences:
        return self._encoder.tokenise(normalize(texts, self.profile), self.max_tokens)

    def arrays(self) -> Arrays:
        head = nest("output", loop.weights_of(self._network.output))
        return head | nest("encoder", self._encoder.arrays())

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._encoder, self._tasks = Encoder.restore(under("encoder", arrays)), list(tasks)
        self._network = self._untrained()
        loop.with_weights(self._network.output, under("output", arrays))


class TransformerNetwork(Network):
    def __init__(self, encoder: Encoder, outputs: int) -> None:
        super().__init__()
        self.body: nn.Module = encoder.model.train()
        # Most of a multilingual encoder is its table of tokens, and few of them are ever met.
        encoder.model.get_input_embeddings().requires_grad_(False)
        self.output = nn.Linear(encoder.size, outputs)

    def forward(self, mask: Tensor, tokens: Tensor) -> Tensor:
        steps = self.body(input_ids=tokens, attention_mask=mask.long()).last_hidden_state
        scores: Tensor = self.output(mean(steps, mask))
        return scores
