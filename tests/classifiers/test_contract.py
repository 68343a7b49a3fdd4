"""Runs over every registered model."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from classifiers import models
from classifiers.data import Dataset, Task, no_progress
from classifiers.errors import ClassifierError

ODD = ["", "   ", "😂😂", "plain English", "كلمة " * 10_000, "\ud83d"]
OFFENSIVE = Task("offensive")


@pytest.fixture(scope="module", params=models.MODELS)
def name(request):
    return request.param


def fit(name, data, progress=no_progress):
    model = models.build(name, {})
    model.fit(data, seed=1, progress=progress)
    return model


@pytest.fixture(scope="module")
def first_450(dataset):
    return dataset.subset(np.arange(600) < 450)


@pytest.fixture(scope="module")
def model(name, first_450):
    return fit(name, first_450)


def assert_same_scores(one, other, texts):
    expected = one.raw_scores(texts)
    for task, scores in other.raw_scores(texts).items():
        np.testing.assert_array_equal(scores, expected[task])


def test_learns_a_real_signal(model, dataset):
    scores = model.raw_scores(dataset.texts[450:])[OFFENSIVE][:, 0]
    assert roc_auc_score(dataset.labels[OFFENSIVE][450:], scores) > 0.85


@pytest.mark.parametrize("texts", [ODD, []], ids=["odd", "none"])
def test_scores_any_text_for_every_task(model, dataset, texts):
    scores = model.raw_scores(texts)
    assert {t: s.shape for t, s in scores.items()} == {
        t: (len(texts), t.width) for t in dataset.labels
    }
    assert all(np.isfinite(each).all() for each in scores.values())


def test_a_score_does_not_depend_on_its_batch(model, dataset):
    texts = [*dataset.texts[:5], *ODD]
    alone = np.vstack([model.raw_scores([text])[OFFENSIVE] for text in texts])
    np.testing.assert_allclose(model.raw_scores(texts)[OFFENSIVE], alone, atol=1e-6)


def test_restores_from_its_settings_and_arrays(name, model, dataset):
    copy = models.build(name, json.loads(json.dumps(asdict(model))))
    copy.restore(list(dataset.labels), model.arrays())
    assert_same_scores(model, copy, dataset.texts)


def test_repeats_with_a_seed_and_reports_progress(name, model, first_450):
    shares = []
    assert_same_scores(model, fit(name, first_450, shares.append), first_450.texts)
    assert shares == sorted(shares) and shares[-1] == 1


def test_unknown_is_not_negative(name):
    texts = [f"{word} {n}" for word in ("غبي", "جميل", "غبي") for n in range(10, 40)]
    labels = ["yes"] * 5 + [None] * 25 + ["no"] * 5 + [None] * 55
    model = fit(name, Dataset.of(texts, {OFFENSIVE: labels}))
    assert model.raw_scores(["غبي"])[OFFENSIVE][0, 0] > 0


def test_rejects_unknown_settings(name):
    with pytest.raises(ClassifierError, match="colour"):
        models.build(name, {"colour": "blue"})
