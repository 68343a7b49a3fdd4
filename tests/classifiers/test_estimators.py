"""Estimators that are kept as arrays score as scikit-learn's own do."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import logit
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm
from sklearn.metrics import roc_auc_score

from classifiers import estimators
from classifiers.ensemble.committee import Committee

RANDOM = np.random.default_rng(0)
POSITIVE = RANDOM.random(500) < 0.3
FEATURES = (RANDOM.random((500, 6)) + 0.3 * POSITIVE[:, None]).astype(np.float32)
VOTES = (FEATURES > 0.7).astype(np.float32)


@pytest.mark.parametrize(
    ("kind", "settings", "theirs"),
    [
        ("nb", {}, naive_bayes.MultinomialNB()),
        ("bernoulli", {}, naive_bayes.BernoulliNB()),
        ("lr", {"C": 3}, linear_model.LogisticRegression(solver="liblinear", random_state=1)),
        ("svm", {"tol": 1e-6}, svm.LinearSVC()),
        ("rbf", {"gamma": 0.5}, svm.SVC()),
        ("knn", {"n_neighbors": 7}, neighbors.KNeighborsClassifier()),
        ("rf", {"n_estimators": 9}, ensemble.RandomForestClassifier(random_state=1)),
    ],
)
def test_matches_scikit_learn(kind, settings, theirs):
    features = VOTES if kind == "bernoulli" else FEATURES
    learn, unseen = features[:200], features[200:]
    theirs.set_params(**settings).fit(learn, POSITIVE[:200])
    if hasattr(theirs, "decision_function"):
        expected = theirs.decision_function(unseen)
    else:
        expected = theirs.predict_proba(unseen)[:, 1]
        expected = expected if kind in ("knn", "rf") else logit(expected)
    fitted = estimators.fit(kind, learn, POSITIVE[:200], 1, **settings)
    np.testing.assert_allclose(estimators.score(fitted, unseen), expected, atol=1e-4)


def test_a_forest_reads_sparse_rows_as_dense_ones():
    fitted = estimators.fit("rf", csr_array(VOTES), POSITIVE, 0, n_estimators=5)
    np.testing.assert_array_equal(
        estimators.score(fitted, csr_array(VOTES)), estimators.score(fitted, VOTES)
    )


def test_the_stacker_has_five_members_and_beats_each_voter():
    committee, _, chosen = Committee.fit(VOTES[:250], POSITIVE[:250], seed=0)
    assert set(chosen) == {"bernoulli", "lr", "rbf", "knn", "rf"}
    best_voter = max(roc_auc_score(POSITIVE[250:], votes) for votes in VOTES[250:].T)
    assert roc_auc_score(POSITIVE[250:], committee(VOTES[250:])) > best_voter + 0.1


def test_the_stackers_own_dev_scores_do_not_flatter_it():
    noise = (np.random.default_rng(1).random((300, 60)) < 0.5).astype(np.float32)
    committee, held_out, _ = Committee.fit(noise, POSITIVE[:300], seed=0)
    assert roc_auc_score(POSITIVE[:300], held_out) < 0.65
    assert not np.allclose(held_out, committee(noise), atol=0.01)


def test_with_too_few_examples_it_counts_votes():
    committee, _, chosen = Committee.fit(VOTES, np.arange(500) < 3, seed=0)
    assert not chosen
    assert committee(np.array([[1.0, 1, 0]])) == pytest.approx(logit(2.5 / 4))
