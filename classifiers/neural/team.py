"""Trains many networks of one shape as one, since a small network leaves most of a GPU idle."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from classifiers.data import Progress, part
from classifiers.neural import devices, loop
from classifiers.neural.layers import Bidirectional, Network

_LEAST_RUNS = 16
_BYTES_A_RUN = 300 * 2**20  # of a GPU's memory; a batch of the longest texts takes about a third


class Team(Network):
    """Each parameter has a row for each run, and the runs' scores come side by side."""

    def __init__(self, make: Callable[[], Network], runs: int) -> None:
        super().__init__()
        self.runs, networks = runs, [make() for _ in range(runs)]
        self.all = networks[0]
        for key, stacked in torch.func.stack_module_state(list[nn.Module](networks))[0].items():
            owner, _, name = key.rpartition(".")
            setattr(self.all.get_submodule(owner), name, nn.Parameter(stacked))
        for module in list(self.all.modules()):
            if isinstance(module, Bidirectional):
                module.ahead, module.back = _Stepwise(module.ahead), _Stepwise(module.back)

    @property
    def output(self) -> nn.Linear:  # type: ignore[override]
        return self.all.output

    def forward(self, *inputs: Tensor) -> Tensor:
        one = partial(torch.func.functional_call, self.all, args=inputs)
        every = torch.vmap(one, out_dims=1, randomness="different")
        scores: Tensor = every(dict(self.all.named_parameters()))
        return scores.flatten(1)

    def clip_gradients(self, longest: float) -> None:
        gradients = [each.grad for each in self.parameters() if each.grad is not None]
        lengths = torch.stack([each.flatten(1).norm(dim=1) for each in gradients]).norm(dim=0)
        shares = (longest / (lengths + 1e-6)).clamp(max=1)
        for each in gradients:
            each.mul_(shares.view(-1, *[1] * (each.ndim - 1)))

    def members(self, make: Callable[[], Network]) -> list[Network]:
        weights = loop.weights_of(self.all).items()
        return [
            loop.with_weights(make(), {key: rows[run] for key, rows in weights})
            for run in range(self.runs)
        ]


class _Stepwise(nn.Module):
    """An LSTM or a GRU written out, since `vmap` cannot enter torch's own."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self._is_lstm = isinstance(layer, nn.LSTM)
        for name, parameter in layer.named_parameters():
            self.register_parameter(name, parameter)

    def forward(self, steps: Tensor) -> tuple[Tensor]:
        into, within, into_bias, within_bias = self.parameters()
        state = memory = steps.new_zeros(len(steps), within.shape[1])
        states = []
        for given in (steps @ into.T + into_bias).unbind(1):
            carried = state @ within.T + within_bias
            if self._is_lstm:
                admit, keep, new, show = (given + carried).chunk(4, 1)
                memory = keep.sigmoid() * memory + admit.sigmoid() * new.tanh()
                state = show.sigmoid() * memory.tanh()
            else:
                reset, keep, _ = (given + carried).sigmoid().chunk(3, 1)
                new = (given.chunk(3, 1)[2] + reset * carried.chunk(3, 1)[2]).tanh()
                state = new + keep * (state - new)
            states.append(state)
        return (torch.stack(states, 1),)


def usual_size(runs: int) -> int:
    """A CPU is kept busy by one network. A few runs do better on torch's own recurrent layers."""
    if devices.device().type != "cuda" or runs < _LEAST_RUNS:
        return 1
    return max(1, torch.cuda.mem_get_info()[1] // _BYTES_A_RUN)


def fit(
    make: Callable[[], Network],
    train: loop.Examples,
    dev: loop.Examples,
    schedule: loop.Schedule,
    *,
    seeds: Sequence[int],
    together: int,
    progress: Progress,
) -> list[Network]:
    """A network for each seed. Those of one team share only their batches."""
    networks: list[Network] = []
    while runs := min(together, len(seeds) - len(networks)):
        done = len(networks)
        own = part(progress, done / len(seeds), (done + runs) / len(seeds))
        shape = make if runs == 1 else partial(Team, make, runs)
        found = loop.fit(shape, train, dev, schedule, seed=seeds[done], progress=own)
        networks += found.members(make) if isinstance(found, Team) else [found]
    return networks
