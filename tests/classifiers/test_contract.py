"""Runs over every registered model, on the CPU and on CUDA."""

import json
from dataclasses import asdict

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score

from classifiers import models
from classifiers.data import Dataset, Task, TrainingSet, no_progress
from classifiers.errors import BadSetting
from classifiers.neural import devices
from classifiers.packing import save_arrays
from classifiers.settings import spans
from classifiers.workspace import Workspace
from tests import tiny

ODD = ["", "   ", "😂😂", "plain English", "كلمة " * 10_000, "ب" * 5000 + "تث" * 5000, "\ud83d"]
OFFENSIVE = Task("offensive")
ON_CUDA = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=ON_CUDA)])
def device(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "device", lambda: torch.device(request.param))
        if request.param == "cuda":
            tiny.use_random_vectors(patch)
        yield request.param


@pytest.fixture(scope="module", params=models.MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fit(name, device, encoder):
    settings = tiny.settings(name, encoder)
    if device == "cuda":
        settings |= {"profile": "esotp-1"}  # it needs no list of stop words

    def fit(train, dev, progress=no_progress, seed=1):
        model = models.build(name, settings)
        data = TrainingSet(train.texts, train.labels, dev, Workspace())
        model.fit(data, seed=seed, progress=progress)
        return model

    return fit


@pytest.fixture(scope="module")
def dataset(dataset):
    """The sample, with one of three insults planted somewhere in each offensive post.

    Tiny models that know no Arabic cannot learn its many other insults from 400 posts.
    """
    random, texts = np.random.default_rng(0), []
    for text, offensive in zip(dataset.texts, dataset.labels[OFFENSIVE], strict=True):
        words = text.split()
        if offensive:
            words.insert(random.integers(len(words) + 1), random.choice(["غبي", "حمار", "تافه"]))
        texts.append(" ".join(words))
    return Dataset(texts, dataset.labels)


@pytest.fixture(scope="module")
def parts(dataset):
    rows = np.arange(600)
    return dataset.subset(rows < 400), dataset.subset((rows >= 400) & (rows < 480))


@pytest.fixture(scope="module")
def model(fit, parts):
    return fit(*parts)


def assert_same_scores(one, other, texts):
    expected = one.raw_scores(texts)
    for task, scores in other.raw_scores(texts).items():
        np.testing.assert_array_equal(scores, expected[task])


def test_learns_a_real_signal(model, dataset):
    scores = model.raw_scores(dataset.texts[480:])[OFFENSIVE][:, 0]
    assert roc_auc_score(dataset.labels[OFFENSIVE][480:], scores) > 0.95


@pytest.mark.parametrize("texts", [ODD, []], ids=["odd", "none"])
def test_scores_any_text_for_every_task(model, dataset, texts):
    scores = model.raw_scores(texts)
    assert {t: s.shape for t, s in scores.items()} == {
        t: (len(texts), t.width) for t in dataset.labels
    }
    assert all(np.isfinite(each).all() for each in scores.values())


def test_a_score_does_not_depend_on_its_batch(model, dataset):
    texts = [*dataset.texts[500:520], *ODD]
    alone = [model.raw_scores([text]) for text in texts]
    for task, scores in model.raw_scores(texts).items():
        np.testing.assert_allclose(scores, np.vstack([own[task] for own in alone]), atol=2e-5)


def test_restores_from_its_settings_and_arrays(name, model, dataset, tmp_path):
    save_arrays(model.arrays(), tmp_path / "arrays")
    copy = models.build(name, json.loads(json.dumps(asdict(model))))
    copy.restore(list(dataset.labels), load_file(tmp_path / "arrays"))
    assert_same_scores(model, copy, [*dataset.texts, *ODD])


def test_repeats_with_a_seed_and_reports_progress(fit, model, parts, dataset):
    shares = []
    assert_same_scores(model, fit(*parts, shares.append), dataset.texts)
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1


def test_stops_when_cancelled(fit, parts):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(*parts, cancel)


def test_unknown_is_not_negative(fit):
    texts = [f"{word} {n}" for word in ("غبي", "الخير", "غبي") for n in range(10, 40)]
    labels = ["yes"] * 5 + [None] * 25 + ["no"] * 5 + [None] * 55
    data = Dataset.of(texts, {OFFENSIVE: labels})
    assert fit(data, data).raw_scores(["غبي"])[OFFENSIVE][0, 0] > 0


def test_rejects_unknown_settings(name):
    with pytest.raises(BadSetting, match="colour"):
        models.build(name, {"colour": "blue"})


@pytest.mark.parametrize("share", [0, 1])
def test_can_be_searched_within_its_limits(name, share):
    found = spans(models.build(name, {}))
    assert found
    models.build(name, {setting: span.at(share) for setting, span in found.items()})
