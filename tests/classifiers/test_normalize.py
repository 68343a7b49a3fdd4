from hashlib import sha256

import pytest
import stopwordsiso
from hypothesis import given
from hypothesis import strategies as st

from classifiers.text.ngrams import hashed_ngrams
from classifiers.text.normalize import fingerprints, normalize


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("أَهْلاً وسَهْلاً", "اهلا وسهلا"),
        ("جمـــيل جميييييل", "جميل جميل"),
        ("کیف", "كيف"),
        ("ﻻ ﺷﻜﺮ", "لا شكر"),
        ("غ\u200cب\u200fي", "غبي"),
        ("مدرسة على", "مدرسه علي"),
        ("٢٠٣٤ ۱۲", "2034 12"),
        ("حلو😂😂😂👍🏽", "حلو 😂 👍"),
        ("#يوم_سعيد، لماذا؟؟", "يوم سعيد لماذا ?"),
        ("@غبي", "غبي"),
        ("HURL Art", "hurl art"),
        ("نص\ud83d\x00آخر", "نص اخر"),
        ("", ""),
    ],
)
def test_spelling_variants_become_one(text, plain):
    assert normalize([text]) == [plain]


def test_placeholders_equal_real_mentions_links_and_breaks():
    corpus, live = (
        "RT @USER: صباح<LF>الخير URL",
        "RT @a_b9: صباح\r\nالخير https://example.org/a?b=1",
    )
    assert normalize([corpus, live]) == ["صباح الخير"] * 2


def test_fingerprints_are_stable_because_databases_store_them():
    assert fingerprints(["صباح الخير", "صبااااح الخَير."]) == [6480748851472052108] * 2


@given(st.lists(st.text(st.characters() | st.sampled_from("\n\r @ا😂ـ")), max_size=6))
def test_a_batch_equals_its_texts_one_by_one(texts):
    assert normalize(texts) == [normalize([text])[0] for text in texts]


@given(st.lists(st.text("ابتث 😂", max_size=30), max_size=4))
def test_ngrams_match_a_plain_count(texts):
    _, starts = hashed_ngrams(texts, profile="standard-1", bits=26, shortest=2, longest=5)
    for index, plain in enumerate(normalize(texts)):
        words = plain.split()
        padded = [f" {word} " for word in words]
        grams = {w[i : i + n] for w in padded for n in range(2, 6) for i in range(len(w) - n + 1)}
        pairs = {tuple(words[i : i + 2]) for i in range(len(words) - 1)}
        assert starts[index + 1] - starts[index] == len(set(words)) + len(pairs) + len(grams)


@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        ("esotp-1", "انت يا مدرسه في الله ههه جدا علي قلب"),
        ("widebot-1", "يا مدرسه اله ه جدا قلب"),
        ("isotropy-1", "أنت يا مدرسة في الله ه جدا على ڨلب"),
    ],
)
def test_each_papers_cleaning(profile, expected):
    text = "@USER: أَنْتَ يا مدرسـة،في الله<LF>ههه 😂 :) جدااااا على lol ٢٠ 20 URL ڨلب؟"
    assert normalize([text, "", "😂\nok"], profile) == [expected, "", ""]


def test_the_stop_words_are_those_that_were_released():
    listed = " ".join(sorted(stopwordsiso.stopwords("ar")))
    assert sha256(listed.encode()).hexdigest()[:12] == "26371260b8fe"
