"""The papers' equations, against values worked out by hand or by another library."""

import math

import numpy as np
import pytest
import torch
from sklearn.metrics import average_precision_score
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from classifiers import models
from classifiers.data import Task
from classifiers.evaluation import average_precision, merit
from classifiers.neural import layers, loop
from classifiers.neural.esotp_networks import EsotpNetwork
from classifiers.vectors.isotropy import Clusters, isotropy


@pytest.mark.parametrize(
    ("weight", "loss", "gradient"),
    [(0.5, 0.25, 1.0), (0.2, 0.16, -0.4)],
    ids=["above the level it descends", "below it climbs"],
)
def test_flooding(weight, loss, gradient):
    # J = w², b = 0.1: |0.25 - 0.1| + 0.1 with slope 2w, and |0.04 - 0.1| + 0.1 with slope -2w.
    weight = torch.tensor(weight, requires_grad=True)
    flooded = loop.flood(weight**2, 0.1)
    flooded.backward()
    assert (flooded.item(), weight.grad.item()) == pytest.approx((loss, gradient))


def test_the_output_bias_predicts_the_prior():
    labels = {
        Task("two"): np.array([1, 0, 0, 0, 0, -1]),
        Task("three", tuple("abc")): np.array([0, 0, 1, 2, 2, 2]),
    }
    logits = torch.tensor(loop.prior_logits(labels))
    assert logits[0].sigmoid().item() == pytest.approx(1 / 5)
    assert logits[1:].softmax(0).tolist() == pytest.approx([2 / 6, 1 / 6, 3 / 6])


def test_isotropy_of_a_cross():
    # The axes are the eigenvectors: F(x) = e² + e⁻² + 2, and F(y) = e + e⁻¹ + 2.
    cross = np.array([[2.0, 0], [-2, 0], [0, 1], [0, -1]])
    assert isotropy(cross) == pytest.approx(5.086161 / 9.524391)
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    assert isotropy(cross @ turn) == pytest.approx(5.086161 / 9.524391)


def test_isotropy_of_a_cone_and_of_a_ball():
    # F(x) = 2e³ is the greatest, and F(-x) = 2e⁻³ the least.
    assert isotropy(np.array([[3.0, 1], [3, -1]])) == pytest.approx(math.exp(-6))
    assert isotropy(np.random.default_rng(0).normal(0, 0.3, (50_000, 8))) > 0.98


def test_isotropy_does_not_overflow():
    # e¹⁰⁰⁰ is no float, but the ratio is e⁻¹.
    cross = np.array([[1000.0, 0], [-1000, 0], [0, 999], [0, -999]])
    assert isotropy(cross) == pytest.approx(math.exp(-1))


def test_each_cluster_loses_its_own_mean_and_top_direction():
    random = np.random.default_rng(0)
    one = random.normal([50, 0, 0], [0.1, 3, 0.1], (2000, 3))
    other = random.normal([0, 50, 0], [0.1, 0.1, 3], (2000, 3))
    clusters = Clusters.fit(np.vstack([one, other]), 2, 1, seed=0)
    unseen = np.array([[50.5, 4, 0.2], [0.3, 49, -5]])
    np.testing.assert_allclose(clusters(unseen), [[0.5, 0, 0.2], [0.3, -1, 0]], atol=0.02)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_the_bidirectional_layer_matches_torchs_own(kind):
    ours, theirs = (
        layers.Bidirectional(kind, 3, 4),
        kind(3, 4, batch_first=True, bidirectional=True),
    )
    back = {f"{key}_reverse": value for key, value in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | back)
    steps, lengths = torch.randn(3, 5, 3), torch.tensor([2, 5, 1])
    packed = pack_padded_sequence(steps, lengths, batch_first=True, enforce_sorted=False)
    expected, _ = pad_packed_sequence(theirs(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(steps, torch.arange(5) < lengths[:, None]), expected)


def test_the_convolutions_match_torchs_own():
    ours, steps = layers.Convolutions(3, 4, [1, 3]), torch.randn(1, 5, 3)
    expected = []
    for layer, width in zip(ours.layers, [1, 3], strict=True):
        kernel = layer.weight.view(4, width, 3).transpose(1, 2)
        padded = nn.functional.pad(steps.transpose(1, 2), (0, width - 1))
        expected.append(nn.functional.conv1d(padded, kernel, layer.bias).amax(2))
    torch.testing.assert_close(ours(steps, torch.ones(1, 5, dtype=bool)), torch.cat(expected, 1))


def test_batch_normalisation_ignores_padding():
    steps = torch.tensor([[[1.0], [3.0]], [[5.0], [99.0]]])
    normal = layers.StepNorm(1)(steps, torch.tensor([[True, True], [True, False]]))
    unit = 2 / math.sqrt(8 / 3)
    assert normal.flatten().tolist() == pytest.approx([-unit, 0, unit, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "body", "features"),
    [
        ("cnn", 128 * (400 * (1 + 2 + 3 + 4 + 5) + 5), 5 * 128),
        ("blstm", 2 * 4 * (128 * (400 + 128 + 2) + 64 * (400 + 64 + 2)), 2 * (256 + 128)),
        ("bgru", 2 * 3 * (128 * (400 + 128 + 2) + 64 * (400 + 64 + 2)), 2 * (256 + 128)),
        ("blstm_cnn", 2 * 4 * 128 * (400 + 128 + 2) + 64 * (256 * 4 + 1), 64),
    ],
)
def test_esotps_networks_have_the_papers_sizes(kind, body, features):
    network = EsotpNetwork(kind, 400, 1, size=1, spatial=0, dropout=0)
    dense = (features + 1) * 100 + 101 * 50 + 51
    assert sum(weights.numel() for weights in network.parameters()) == body + dense


@pytest.mark.parametrize(("scale", "runs"), [(1, [250, 200, 70, 30]), (0.036, [9, 7, 3, 1])])
def test_esotps_runs_scale(scale, runs):
    kinds = models.build("esotp-1", {"scale": scale}).kinds
    assert [kinds.count(kind) for kind in ("cnn", "blstm", "bgru", "blstm_cnn")] == runs


def test_average_precision_matches_scikit_learn_with_ties():
    random = np.random.default_rng(0)
    positive = random.random(300) < 0.2
    scores = (random.normal(size=300) + positive).round(1)
    expected = average_precision_score(positive, scores)
    assert average_precision(scores, positive) == pytest.approx(expected)


def test_merit_weighs_tasks_by_their_positives_and_skips_unknown_labels():
    scores = np.array([[4.0], [3], [2], [1]])
    labels = {Task("a"): np.array([-1, 1, 1, 0]), Task("b"): np.array([0, 1, 0, 0])}
    assert merit(dict.fromkeys(labels, scores), labels) == pytest.approx((2 * 1 + 1 * 0.5) / 3)


def test_balancing_keeps_hard_cases_and_thins_easy_ones():
    # 1 hateful post in 10, to be brought to even odds: a boost of the root of 9.
    hate, offensive = np.array([1] + [0] * 9), np.array([1, 1] + [0] * 8)
    draws = loop.balanced({Task("hate"): hate, Task("offensive"): offensive}, 0.5)
    assert draws[:3] / draws[1] == pytest.approx([3, 1, 1 / 3]) and draws.sum() == pytest.approx(10)
    assert (loop.balanced({Task("offensive"): offensive}, 0.2) == 1).all()
