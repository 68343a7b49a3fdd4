"""The four architectures of ESOTP, with the sizes of its section 3.3."""

import torch
from torch import Tensor, nn

from classifiers.neural.layers import (
    Bidirectional,
    Convolutions,
    Network,
    SpatialDropout,
    dense,
    highest,
    mean,
)


class EsotpNetwork(Network):
    """`size` multiplies the number of filters and recurrent units."""

    def __init__(
        self, kind: str, inputs: int, outputs: int, *, size: float, spatial: float, dropout: float
    ) -> None:
        super().__init__()
        large, small = (max(1, round(units * size)) for units in (128, 64))
        self.body: nn.Module
        if kind == "cnn":
            self.body, width = _Cnn(inputs, large, dropout), 5 * large
        elif kind == "blstm_cnn":
            self.body, width = _BlstmCnn(inputs, large, small, dropout), small
        else:
            cell = nn.LSTM if kind == "blstm" else nn.GRU
            self.body, width = _Recurrent(cell, inputs, large, small), 4 * (large + small)
        self.spatial = SpatialDropout(spatial)
        self.dense = dense([width, 100, 50], nn.ELU)
        self.output = nn.Linear(50, outputs)

    def forward(self, mask: Tensor, words: Tensor) -> Tensor:
        scores: Tensor = self.output(self.dense(self.body(self.spatial(words), mask)))
        return scores


class _Cnn(nn.Module):
    def __init__(self, inputs: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.convolutions = Convolutions(inputs, filters, range(1, 6))
        self.finish = nn.Sequential(nn.ELU(), nn.Dropout(dropout))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        features: Tensor = self.finish(self.convolutions(steps, mask))
        return features


class _Recurrent(nn.Module):
    def __init__(self, cell: type[nn.LSTM | nn.GRU], inputs: int, *units: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Bidirectional(cell, inputs, each) for each in units)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        both = torch.cat([block(steps, mask) for block in self.blocks], 2)
        return torch.cat([highest(both, mask), mean(both, mask)], 1)


class _BlstmCnn(nn.Module):
    def __init__(self, inputs: int, units: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.recurrent = Bidirectional(nn.LSTM, inputs, units)
        self.convolutions = Convolutions(2 * units, filters, [4])
        self.finish = nn.Sequential(nn.ELU(), nn.Dropout(dropout))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        features: Tensor = self.finish(self.convolutions(self.recurrent(steps, mask), mask))
        return features
