"""The one training loop, and scoring with what it trained."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from classifiers.data import OWN, UNKNOWN, Arrays, Dataset, Floats, Ints, Progress, Task, by_task
from classifiers.errors import Diverged, NotEnoughLabels
from classifiers.evaluation import merit
from classifiers.neural import devices
from classifiers.neural.layers import Network
from classifiers.neural.sequences import Sequences, scoring_batches, shuffled_batches
from classifiers.settings import Span, choice, number

_LEAST_STEPS = 50  # between two looks at dev, or in all, so that a small set gets time to learn
_DIVERGED = "Training diverged. Lower the setting learning_rate."
M = TypeVar("M", bound=nn.Module)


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
    warm_up: float = number(0.0, 0, 1)  # the share of the epochs over which the rate rises
    mixed_precision: bool = False  # on CUDA


@dataclass(frozen=True)
class Examples:
    sequences: Sequences
    labels: Mapping[Task, Ints]
    draws: Floats | None = None  # how often an epoch has each text, on average; by default once
    offsets: Floats | None = None  # added to each text's raw scores, in training only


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
    return draws / float(draws.mean())


def source_offsets(data: Dataset) -> Floats:
    """Each auxiliary source's base rates, less the rest's, so that no word must stand for them."""
    sources, usual = data.sources, prior_logits(data.labels)
    offsets = np.zeros((len(sources), len(usual)), np.float32)
    for source in np.unique(sources[sources > OWN]):
        own = {task: labels[sources == source] for task, labels in data.labels.items()}
        offsets[sources == source] = prior_logits(own) - usual
    return offsets


def flood(loss: Tensor, level: float) -> Tensor:
    """Below the level the gradient turns round, so the loss floats there."""
    return (loss - level).abs() + level


def fit(
    make: Callable[[], Network],
    train: Examples,
    dev: Examples | None,
    schedule: Schedule,
    *,
    seed: int,
    progress: Progress,
    start: Arrays | None = None,
) -> Network:
    """Returns each run as it was after its best epoch on dev or, with no dev, its last."""
    if dev and not len(dev.sequences.lengths):
        raise NotEnoughLabels("A network needs dev texts to stop on. Give its recipe no folds.")
    tasks, device = list(train.labels), devices.device()
    labels = np.column_stack(list(train.labels.values())).astype(np.int64)
    labelled = np.flatnonzero((labels != UNKNOWN).any(axis=1))
    rows, random = train.sequences.firsts, np.random.default_rng(seed)
    lengths = train.sequences.lengths[rows[labelled]]
    draws = None if train.draws is None else train.draws[labelled]

    def loss_of(network: Network, texts: Ints) -> Tensor:
        with devices.mixed_precision(schedule.mixed_precision):
            scores = network(*train.sequences.batch(rows[texts], device)).float()
        scores = scores.view(len(texts), network.runs, -1)
        if train.offsets is not None:
            scores = scores + torch.from_numpy(train.offsets[texts, None]).to(device)
        loss = _loss(scores, torch.from_numpy(labels[texts]).to(device), tasks)
        return flood(loss, schedule.flooding).sum()

    with devices.seeded(seed):
        network = make()
        network.output.bias.data[...] = torch.tensor(prior_logits(train.labels))
        network = with_weights(network, start) if start else network.to(device)
        # Moving the copy, even to where it is, packs its recurrent weights for cuDNN again.
        averaged, optimiser = deepcopy(network).to(device), _optimiser(network, schedule)
        best, runs = weights_of(averaged), network.runs
        best_merit, best_epoch, going = np.full(runs, -1.0), np.zeros(runs), np.ones(runs, bool)
        for epoch in range(schedule.epochs):
            batches: list[Ints] = []
            while len(batches) < (_LEAST_STEPS if dev else _LEAST_STEPS / schedule.epochs):
                batches += _epoch(lengths, draws, schedule.batch, random)
            average = _averager(averaged, network, schedule.averaging * len(batches))
            for step, batch in enumerate(batches):
                progress(done := (epoch + step / len(batches)) / schedule.epochs)
                rise = min(1, done / schedule.warm_up) if schedule.warm_up else 1
                optimiser.param_groups[0]["lr"] = schedule.learning_rate * rise
                optimiser.zero_grad()
                torch.autograd.backward(loss_of(network, labelled[batch]))
                network.clip_gradients(5)
                optimiser.step()
                average(epoch * len(batches) + step)
            if not all(each.isfinite().all() for each in averaged.parameters()):
                raise Diverged(_DIVERGED)
            found = _merits(averaged, dev, tasks) if dev else np.full(runs, epoch)
            better = going & (found > best_merit)
            best_merit[better], best_epoch[better] = found[better], epoch
            for key, new in weights_of(averaged).items() if better.any() else ():
                best[key].reshape(runs, -1)[better] = new.reshape(runs, -1)[better]
            if not (going := epoch - best_epoch < schedule.patience).any():
                break
    progress(1)
    return with_weights(averaged, best)


def _merits(network: Network, dev: Examples, tasks: Sequence[Task]) -> Floats:
    """Each run's."""
    [scores] = score([network], dev.sequences)
    if not np.isfinite(scores).all():
        raise Diverged(_DIVERGED)
    runs = np.hsplit(scores, network.runs)
    return np.array([merit(by_task(own, tasks), dev.labels) for own in runs])


