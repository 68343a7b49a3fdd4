"""The optimisers on standard test functions, each moved so that its minimum is off centre."""

from collections.abc import Callable

import numpy as np

from classifiers.data import Floats
from classifiers.tuning.ant_lion import AntLions

OPTIMISERS = ("Random search", "Ant lion", "Improved ant lion")


def _ackley(x: Floats) -> float:
    bowl, ripples = np.sqrt(np.mean(x**2)), np.mean(np.cos(2 * np.pi * x))
    return float(20 + np.e - 20 * np.exp(-0.2 * bowl) - np.exp(ripples))


def _griewank(x: Floats) -> float:
    return float(1 + x @ x / 4000 - np.prod(np.cos(x / np.sqrt(np.arange(1, len(x) + 1)))))


# Each with the half-width of its usual range. Every minimum is 0.
FUNCTIONS: dict[str, tuple[Callable[[Floats], float], float]] = {
    "Sphere": (lambda x: float(x @ x), 100),
    "Rosenbrock": (
        lambda x: float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2)),
        30,
    ),
    "Rastrigin": (lambda x: float(np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x))), 5.12),
    "Ackley": (_ackley, 32),
    "Griewank": (_griewank, 600),
}


def medians(name: str, *, dimensions: int, budget: int, agents: int, runs: int) -> list[float]:
    """For each of `OPTIMISERS`, the median of the lowest values that it found."""
    found = [_run(name, dimensions, budget, agents, seed) for seed in range(runs)]
    return [float(each) for each in np.median(found, axis=0)]


def _run(name: str, dimensions: int, budget: int, agents: int, seed: int) -> list[float]:
    function, half = FUNCTIONS[name]
    random = np.random.default_rng([seed, 1])
    centre = random.uniform(0.2, 0.8, dimensions)

    def cost(point: Floats) -> float:
        return function((point - centre) * 2 * half)

    found = [min(map(cost, random.random((budget, dimensions))))]
    for improved in (False, True):
        lions = AntLions(dimensions, agents, improved)
        found.append(lions.minimise(cost, lambda tried: tried / budget, seed=seed)[1])
    return found
