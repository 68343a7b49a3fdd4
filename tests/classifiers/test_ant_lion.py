import numpy as np
import pytest

from benchmarks.functions import FUNCTIONS, medians
from classifiers.tuning.ant_lion import AntLions, blend, elite_weight, shrink_ratio, walk


@pytest.mark.parametrize(
    ("done", "ratio"),
    [(0, 1), (0.1, 1), (0.2, 20), (0.6, 600), (0.8, 8_000), (0.92, 92_000), (1, 1_000_000)],
)
def test_the_plain_trap_shrinks_in_steps(done, ratio):
    assert shrink_ratio(done) == pytest.approx(ratio)


@pytest.mark.parametrize(
    ("done", "rand", "ratio"),
    [
        (0.4, 0, 40 * (1.5 - 1)),
        (2 / 3, 1, 2000 / 3 * (1.5 - 0.5)),  # cos 60°
        (0.5, 1, 50 * (1.5 - 0.5**0.5)),  # cos 45°
        (1, 1, 1_500_000),
    ],
)
def test_the_adaptive_boundary(done, rand, ratio):
    assert shrink_ratio(done, rand) == pytest.approx(ratio)


def test_weighted_elitism():
    assert [elite_weight(0, 0), elite_weight(0.5, 0.5), elite_weight(1, 0)] == pytest.approx(
        [0.9, 0.7, 0.4]
    )
    # (1.3 × 0.2 + 0.7 × 0.8) / 2, and with a weight of 1 the mean.
    assert blend(np.array([0.2]), np.array([0.8]), 0.7) == pytest.approx(0.41)
    assert blend(np.array([0.2]), np.array([0.8]), 1) == pytest.approx(0.5)


def test_a_walk_is_stretched_over_its_trap():
    # The courses are 0 1 2 3 2 and 0 -1 0 -1 -2, so halfway is at 2/3 and at the top.
    steps = np.array([[1.0, -1], [1, 1], [1, -1], [-1, -1]])
    found = walk(np.array([0.5, 0.2]), 10, steps, 0.5)
    assert found == pytest.approx([0.45 + 0.1 * 2 / 3, 0.25])


def test_spends_its_budget_inside_the_cube_and_keeps_the_best():
    tried = []

    def cost(point):
        tried.append(point)
        return -point.sum()

    point, best = AntLions(3, 4).minimise(cost, lambda count: count / 23, seed=0)
    assert len(tried) == 23 and np.min(tried) >= 0 and np.max(tried) <= 1
    assert best == -point.sum() == -np.sum(tried, axis=1).max()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_beats_random_search_at_an_equal_budget(name):
    random, _plain, improved = medians(name, dimensions=10, budget=1000, agents=10, runs=5)
    assert improved < random
