import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from classifiers import agreement, picking
from classifiers.data import UNKNOWN, Dataset, Task


def test_alpha_matches_krippendorffs_own_example():
    """Four observers, twelve units and missing values: "Computing Krippendorff's Alpha", 2011."""
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    table = np.array([[UNKNOWN if c == "." else int(c) for c in row] for row in rows]).T
    assert agreement.alpha(table) == pytest.approx(0.743, abs=5e-4)


@pytest.mark.parametrize("seed", range(5))
def test_agreement_matches_other_libraries_with_missing_labels(seed):
    random = np.random.default_rng(seed)
    table = np.where(random.random((60, 4)) < 0.6, random.integers(3, size=(60, 1)), 0)
    table[random.random(table.shape) < 0.3] = UNKNOWN
    theirs = np.where(table == UNKNOWN, np.nan, table).T
    assert agreement.alpha(table) == pytest.approx(
        krippendorff.alpha(theirs, level_of_measurement="nominal")
    )
    both = table[(table[:, :2] != UNKNOWN).all(axis=1)]
    expected = (pytest.approx(cohen_kappa_score(both[:, 0], both[:, 1])), len(both))
    assert agreement.kappa(table[:, 0], table[:, 1]) == expected


def test_agreement_is_undefined_without_overlap_or_variety():
    for table in ([[1, 1], [1, 1]], [[0, UNKNOWN], [UNKNOWN, 1]]):
        assert agreement.alpha(np.array(table)) is None
        assert agreement.kappa(*np.array(table).T)[0] is None


def record(score, *votes, cannot_judge=False):
    votes = {str(i): {"t": vote} for i, vote in enumerate(votes or [score])}
    return {"scores": {"t": score}, "classes": {}, "votes": votes, "cannot_judge": cannot_judge}


def test_doubt_is_highest_at_the_threshold_and_where_members_differ():
    records = [record(0.3), record(0.9, 0.5, 1), record(0.9), record(0.3, cannot_judge=True)]
    doubts = picking.doubt(records, {"t": 0.3}, "t")
    assert doubts.tolist() == sorted(set(doubts), reverse=True) and doubts[-1] == 0


def test_picks_are_varied_and_never_near_duplicates():
    texts = ["a b c d e f g h", "a b c d e f g h i", "a b c d x y z w", "p q r s", "..."]
    doubts = np.array([[1], [0.99], [0.9], [0.85], [1]])
    assert picking.varied(texts, doubts, 9) == [0, 3, 2]


def test_duplicates_with_different_labels_are_suspect(dataset):
    task = Task("offensive")
    labels = np.append(dataset.labels[task], 1 - dataset.labels[task][0])
    found = picking.suspicion(Dataset([*dataset.texts, dataset.texts[0]], {task: labels}))
    assert min(found[0], found[-1]) >= 0.9 > np.quantile(found, 0.9)
