"""The one training loop, and scoring with what it trained."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from classifiers.data import UNKNOWN, Arrays, Floats, Ints, Progress, Task, by_task
from classifiers.errors import Diverged, NotEnoughLabels
from classifiers.evaluation import merit
from classifiers.neural import devices
from classifiers.neural.layers import Network
from classifiers.neural.sequences import Sequences, scoring_batches, shuffled_batches
from classifiers.settings import Span, choice, number

_LEAST_STEPS = 50  # between two looks at dev, so that a small set gets time to learn


@dataclass
class Schedule:
    """The settings that every neural model has."""

    optimiser: str = choice("adamw", "adadelta")
    learning_rate: float = number(0.002, 1e-9, 10, search=Span(0.0003, 0.01))
    batch: int = number(64, 2, 4096)
    epochs: int = number(10, 1, 1000)
    patience: int = number(2, 1)  # epochs without a better dev score before it stops
    flooding: float = number(0.0, 0, 1)
    averaging: float = number(0.5, 0, 100)  # the epochs that the kept weights are averaged over


@dataclass(frozen=True)
class Examples:
    sequences: Sequences
    labels: Mapping[Task, Ints]
    draws: Floats | None = None  # how often an epoch has each text, on average; by default once


def balanced(labels: Mapping[Task, Ints], share: float) -> Floats:
    """Draws that give the first task's "yes" about this share of an epoch, if it has less.

    The room is taken from texts that are "no" to every task. A "no" that is another task's "yes"
    is a hard case, and keeps its place.
    """
    task, own = next(iter(labels.items()))
    yes, no = (own == 1).sum(), (own == 0).sum()
    if not task.is_binary or not 0 < yes < share * (yes + no):
        return np.ones(len(own))
    boost = np.sqrt(share / (1 - share) * no / yes)
    hard = np.any([other == 1 for each, other in labels.items() if each.is_binary], axis=0)
    draws: Floats = np.select([own == 1, hard], [boost, 1], 1 / boost)
    return draws / draws.mean()


def flood(loss: Tensor, level: float) -> Tensor:
    """Below the level the gradient turns round, so the loss floats there."""
    return (loss - level).abs() + level


def fit(
    make: Callable[[], Network],
    train: Examples,
    dev: Examples,
    schedule: Schedule,
    *,
    seed: int,
    progress: Progress,
) -> Network:
    """Returns the network as it was after its best epoch on dev."""
    if not len(dev.sequences.lengths):
        raise NotEnoughLabels("A network needs dev texts to stop on. Give its recipe no folds.")
    tasks, device = list(train.labels), devices.device()
    labels = np.column_stack(list(train.labels.values())).astype(np.int64)
    labelled = (labels != UNKNOWN).any(axis=1)
    rows, labels = train.sequences.firsts[labelled], labels[labelled]
    draws = None if train.draws is None else train.draws[labelled]
    random = np.random.default_rng(seed)

    with devices.seeded(seed):
        network = make()
        network.output.bias.data = torch.tensor(prior_logits(train.labels), dtype=torch.float32)
        averaged = deepcopy(network).to(device)
        optimiser = _optimiser(network.to(device), schedule)
        best, best_merit, best_epoch = weights_of(averaged), -1.0, 0
        for epoch in range(schedule.epochs):
            batches: list[Ints] = []
            while len(batches) < _LEAST_STEPS:
                batches += _epoch(train.sequences.lengths[rows], draws, schedule.batch, random)
            average = _averager(averaged, network, schedule.averaging * len(batches))
            for step, batch in enumerate(batches):
                progress((epoch + step / len(batches)) / schedule.epochs)
                scores = network(*train.sequences.batch(rows[batch], device))
                loss = _loss(scores, torch.from_numpy(labels[batch]).to(device), tasks)
                optimiser.zero_grad()
                torch.autograd.backward(flood(loss, schedule.flooding))
                torch.nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
                optimiser.step()
                average(epoch * len(batches) + step)
            [on_dev] = score([averaged], dev.sequences)
            if not np.isfinite(on_dev).all():
                raise Diverged("Training diverged. Lower the setting learning_rate.")
            if (found := merit(by_task(on_dev, tasks), dev.labels)) > best_merit:
                best, best_merit, best_epoch = weights_of(averaged), found, epoch
            if epoch - best_epoch >= schedule.patience:
                break
    progress(1)
    return with_weights(averaged, best)


def score(networks: Sequence[Network], sequences: Sequences) -> list[Floats]:
    """Each network's raw scores. A long text gets the highest of its sequences'."""
    shapes = [(len(sequences.lengths), network.output.out_features) for network in networks]
    found = [np.empty(shape, np.float32) for shape in shapes]
    with devices.exact(), torch.inference_mode():
        for rows in scoring_batches(sequences.lengths):
            batch = sequences.batch(rows, networks[0].output.weight.device)
            for network, scores in zip(networks, found, strict=True):
                scores[rows] = network.eval()(*batch).cpu().numpy()
    return [sequences.highest(scores) for scores in found]


def prior_logits(labels: Mapping[Task, Ints]) -> Floats:
    """The output biases with which a network starts by predicting each class's share."""
    logits = []
    for task, own in labels.items():
        counts = np.bincount(own[own != UNKNOWN], minlength=len(task.classes))
        logs = np.log(np.maximum(counts, 0.5))
        logits.append(np.diff(logs) if task.is_binary else logs - logs.max())
    return np.concatenate(logits)


def weights_of(network: Network) -> Arrays:
    return {key: tensor.cpu().numpy().copy() for key, tensor in network.state_dict().items()}


def with_weights(network: Network, arrays: Mapping[str, NDArray[Any]]) -> Network:
    shapes = {key: tensor.shape for key, tensor in network.state_dict().items()}
    network.load_state_dict({key: torch.tensor(arrays[key]).view(s) for key, s in shapes.items()})
    return network.to(devices.device())


def _epoch(
    lengths: Ints, draws: Floats | None, size: int, random: np.random.Generator
) -> list[Ints]:
    drawn = np.arange(len(lengths))
    if draws is not None:
        drawn = drawn.repeat((draws + random.random(len(draws))).astype(np.int64))
    return [drawn[batch] for batch in shuffled_batches(lengths[drawn], size, random)]


def _loss(scores: Tensor, labels: Tensor, tasks: Sequence[Task]) -> Tensor:
    """The mean cross-entropy of the labels that are known."""
    total = scores.new_zeros(())
    for column, own in zip(labels.T, torch.split(scores, [t.width for t in tasks], 1), strict=True):
        logits = functional.pad(own, (1, 0)) if own.shape[1] == 1 else own
        total = total + functional.cross_entropy(
            logits, column, ignore_index=UNKNOWN, reduction="sum"
        )
    return total / (labels != UNKNOWN).sum()


def _optimiser(network: Network, schedule: Schedule) -> torch.optim.Optimizer:
    if schedule.optimiser == "adadelta":
        return torch.optim.Adadelta(network.parameters(), schedule.learning_rate, rho=0.95)
    return torch.optim.AdamW(network.parameters(), schedule.learning_rate, fused=True)


def _averager(averaged: Network, network: Network, steps: float) -> Callable[[int], None]:
    """Keeps in `averaged` a moving average of the weights, which is steadier than the last."""
    mine, theirs = (
        [tensor for tensor in each.state_dict().values() if tensor.is_floating_point()]
        for each in (averaged, network)
    )

    def update(step: int) -> None:
        for kept, new in zip(mine, theirs, strict=True):
            kept.lerp_(new, 1 / max(1, min(steps, step / 2)))

    return update
