"""Disguises, padding, unreadable posts, the lessons and explanations."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.probes import DISGUISES
from classifiers.data import Task
from classifiers.explanations import explain
from classifiers.text.normalize import fingerprints, normalize
from classifiers.training import train
from classifiers.wild.disguises import Mender
from classifiers.wild.lessons import lessons
from classifiers.wild.letters import Runs

OFFENSIVE, HATE = Task("offensive"), Task("hate")
INSULT, KIND = "اسكت يا حمار يا غبي", "صباح الخير يا جماعة"
ALPHABET = "كلبياو .*_\n\u200cـَیﻻﷺa😂\ud83d"


@pytest.fixture(scope="module")
def classifier(dataset):
    return train(dataset)


def mended(classifier, *texts):
    return classifier.mender.mended(Runs.of(texts))


def flags(classifier, texts):
    return classifier.predict(texts).verdicts[OFFENSIVE] == 1


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_hides_little_and_accuses_nobody(classifier, dataset, name):
    random, positive = Random(0), dataset.labels[OFFENSIVE] == 1
    clean = flags(classifier, dataset.texts)
    hidden = flags(classifier, [DISGUISES[name](text, random) for text in dataset.texts])
    assert hidden[positive].mean() >= 0.9 * clean[positive].mean()
    assert hidden[~positive].mean() < clean[~positive].mean() + 0.05


@pytest.mark.parametrize(
    "written",
    [
        "ي.ا ح.م.ا.ر",
        "ي ا   ح م ا ر",
        "ي ا ح م ا ر",
        "يا ح*مار",
        "يا حم.ار",
        "یا ح🙂م🙂ا🙂ر",
        "ﻳ ﺎ  ﺣ ﻤ ﺎ ﺭ",
        "يا حـ.\u200cمـ.ـا.ر",
    ],
)
def test_puts_words_back_together(classifier, written):
    assert normalize(mended(classifier, written)) == ["يا حمار"]


@pytest.mark.parametrize(
    "text", ["قال د. أحمد: نعم،هذا صحيح", "أنا و أنت في البيت", "@a_b www.a.b"]
)
def test_leaves_honest_typing_alone(classifier, text):
    assert mended(classifier, text) == [text]


def test_a_vocabulary_of_nothing_still_joins_marked_words():
    assert Mender.fit(["hello"]).mended(Runs.of(["ك.ل.ب ك.ب.ي.ر"])) == ["كلب كبير"]


@given(st.lists(st.text(ALPHABET, max_size=250), max_size=4))
def test_a_text_gets_the_same_in_any_batch(classifier, texts):
    together = classifier.predict(texts)
    for row, (text, found) in enumerate(zip(texts, explain(classifier, texts), strict=True)):
        alone = classifier.predict([text])
        assert alone.cannot_judge[0] == together.cannot_judge[row]
        expected = pytest.approx(together.probabilities[OFFENSIVE][row], abs=1e-5)
        assert alone.probabilities[OFFENSIVE][0] == expected
        assert all(0 <= start < end <= len(text) for start, end, _ in found["offensive"])


@pytest.mark.parametrize(
    ("text", "cannot_judge", "flagged"),
    [
        ("", True, False),
        ("😂 123 https://example.org", True, False),
        ("enta 7mar ya ghabi", True, False),
        ("thanks a lot my dear friend شكرا", True, False),
        ("@some_very_long_handle https://example.org/a/long/path شكرا", False, False),
        (INSULT + " with plenty of English words to hide it" * 9, False, True),
    ],
)
def test_says_what_it_cannot_judge(classifier, text, cannot_judge, flagged):
    [record] = classifier.predict([text]).records()
    assert (record["cannot_judge"], any(record["flags"].values())) == (cannot_judge, flagged)


@pytest.mark.parametrize("insult", ["غبي", "غ.ب.ي", "غَـبـي", "ﻏﺒﻲ", "غ\u200cبی"])
@pytest.mark.parametrize("padding", [0, 40])
def test_explains_by_spans_of_the_text_as_written(classifier, insult, padding):
    text = f"@user 😂 {f'{KIND} ' * padding}أنت شخص {insult} جدا"
    [found] = explain(classifier, [text])
    start, end, _ = found["offensive"][0]
    assert text[start:end] == insult


def test_lessons_name_each_group_as_often_kindly_as_not():
    found = lessons([OFFENSIVE, HATE, Task("spam")], 6000, 0)
    assert (found.labels[Task("spam")] == -1).all()
    assert (found.labels[HATE] <= found.labels[OFFENSIVE]).all()
    for group in ("اليهود", "النساء", "الأكراد"):
        assert 0.3 < found.labels[HATE][[group in text for text in found.texts]].mean() < 0.7
    assert not lessons([Task("spam")], 100, 0).texts


def test_a_lesson_that_repeats_a_held_out_text_is_left_out(classifier, dataset):
    taught = np.setdiff1d(classifier.trained_on, fingerprints(dataset.texts))
    assert len(taught) > 10
    assert not np.isin(taught[:5], train(dataset, held_out=taught[:5]).trained_on).any()


def test_a_very_long_text_goes_by_its_worst_passage_alone(classifier):
    padding = f" {KIND}" * 2000
    assert flags(classifier, [padding, padding + f" {INSULT}" * 2]).tolist() == [False, True]
