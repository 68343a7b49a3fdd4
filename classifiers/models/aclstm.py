"""The attention-based cascaded LSTM of Motwakel et al. Numbers are those of its equations."""

from dataclasses import dataclass

from torch import Tensor, nn

from classifiers.neural.layers import (
    Bidirectional,
    Network,
    SelfAttention,
    SpatialDropout,
    StepNorm,
    mean,
)
from classifiers.neural.single import WordNetwork
from classifiers.settings import Span, choice, number
from classifiers.text.normalize import profile_setting


@dataclass
class Aclstm(WordNetwork):
    profile: str = profile_setting("ialo-1")
    vectors: str = choice("word2vec", "fasttext", "both")
    units: int = number(64, 1, 2048, search=Span(32, 96))
    layers: int = number(2, 1, 8, search=Span(1, 3))  # in the cascade
    embedding_dropout: float = number(0.1, 0, 0.95, search=Span(0.0, 0.4))
    dropout: float = number(0.5, 0, 0.95, search=Span(0.0, 0.6))
    learning_rate: float = number(0.01, 1e-9, 10, search=Span(0.001, 0.02))
    batch: int = number(5, 2, 4096, search=Span(32, 128))
    epochs: int = number(50, 1, 1000)

    def network(self, outputs: int) -> Network:
        return AclstmNetwork(self, self._lexicon.size, outputs)


class AclstmNetwork(Network):
    def __init__(self, model: Aclstm, inputs: int, outputs: int) -> None:
        super().__init__()
        units, dropout = model.units, model.dropout
        self.spatial = SpatialDropout(model.embedding_dropout)
        self.first = Bidirectional(nn.LSTM, inputs, units)
        self.cascade = nn.ModuleList(_Stage(units, dropout) for _ in range(model.layers))
        self.dense = nn.Sequential(nn.Linear(units, units), nn.ReLU(), SpatialDropout(dropout))
        self.output = nn.Linear(units, outputs)

    def forward(self, mask: Tensor, words: Tensor) -> Tensor:
        ahead, back = self.first(self.spatial(words), mask).chunk(2, 2)
        steps = ahead + back  # (4)
        for stage in self.cascade:
            steps = stage(steps, mask)
        return mean(self.output(self.dense(steps)), mask)  # (6)


class _Stage(nn.Module):
    """Batch normalisation (7), attention (8), and a one-way LSTM (5) that learns an increment."""

    def __init__(self, units: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.attention = StepNorm(units), SelfAttention(units)
        self.dropout = SpatialDropout(dropout)
        self.recurrent = nn.LSTM(units, units, batch_first=True)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        attended = self.attention(self.norm(steps, mask), mask)
        increment: Tensor = self.recurrent(self.dropout(attended))[0]
        return steps + increment
