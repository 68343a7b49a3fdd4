import json
import shutil
from pathlib import Path

import pytest

from classifiers import artifacts
from classifiers.errors import UnreadableModel
from classifiers.training import train

# A small model of the sample for each released format. Never regenerate one.
RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED / "format-1", tmp_path / "model")


def test_scores_the_same_after_saving(dataset, tmp_path):
    classifier = train(dataset)
    artifacts.save(classifier, tmp_path / "model")
    loaded = artifacts.load(tmp_path / "model")
    assert loaded.predict(dataset.texts).records() == classifier.predict(dataset.texts).records()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("number", range(1, artifacts.FORMAT + 1))
def test_every_released_format_still_gives_its_scores(number):
    expected = json.loads((RELEASED / f"format-{number}.json").read_bytes())
    records = artifacts.load(RELEASED / f"format-{number}").predict(list(expected)).records()
    for record, scores in zip(records, expected.values(), strict=True):
        assert record["scores"] == pytest.approx(scores, abs=2e-4)


def test_never_overwrites(folder):
    with pytest.raises(FileExistsError):
        artifacts.save(artifacts.load(folder), folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "needs a newer Ghirbal"),
        ({"sha256": "0"}, "damaged"),
        ({"members": [{"name": "x", "model": "os:system", "settings": {}}]}, "no model named"),
    ],
)
def test_refuses_with_the_cause(folder, change, cause):
    manifest = folder / artifacts.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(UnreadableModel, match=cause):
        artifacts.load(folder)


def test_refuses_a_missing_folder(tmp_path):
    with pytest.raises(UnreadableModel, match="No such file"):
        artifacts.load(tmp_path / "gone")