def score(networks: Sequence[Network], sequences: Sequences) -> list[Floats]:
    """Each network's raw scores. A long text gets the highest of its sequences'."""
    shapes = [(len(sequences.lengths), each.runs * each.output.out_features) for each in networks]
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


def weights_of(network: nn.Module) -> Arrays:
    return {key: tensor.cpu().numpy().copy() for key, tensor in network.state_dict().items()}


def with_weights(network: M, arrays: Mapping[str, NDArray[Any]]) -> M:
    shapes = {key: tensor.shape for key, tensor in network.state_dict().items()}
    network.load_state_dict({key: torch.tensor(arrays[key]).view(s) for key, s in shapes.items()})
    return network.to(devices.device())


def _epoch(
    lengths: Ints, draws: Floats | None, size: int, random: np.random.Generator
) -> list[Ints]:
    drawn = np.arange(len(lengths))
    if draws is not None:
        drawn = drawn.repeat((draws + random.random(len(draws))).astype(np.int64))
    return [drawn[own] for own in shuffled_batches(lengths[drawn], size, random) if len(own)]


def _loss(scores: Tensor, labels: Tensor, tasks: Sequence[Task]) -> Tensor:
    """Each run's mean cross-entropy of the known labels. `scores` is by text, then by run."""
    runs, total = scores.shape[1], scores.new_zeros(())
    split = torch.split(scores.flatten(0, 1), [task.width for task in tasks], 1)
    for column, own in zip(labels.repeat_interleave(runs, 0).T, split, strict=True):
        logits = functional.pad(own, (1, 0)) if own.shape[1] == 1 else own
        total = total + functional.cross_entropy(
            logits, column, ignore_index=UNKNOWN, reduction="none"
        )
    return total.view(-1, runs).sum(0) / (labels != UNKNOWN).sum()


def _optimiser(network: Network, schedule: Schedule) -> torch.optim.Optimizer:
    if schedule.optimiser == "adadelta":
        return torch.optim.Adadelta(network.parameters(), schedule.learning_rate, rho=0.95)
    return torch.optim.AdamW(network.parameters(), schedule.learning_rate, fused=True)


def _averager(averaged: Network, network: Network, steps: float) -> Callable[[int], None]:
    """Keeps in `averaged` a moving average of the weights, which is steadier than the last."""
    frozen = {key for key, tensor in network.named_parameters() if not tensor.requires_grad}
    mine, theirs = (
        [t for key, t in each.state_dict().items() if t.is_floating_point() and key not in frozen]
        for each in (averaged, network)
    )

    def update(step: int) -> None:
        for kept, new in zip(mine, theirs, strict=True):
            kept.lerp_(new, 1 / max(1, min(steps, step / 2)))

    return update
