import gzip
import os
import pickle
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

from classifiers.data import no_progress
from classifiers.errors import BadSetting
from classifiers.vectors import homemade, pretrained
from classifiers.vectors.tables import Lexicon, Table
from classifiers.workspace import Workspace


@pytest.fixture
def lexicon():
    # Means (2, 20) and 102; deviations (1, 10) and 2.
    first = Table.of(["both", "first"], np.array([[1.0, 10], [3, 30]]))
    return Lexicon([first, Table.of(["both", "second"], np.array([[100.0], [104]]))])


def test_the_four_kinds_of_word(lexicon):
    both, first, second, neither = lexicon.look_up(["both", "first", "second", "neither"])
    assert both.tolist() == [1, 10, 100]
    assert first[:2].tolist() == [3, 30] and first[2] not in (100, 104) and 92 < first[2] < 112
    assert second[2] == 104 and second[0] not in (1, 3) and -3 < second[0] < 7
    assert not set(neither) & {*both, *first, *second}


def test_missing_halves_follow_each_tables_own_gaussian(lexicon):
    drawn = lexicon.look_up([f"word{n}" for n in range(20_000)]).astype(float)
    assert drawn.mean(axis=0) == pytest.approx([2, 20, 102], rel=0.02)
    assert drawn.std(axis=0) == pytest.approx([1, 10, 2], rel=0.02)
    assert np.mean(np.abs(drawn[:, 2] - 102) < 2) == pytest.approx(0.6827, abs=0.01)
    assert np.abs(np.corrcoef(drawn.T) - np.eye(3)).max() < 0.03


def test_an_unknown_word_gets_the_same_vector_in_any_company(lexicon):
    np.testing.assert_array_equal(lexicon.look_up(["x", "both", "y"])[2], lexicon.look_up(["y"])[0])


def test_a_particle_is_split_off_unknown_words_only():
    lexicon = Lexicon([Table.of(["وطن"], np.ones((1, 2))), Table.of(["فرح"], np.ones((1, 2)))])
    found = [
        lexicon.split_particle(w) for w in ("وطن", "فرح", "وكتب", "فكتب", "سيكتب", "بكتب", "و")
    ]
    assert found == [["وطن"], ["فرح"], ["و", "كتب"], ["ف", "كتب"], ["س", "يكتب"], ["بكتب"], ["و"]]


@pytest.fixture(scope="module")
def trained():
    lines = [["مدرسة", "مدرسة", "أحمد", "مدرسه", "عبد_الله", "،"], ["مدرسة", "أحمد"]]
    return FastText(lines, vector_size=8, min_count=1, bucket=50, workers=1)


@pytest.mark.parametrize("name", ["ft.bin", "ft.bin.gz", "w.vec", "w.vec.gz", "w.bin", "aravec"])
def test_reads_each_format(trained, tmp_path, name):
    path = tmp_path / name.removesuffix(".gz")
    if name.startswith("ft"):
        save_facebook_model(trained, str(path))
    else:
        trained.wv.save_word2vec_format(str(path), binary=name == "w.bin")
    (tmp_path / name).write_bytes((gzip.compress if "gz" in name else bytes)(path.read_bytes()))
    table = pretrained.load("fasttext", str(tmp_path / name), 100, None)
    # Of two spellings the commoner stays; a phrase and a comma are no words.
    assert table.words == ["مدرسه", "احمد"]
    expected = [trained.wv.get_vector(word, norm=True) for word in ("مدرسة", "أحمد")]
    np.testing.assert_allclose(table.vectors, expected, atol=1e-3)


def test_reads_text_as_other_tools_write_it(tmp_path):
    (tmp_path / "v.txt").write_bytes("3 2\r\n</s> 0 0 \r\nكلب 6e-1 -0.8 \r\nقط 3 4 \r\n".encode())
    table = pretrained.load("word2vec", str(tmp_path / "v.txt"), 2, None)
    assert table.words[-1] == "كلب" and table.vectors[-1] == pytest.approx([0.6, -0.8], abs=1e-3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "first line"),
        (pickle.dumps([]), "pickle"),
        ("zip", "zip archive"),
        ("كلب 1 2\n".encode(), "first line"),
        ("5 2\nكلب 1 2\n".encode(), "end of input"),
        (b"1 2\ndog 1 2\n", "no Arabic words"),
        ("2 2\nقط 1.5 2.5\nكلب nan 2\n".encode(), "not numbers"),
    ],
)
def test_a_bad_file_names_its_setting_and_the_cause(tmp_path, content, cause):
    if content == "zip":
        with zipfile.ZipFile(tmp_path / "v", "w") as archive:
            archive.writestr("model.txt", "")
    elif content is not None:
        (tmp_path / "v").write_bytes(content)
    with pytest.raises(BadSetting, match=f"setting word2vec.*{cause}"):
        pretrained.load("word2vec", str(tmp_path / "v"), 100, None)


def test_a_changed_file_is_read_again(tmp_path):
    for word in ("كلب", "حمار"):
        (tmp_path / "v").write_text(f"1 2\n{word} 1.0 2.0\n")
        assert pretrained.load("word2vec", str(tmp_path / "v"), 9, tmp_path).words == [word]


def test_reads_from_the_hub(tmp_path):
    body = "1 2\nكلب 0.0 2.0\n".encode()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path == "/owner/repo/resolve/main/in/v.vec" else 404)
            for header in (
                ("X-Repo-Commit", "a" * 40),
                ("ETag", '"b"'),
                ("Content-Length", len(body)),
            ):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(body)

    code = (
        "from classifiers.vectors.pretrained import load;"
        "print(load('fasttext', 'hf://owner/repo/in/v.vec', 9, None).vectors.tolist())"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        own |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
        done = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | own, capture_output=True
        )
        hub.shutdown()
    assert done.stdout == b"[[0.0, 1.0]]\n", done.stderr


def test_homemade_vectors_put_words_of_one_company_together():
    random = np.random.default_rng(0)
    topics = [[f"{letter}{n}x" for n in range(10, 30)] for letter in "ab"]
    texts = [" ".join(random.choice(topics[n % 2], 8)) for n in range(400)]
    tables = homemade.tables({"fasttext": 16, "word2vec": 8}, [], Workspace(texts), no_progress)
    for table in tables.values():
        one, same, other = Lexicon([table]).standardised(["a10x", "a27x", "b10x"])
        assert one @ same > 0 > one @ other


def test_homemade_vectors_are_reused_until_texts_grow_or_go(dataset, tmp_path):
    def words(texts):
        workspace = Workspace(texts, tmp_path)
        return homemade.tables({"word2vec": 4}, [], workspace, no_progress)["word2vec"].words

    texts, new = list(dataset.texts), "زرافه زرافه"
    assert "زرافه" not in words(texts[:100])
    assert "زرافه" not in words([*texts[:110], new])
    assert "زرافه" in words([*texts[:130], new])
    assert "زرافه" not in words(texts[:130])
    (tmp_path / "word2vec-4.safetensors").write_bytes(b"damaged")
    assert words(texts[:130])


def test_training_vectors_can_be_cancelled(tmp_path):
    def cancel(share):
        raise KeyboardInterrupt

    texts = [" ".join(f"w{n % (k + 50)}x" for k in range(40)) for n in range(20_000)]
    with pytest.raises(KeyboardInterrupt):
        homemade.tables({"fasttext": 300}, texts, Workspace(cache=tmp_path), cancel)
    assert not list(tmp_path.iterdir())
