"""Layers over padded batches of shape (text, step, feature). Padding never changes a result."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class Network(nn.Module):
    """Called with a mask and its inputs, it gives raw scores. `output` is its last layer."""

    output: nn.Linear
    runs = 1  # see `team`

    def clip_gradients(self, longest: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), longest, foreach=True)


class SpatialDropout(nn.Dropout):
    """Drops a feature from every step of a text at once."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training else input


class Bidirectional(nn.Module):
    """Two recurrent layers, of which one reads each text from its own end.

    That gives what packed sequences would, on the fused kernels that they cannot use on a CPU.
    """

    def __init__(self, kind: type[nn.LSTM | nn.GRU], inputs: int, units: int) -> None:
        super().__init__()
        self.ahead: nn.Module = kind(inputs, units, batch_first=True)
        self.back: nn.Module = kind(inputs, units, batch_first=True)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        position = torch.arange(mask.shape[1], device=mask.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)
        rows = (
            mirror + mask.shape[1] * torch.arange(len(mask), device=mask.device)[:, None]
        ).ravel()

        def flip(batch: Tensor) -> Tensor:
            return batch.flatten(0, 1).index_select(0, rows).view(batch.shape)

        both = torch.cat([self.ahead(steps)[0], flip(self.back(flip(steps))[0])], 2)
        return both * mask[..., None]


class Convolutions(nn.Module):
    """Filters of several widths side by side, each at its highest over the text.

    They are products with one shared matrix of windows, which a CPU does faster than `Conv1d`.
    """

    def __init__(self, inputs: int, filters: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.widest = max(widths)
        self.layers = nn.ModuleList(nn.Linear(width * inputs, filters) for width in widths)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        """`steps` must be zero on padding. A window starts at every step."""
        padded = functional.pad(steps, (0, 0, 0, self.widest - 1))
        shifted = [padded[:, shift : shift + mask.shape[1]] for shift in range(self.widest)]
        windows = torch.cat(shifted, 2).flatten(0, 1)
        found = [layer(windows[:, : layer.in_features]) for layer in self.layers]
        return highest(torch.cat(found, 1).view(*mask.shape, -1), mask)


class Highway(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform, self.gate = nn.Linear(width, width), nn.Linear(width, width)
        nn.init.constant_(self.gate.bias, -2)  # it starts by carrying its input through

    def forward(self, features: Tensor) -> Tensor:
        return torch.lerp(features, self.transform(features).tanh(), self.gate(features).sigmoid())


class AttentionPool(nn.Module):
    """The mean of a text's steps, weighted by a learned score for each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, 64), nn.Tanh(), nn.Linear(64, 1, bias=False))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        scores: Tensor = self.score(steps).masked_fill(~mask[..., None], -torch.inf)
        return (steps * scores.softmax(1)).sum(1)


class SelfAttention(nn.Module):
    """Adds to each step a weighted mean of all of them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        scores: Tensor = self.query(steps) @ steps.transpose(1, 2) / steps.shape[2] ** 0.5
        return steps + scores.masked_fill(~mask[:, None], -torch.inf).softmax(2) @ steps


class StepNorm(nn.BatchNorm1d):
    """Batch normalisation over the steps that are not padding."""

    def forward(self, input: Tensor, mask: Tensor) -> Tensor:  # type: ignore[override]
        real = input[mask]
        learning = self.training and len(real) > 1
        normal = functional.batch_norm(
            real, self.running_mean, self.running_var, self.weight, self.bias, learning
        )
        return torch.zeros_like(input).masked_scatter(mask[..., None], normal)


def dense(widths: Sequence[int], activation: type[nn.Module], dropout: float = 0) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), activation(), nn.Dropout(dropout)]
    return nn.Sequential(*layers)


def highest(steps: Tensor, mask: Tensor) -> Tensor:
    return steps.masked_fill(~mask[..., None], -torch.inf).max(1).values


def mean(steps: Tensor, mask: Tensor) -> Tensor:
    return (steps * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
