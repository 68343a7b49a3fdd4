"""Recipes that tune on dev: their settings, their splits, and the search."""

import shutil

import numpy as np
import pytest

from classifiers import artifacts, models
from classifiers.data import Dataset, Task
from classifiers.errors import BadSetting, NotEnoughLabels
from classifiers.recipes import RECIPES, Member, Recipe
from classifiers.text.normalize import fingerprints
from classifiers.training import train
from tests import tiny

OFFENSIVE = Task("offensive")
ROWS = np.arange(600)


@pytest.fixture
def offensive(dataset):
    return dataset.only([OFFENSIVE])


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_builds(name):
    for member in RECIPES[name].members.values():
        assert models.build(member.model, member.settings)


@pytest.mark.parametrize("name", ["nb", "lr", "rf", "word-svm", "bow", "svm"])
def test_a_classical_recipe_learns_and_survives_saving(name, offensive, tmp_path):
    classifier = train(offensive, RECIPES[name])
    artifacts.save(classifier, tmp_path / "model")
    texts = ["اسكت يا حمار يا غبي", "شكرا على المقال", ""]
    insult, thanks, _ = records = artifacts.load(tmp_path / "model").predict(texts).records()
    assert insult["scores"]["offensive"] > thanks["scores"]["offensive"]
    assert records == classifier.predict(texts).records()


def test_settings_are_read_from_text():
    recipe = RECIPES["isotropy"].with_settings(isotropic="Off", clusters="3", search_minutes="1.5")
    assert [recipe.stated[k] for k in ("isotropic", "clusters", "search_minutes")] == [
        False,
        3,
        1.5,
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cots": "1"}, "no setting cots.* cost"),
        ({"cost": "high"}, "cost takes a number"),
        ({"cost": "nan"}, "cost must be at least"),
        ({"words": "2.5"}, "words takes a whole number"),
        ({"words": 0}, "words must be from 1 to 10"),
        ({"prune": "maybe"}, "prune takes on or off"),
        ({"profile": "mine"}, "profile takes .*widebot-1"),
        ({"search_minutes": -1}, "search_minutes must be"),
    ],
)
def test_a_bad_setting_is_named(change, message):
    with pytest.raises(BadSetting, match=message):
        RECIPES["svm"].with_settings(**change)


def test_dev_tunes_and_no_copy_of_it_trains(offensive):
    dev = offensive.subset(ROWS >= 450)
    classifier = train(offensive.subset(ROWS < 500), RECIPES["lr"], dev=dev)
    assert set(classifier.tuned_on) == set(fingerprints(dev.texts))
    assert set(classifier.trained_on) == set(fingerprints(offensive.texts[:450]))


def test_without_enough_dev_a_fifth_of_the_tuning_texts_join_it(offensive):
    learn, dev = offensive.subset(ROWS < 590), offensive.subset(ROWS >= 590)
    classifier = train(learn, RECIPES["lr"], dev=dev, tune_on={OFFENSIVE: ROWS[:590] < 300})
    assert (len(classifier.trained_on), classifier.out_of_fold["offensive"]["n"]) == (530, 70)
    assert not set(classifier.tuned_on) & {*classifier.trained_on, *fingerprints(learn.texts[300:])}


def test_pruning_drops_rare_features_when_dev_prefers_that():
    # Rare words tell the truth in training and lie on dev; a common one is right nine times in ten.
    def posts(lie):
        labels = np.arange(200) % 2
        texts = [
            f"{['good', 'bad'][label ^ (n % 20 < 2)]} " + " ".join([f"r{n ^ lie}x{n ^ lie}"] * 9)
            for n, label in enumerate(labels)
        ]
        return Dataset([f"{text} {'dev' * lie}" for text in texts], {OFFENSIVE: labels})

    recipe = RECIPES["svm"].with_settings(profile="standard-1", words=1, characters=0, cost=30)
    assert train(posts(0), recipe, dev=posts(1)).findings["svm"]["pruning"]["offensive"]["word"] < 1


def test_texts_that_a_profile_empties_are_refused():
    data = Dataset([f"english {n}x{n}" for n in range(10, 90)], {OFFENSIVE: np.arange(80) % 2})
    with pytest.raises(NotEnoughLabels, match="leaves no word"):
        train(data, RECIPES["svm"])


@pytest.mark.parametrize(("name", "poor"), [("lr", {"cost": 1e-4}), ("fast", {"idf_power": 10})])
def test_the_search_tunes_any_recipe_and_repeats(name, poor, offensive):
    recipe = RECIPES[name].with_settings(search_minutes=60, search_trials=6, **poor)
    shares = []
    classifier = train(offensive, recipe, progress=shares.append)
    trials = classifier.findings[name]["search"]
    best = max(trials, key=lambda trial: trial["merit"])
    assert len(trials) == 7 and best["merit"] > trials[0]["merit"]
    assert classifier.members[name][1].cost == best["settings"]["cost"]
    assert shares == sorted(shares) and shares[-1] == 1
    assert train(offensive, recipe).findings == classifier.findings


def test_a_search_with_no_time_keeps_the_given_settings(offensive):
    classifier = train(offensive, RECIPES["lr"].with_settings(search_minutes=1e-9))
    assert len(classifier.findings["lr"]["search"]) == 1
    assert classifier.members["lr"][1].cost == RECIPES["lr"].stated["cost"]


def test_a_network_in_folds_says_what_it_lacks(offensive, encoder):
    member = Member("isotropy-1", tiny.settings("isotropy-1", encoder))
    with pytest.raises(NotEnoughLabels, match="no folds"):
        train(offensive, Recipe("wrong", {"only": member}))


def test_an_insult_past_the_length_limit_still_counts(offensive, encoder):
    classifier = train(offensive, tiny.recipe("aclstm-1", encoder, max_words=5))
    insult = "اسكت يا حمار يا غبي"
    scores = classifier.predict(
        [insult, "صباح الخير على الجميع اليوم " * 20 + insult]
    ).probabilities
    assert scores[OFFENSIVE][1, 1] >= scores[OFFENSIVE][0, 1] - 1e-6


@pytest.mark.parametrize("isotropic", [True, False])
def test_isotropy_is_measured_and_the_model_outlives_its_encoders_folder(
    offensive, encoder, tmp_path, isotropic
):
    folder = shutil.copytree(encoder, tmp_path / "encoder")
    classifier = train(offensive, tiny.recipe("isotropy-1", folder, isotropic=isotropic, epochs=1))
    found = classifier.findings["only"]["isotropy"]
    assert ("after" in found) == isotropic
    assert not isotropic or found["after"]["measure"] > found["before"]["measure"]
    artifacts.save(classifier, tmp_path / "model")
    shutil.rmtree(folder)
    loaded = artifacts.load(tmp_path / "model")
    assert (
        loaded.predict(offensive.texts).records() == classifier.predict(offensive.texts).records()
    )


@pytest.mark.parametrize("missing", ["*", "config.json", "tokenizer*", "model.safetensors"])
def test_a_broken_encoder_fails_before_any_work_naming_its_setting(
    offensive, encoder, tmp_path, missing
):
    folder = shutil.copytree(encoder, tmp_path / "encoder", ignore=shutil.ignore_patterns(missing))
    shares = []
    with pytest.raises(BadSetting, match="Change the setting encoder"):
        train(offensive, tiny.recipe("isotropy-1", folder), progress=shares.append)
    assert not shares
