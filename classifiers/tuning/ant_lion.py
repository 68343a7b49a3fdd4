"""The ant lion optimiser (Mirjalili 2015), plain and as improved by Motwakel et al. (2023).

It minimises over the unit cube. `done` stands for the papers' t/T, the share of the budget spent.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classifiers.data import Floats

_WALK_STEPS = 100
_EXPONENT_STEPS = (0.1, 0.5, 0.75, 0.9, 0.95)  # past each of these, w grows by one
# The paper gives no values for the constants of its equation 10.
HIGHEST_WEIGHT, LOWEST_WEIGHT, WEIGHT_NOISE = 0.9, 0.4, 0.1


def shrink_ratio(done: float, rand: float | None = None) -> float:
    """How much narrower than the whole space a trap is. With `rand`, it is equation 9."""
    exponent = 1 + sum(done > step for step in _EXPONENT_STEPS)
    adaptive = 1 if rand is None else 1.5 - np.cos(done * np.pi / 2 * rand)
    return float(max(1, 10**exponent * done * adaptive))


def elite_weight(done: float, rand: float) -> float:
    """Equation 10."""
    return HIGHEST_WEIGHT - done * (HIGHEST_WEIGHT - LOWEST_WEIGHT) + WEIGHT_NOISE * rand


def blend(near_chosen: Floats, near_elite: Floats, weight: float) -> Floats:
    """Equation 11. A weight of 1 gives the plain optimiser's mean."""
    return ((2 - weight) * near_chosen + weight * near_elite) / 2


def walk(trap: Floats, ratio: float, steps: Floats, done: float) -> Floats:
    """Where a walk has got to, once its whole course is stretched to fill the trap.

    `steps` holds +1 and -1, with a column for each dimension.
    """
    course = np.vstack([np.zeros(len(trap)), steps.cumsum(axis=0)])
    low, high = course.min(axis=0), course.max(axis=0)
    position: Floats = (course[round(done * len(steps))] - low) / (high - low)
    return trap + (position - 0.5) / ratio


@dataclass
class AntLions:
    dimensions: int
    agents: int
    improved: bool = True

    def minimise(
        self, cost: Callable[[Floats], float], done: Callable[[int], float], *, seed: int
    ) -> tuple[Floats, float]:
        """The best point and its cost. `done` gets the number of points tried, and 1 stops it."""
        random = np.random.default_rng(seed)
        lions, costs = np.empty((0, self.dimensions)), np.empty(0)
        ants, tried = random.random((self.agents, self.dimensions)), 0
        while True:
            for ant in ants:
                lions, costs = np.vstack([lions, ant]), np.append(costs, cost(ant))
                tried += 1
                if done(tried) >= 1:
                    return lions[costs.argmin()], float(costs.min())
            # An ant that is fitter than a lion is caught, and the lion takes its place.
            fittest = np.argsort(costs, kind="stable")[: self.agents]
            lions, costs = lions[fittest], costs[fittest]
            share = min(done(tried), 1)
            ants = np.array([self._ant(lions, share, random) for _ in range(self.agents)])

    def _ant(self, lions: Floats, done: float, random: np.random.Generator) -> Floats:
        """`lions` are in order, so the first is the elite."""
        odds = 1 / np.arange(1, len(lions) + 1)  # by rank, since a cost may have any sign
        chosen = random.choice(len(lions), p=odds / odds.sum())
        near = [
            walk(
                lions[index],
                shrink_ratio(done, random.random() if self.improved else None),
                random.choice([-1.0, 1.0], (_WALK_STEPS, self.dimensions)),
                done,
            )
            for index in (chosen, 0)
        ]
        weight = elite_weight(done, random.random()) if self.improved else 1
        return blend(near[0], near[1], weight).clip(0, 1)
