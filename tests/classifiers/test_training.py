import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from classifiers.data import Dataset, Task
from classifiers.ensemble.calibration import Calibrator
from classifiers.ensemble.thresholds import tune_threshold
from classifiers.errors import NotEnoughLabels
from classifiers.recipes import Member, Recipe
from classifiers.splits import assign_folds
from classifiers.training import train

OFFENSIVE = Task("offensive")


def test_flags_an_insult_and_passes_a_greeting(dataset):
    insult, greeting = train(dataset).predict(["اسكت يا حمار يا غبي", "صباح الخير"]).records()
    assert insult["flags"]["offensive"] and not greeting["flags"]["offensive"]
    assert sum(insult["classes"]["hate_target"].values()) == pytest.approx(1, abs=1e-3)


def test_ranks_posts_that_it_has_not_seen(dataset):
    found = train(dataset.subset(np.arange(600) < 450)).predict(dataset.texts[450:])
    scores = found.probabilities[OFFENSIVE][:, 1]
    assert roc_auc_score(dataset.labels[OFFENSIVE][450:], scores) > 0.85


def test_tunes_out_of_fold_so_that_noise_looks_like_noise(dataset):
    noise = np.random.default_rng(0).integers(0, 2, 600)
    twice = Dataset(list(dataset.texts) * 2, {OFFENSIVE: np.tile(noise, 2)})
    assert train(twice).out_of_fold["offensive"]["macro_f1"] < 0.58


def test_folds_spread_a_rare_class():
    labels = np.array([1] * 10 + [0] * 90)
    folds = assign_folds(Dataset([""] * 100, {OFFENSIVE: labels}), np.arange(100), 5, seed=3)
    assert np.bincount(folds[labels == 1]).tolist() == [2] * 5


def test_only_the_marked_texts_tune(dataset):
    classifier = train(dataset, tune_on={OFFENSIVE: np.arange(600) < 200})
    assert [classifier.out_of_fold[key]["n"] for key in ("offensive", "hate")] == [200, 600]


def test_a_task_with_too_few_labels_is_left_out(dataset):
    rare = {Task("spam"): (np.arange(600) < 9).astype(int)}
    assert Task("spam") not in train(Dataset(dataset.texts, dataset.labels | rare)).heads


@pytest.mark.parametrize("labels", [[], [None] * 40, ["no"] * 40, ["yes", "no"] * 20])
def test_refuses_no_labels_one_class_or_one_text_repeated(labels):
    with pytest.raises(NotEnoughLabels, match="10 different texts"):
        train(Dataset.of(["نص"] * len(labels), {OFFENSIVE: labels}))


def test_a_dataset_rejects_labels_that_its_task_lacks():
    with pytest.raises(ValueError, match="OFF"):
        Dataset.of(["نص"], {OFFENSIVE: ["OFF"]})


def test_several_members_are_stacked_and_each_votes(dataset):
    members = {"long": Member("linear-1"), "short": Member("linear-1", {"longest": 2})}
    [record] = train(dataset, Recipe("pair", members, folds=3)).predict(["يا غبي"]).records()
    assert record["flags"]["offensive"]
    assert record["votes"]["long"] != record["votes"]["short"]


def test_a_large_batch_keeps_its_order(dataset):
    scores = train(dataset).predict(list(dataset.texts) * 30).probabilities[OFFENSIVE]
    np.testing.assert_allclose(scores[-600:], scores[:600])


def test_calibration_recovers_known_probabilities():
    random = np.random.default_rng(0)
    raw = random.normal(0, 0.01, (20_000, 1))
    truth = 1 / (1 + np.exp(1 - 200 * raw[:, 0]))
    calibrated = Calibrator.fit(raw, (random.random(20_000) < truth).astype(int), 2)(raw)
    assert np.abs(calibrated[:, 1] - truth).max() < 0.02


def test_a_class_with_no_examples_is_never_chosen():
    raw = np.array([[-1.0], [1.0]] * 10)
    probabilities = Calibrator.fit(raw, np.array([0, 2] * 10), 3)(raw)
    assert probabilities.argmax(axis=1).tolist() == [0, 2] * 10
    assert probabilities[:, 1].max() < 1e-9


def test_nearly_constant_scores_of_rare_classes_calibrate_as_well_as_any():
    random = np.random.default_rng(0)
    labels = random.choice(6, 1000, p=[0.4, 0.3, 0.2, 0.08, 0.015, 0.005])
    raw = np.eye(6)[labels] + random.normal(size=(1000, 6))
    narrow = raw * [1, 1, 0.5, 0.1, 0.02, 0.005] - 1.1
    wanted, found = (Calibrator.fit(each, labels, 6)(each) for each in (raw, narrow))
    assert found == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(("low", "high"), [(0.02, 0.2), (0.1, 0.9), (0.7, 0.95)])
def test_the_threshold_falls_between_separated_classes(low, high):
    assert low < tune_threshold(np.array([low] * 50 + [high] * 5), np.arange(55) >= 50) < high


def test_needs_no_web_stack():
    code = (
        "import sys, classifiers.training, classifiers.artifacts, classifiers.models.linear;"
        "print({'django', 'celery', 'moderation', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("error", [MemoryError, torch.OutOfMemoryError])
def test_a_batch_is_halved_when_memory_runs_out(dataset, error):
    classifier, sizes = train(dataset), []
    [(name, (kind, model))] = classifier.members.items()

    class Cramped:
        shares = model.shares

        def raw_scores(self, texts):
            sizes.append(len(texts))
            if len(texts) > 100:
                raise error
            return model.raw_scores(texts)

    cramped = replace(classifier, members={name: (kind, Cramped())})
    assert cramped.predict(dataset.texts).records() == classifier.predict(dataset.texts).records()
    assert sum(size > 100 for size in sizes) == 3
