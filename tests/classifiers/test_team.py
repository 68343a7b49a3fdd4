"""Networks that train as one behave as each would alone."""

from functools import partial

import numpy as np
import pytest
import torch

from classifiers.data import Task, no_progress
from classifiers.models.esotp import KINDS
from classifiers.neural import loop, team
from classifiers.neural.esotp_networks import EsotpNetwork
from classifiers.neural.sequences import Sequences


def shape(kind):
    return partial(EsotpNetwork, kind, 6, 1, size=0.05, spatial=0.1, dropout=0.1)


def examples(count, seed):
    """A text is a yes if it has word 0."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 7, count)
    tokens = random.integers(6, size=lengths.sum())
    sequences = Sequences.of((np.eye(6, dtype=np.float32),), tokens, lengths[:, None].tolist())
    labels = np.add.reduceat(tokens == 0, sequences.starts) > 0
    return loop.Examples(sequences, {Task("offensive"): labels.astype(np.int64)})


@pytest.mark.parametrize("kind", KINDS)
def test_each_run_has_the_scores_and_clipped_gradients_that_it_would_have_alone(kind):
    torch.manual_seed(0)
    together = team.Team(shape(kind), 3).eval()
    batch = examples(9, 0).sequences.batch(np.arange(9), torch.device("cpu"))
    scores = together(*batch)
    scores.square().sum().backward()
    together.clip_gradients(0.5)
    for run, alone in enumerate(together.members(shape(kind))):
        own = alone.cpu().eval()(*batch)
        own.square().sum().backward()
        alone.clip_gradients(0.5)
        torch.testing.assert_close(scores[:, run], own[:, 0])
        for name, each in alone.named_parameters():
            torch.testing.assert_close(together.all.get_parameter(name).grad[run], each.grad)


def test_teams_give_a_different_trained_network_for_each_seed():
    train, dev, shares = examples(300, 0), examples(100, 1), []
    fit = partial(team.fit, shape("bgru"), train, dev, loop.Schedule(learning_rate=0.02, epochs=2))
    networks = fit(seeds=range(5), together=2, progress=shares.append)
    scores = np.hstack(loop.score(networks, dev.sequences))
    [truth] = dev.labels.values()
    assert ((scores > 0) == truth[:, None]).mean(axis=0).min() > 0.9
    assert len(set(scores[0])) == 5 and shares == sorted(shares) and shares[-1] == 1
    again = fit(seeds=range(2), together=2, progress=no_progress)
    np.testing.assert_array_equal(np.hstack(loop.score(again, dev.sequences)), scores[:, :2])
