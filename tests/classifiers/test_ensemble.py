"""Stacking several members, auxiliary sources, and the figures that judge the result."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from classifiers import artifacts, contest
from classifiers.curves import Ranking
from classifiers.data import Dataset, Task
from classifiers.ensemble.stacking import Stacking
from classifiers.errors import BadSetting
from classifiers.evaluation import confusion, estimates
from classifiers.neural import loop
from classifiers.recipes import RECIPES, default_recipe
from classifiers.splits import groups_of, tuning_folds
from classifiers.training import train
from tests import tiny

OFFENSIVE, HATE = Task("offensive"), Task("hate")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_member_that_adds_nothing_is_dropped(random):
    truth = random.integers(2, size=2000)
    signals = {"first": 1.5, "second": 1.5, "noise": 0}
    raw = {
        name: {OFFENSIVE: (signal * truth + random.normal(size=2000))[:, None]}
        for name, signal in signals.items()
    }
    found = Stacking(raw, {OFFENSIVE: truth}).choose(keep=[])
    assert {name for name, own in found.items() if own["kept"]} == {"first", "second"}
    assert found["first"]["adds"]["offensive"] > 0.03 > found["noise"]["adds"]["offensive"]
    assert Stacking(raw, {OFFENSIVE: truth}).choose(keep=["noise"])["noise"]["kept"]


def test_another_tasks_score_feeds_a_stacker_only_if_it_helps(random):
    offensive = random.integers(2, size=2000)
    labels = {OFFENSIVE: offensive, HATE: offensive * random.integers(2, size=2000)}
    raw = {OFFENSIVE: 3 * offensive + random.normal(size=2000), HATE: random.normal(size=2000)}
    stacking = Stacking({"only": {task: own[:, None] for task, own in raw.items()}}, labels)
    assert (stacking.helpers(HATE), stacking.helpers(OFFENSIVE)) == ((OFFENSIVE,), ())


def test_the_ensemble_learns_with_other_sources_and_saves_whole(dataset, encoder, tmp_path):
    own = np.arange(600) % 3 > 0
    data = replace(dataset, origins=np.where(own, 0, 7))
    recipe = RECIPES["ensemble"].with_settings(**tiny.changes("ensemble", encoder))
    shares, names = [], []
    classifier = train(
        data,
        recipe.with_settings(drop_members="off"),
        tune_on=dict.fromkeys(data.labels, own),
        progress=shares.append,
        announce=names.append,
    )
    assert names == list(classifier.members) == list(recipe.members)
    assert shares == sorted(shares) and shares[-1] == 1
    report = classifier.out_of_fold["offensive"]
    assert report["n"] == own.sum() and report["macro_f1"] > 0.7
    artifacts.save(classifier, tmp_path / "model")
    texts = [*dataset.texts[:50], "ح.م.ا.ر " + "صباح الخير " * 60]
    expected = classifier.predict(texts).records()
    assert artifacts.load(tmp_path / "model").predict(texts).records() == expected


def test_a_duplicate_of_a_held_out_text_never_stays_in_its_folds_training(dataset):
    twice = dataset.followed_by(dataset.all_from(7))
    tunes = {OFFENSIVE: twice.sources == 0}
    folds = tuning_folds(twice, groups_of(twice), tunes, 5, 0)
    assert (folds[:600] == folds[600:]).all() and folds.min() == 0


def test_offsets_take_up_a_sources_base_rate():
    labels = {OFFENSIVE: np.array([0, 0, 0, 1, 0, 1, 1, 1])}
    data = Dataset(list("abcdefgh"), labels, origins=np.array([0] * 4 + [5] * 4))
    assert loop.source_offsets(data)[:, 0] == pytest.approx([0] * 4 + [np.log(3)] * 4)


def test_a_setting_goes_to_the_members_that_have_it_or_to_one():
    members = RECIPES["full"].with_settings(encoder="x", **{"chba.epochs": "1"}).members
    assert {name for name, m in members.items() if "encoder" in m.settings} == {
        "transformer",
        "isotropy",
    }
    assert members["isotropy"].settings["encoder"] == "x"
    assert members["chba"].settings["epochs"] == 1 and "epochs" not in members["ialo"].settings
    with pytest.raises(BadSetting, match=r"no setting svm\.epochs"):
        RECIPES["full"].with_settings(**{"svm.epochs": 1})


def test_the_default_recipe_follows_the_device():
    assert (default_recipe("cpu"), default_recipe("cuda")) == ("ensemble", "full")


def test_figures_match_scikit_learn(random):
    scores = random.random(500).round(2).clip(0.01, 0.99) + 0.001
    truth, verdicts = (random.random(500) < scores**2).astype(int), (scores > 0.5).astype(int)
    ranking = Ranking.of(scores, truth == 1)
    found = estimates(confusion(OFFENSIVE, truth, verdicts)) | {"auc": ranking.auc()}
    assert {name: own.value for name, own in found.items()} == pytest.approx(
        {
            "macro_f1": metrics.f1_score(truth, verdicts, average="macro"),
            "accuracy": metrics.accuracy_score(truth, verdicts),
            "precision": metrics.precision_score(truth, verdicts),
            "recall": metrics.recall_score(truth, verdicts),
            "specificity": metrics.recall_score(truth, verdicts, pos_label=0),
            "f1": metrics.f1_score(truth, verdicts),
            "auc": metrics.roc_auc_score(truth, scores),
        }
    )
    assert all(low < value < high for value, low, high in found.values())
    alarms, recall, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert ranking.roc() == pytest.approx(np.column_stack([alarms, recall]))
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    assert ranking.precision_recall() == pytest.approx(np.column_stack([recall, precision])[-2::-1])
    shares, means = calibration_curve(truth, scores, n_bins=10)
    assert ranking.reliability()[:, :2] == pytest.approx(np.column_stack([means, shares]))
    error = np.abs(means - shares) @ np.histogram(scores, 10, (0, 1))[0] / 500
    assert ranking.calibration_error().value == pytest.approx(error)


def test_a_share_of_nothing_is_no_figure():
    assert estimates(np.array([[5, 0], [2, 0]]))["precision"] is None
    assert Ranking.of(np.array([0.2, 0.4]), np.array([False, False])).auc() is None


@pytest.mark.parametrize(
    ("positives", "broken", "has_say", "is_worse"),
    [(200, 0, True, False), (200, 2, True, False), (200, 40, True, True), (9, 9, False, False)],
)
def test_a_contest_needs_a_margin_and_enough_positives(positives, broken, has_say, is_worse):
    truth = (np.arange(1000) < positives).astype(int)
    found = contest.match(OFFENSIVE, truth, truth, truth * (np.arange(1000) >= broken))
    assert (found["old"], found["has_say"], found["is_worse"]) == (1, has_say, is_worse)


def test_a_tie_on_few_posts_does_not_show_that_a_model_is_near():
    def is_near(size):
        rows = np.arange(size)
        truth = rows % 2
        return contest.match(OFFENSIVE, truth, truth ^ (rows % 5 == 0), truth ^ (rows % 5 == 1))[
            "is_near"
        ]

    assert not is_near(60) and is_near(1000)


def test_a_change_for_one_member_survives_a_change_for_all():
    recipe = RECIPES["full"]
    members = recipe.with_settings(**recipe.typed({"ialo.batch": "64", "batch": "8"})).members
    assert (members["ialo"].settings["batch"], members["chba"].settings["batch"]) == (64, 8)
