import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from classifiers.data import Task
from classifiers.evaluation import report


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_agrees_with_scikit_learn(pairs):
    truth, verdicts = np.array(pairs).T
    found = report(Task("t", ("a", "b", "c")), truth, verdicts)
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(truth, verdicts, average="macro"))
    assert (
        found["confusion"] == metrics.confusion_matrix(truth, verdicts, labels=[0, 1, 2]).tolist()
    )


def test_precision_is_unknown_when_nothing_is_flagged():
    found = report(Task("t"), np.array([0, 0, 0, 1]), np.zeros(4, int))
    assert (found["precision"], found["recall"]) == ([0.75, None], [1, 0])


def test_the_interval_is_as_wide_as_sampling_error():
    truth = np.arange(1000) % 2
    low, high = report(Task("t"), truth, truth ^ (np.arange(1000) < 200))["macro_f1_interval"]
    error = 1.96 * (0.8 * 0.2 / 1000) ** 0.5
    assert (low, high) == pytest.approx((0.8 - error, 0.8 + error), abs=0.004)
