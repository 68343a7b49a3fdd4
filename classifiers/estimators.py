"""Binary scikit-learn estimators, kept as plain arrays so that any later release can score them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from classifiers.data import Arrays, Floats, Mask

_ROWS = 256  # at a time, so that a matrix of distances stays small


def fit(kind: str, features: Any, positive: Mask, seed: int, **settings: Any) -> Arrays:
    """`settings` are scikit-learn's. Only `rbf` and `knn` need `features` to be dense."""
    # Scoring starts a second sooner without these.
    from sklearn import ensemble, linear_model, naive_bayes, svm

    if positive.all() or not positive.any() or not features.shape[1]:
        return _linear(np.zeros(features.shape[1]), 1.0 if positive.all() else -1.0)
    match kind:
        case "nb":
            model = naive_bayes.MultinomialNB(**settings).fit(features, positive)
            weights, prior = model.feature_log_prob_, model.class_log_prior_
            return _linear(weights[1] - weights[0], prior[1] - prior[0])
        case "bernoulli":
            model = naive_bayes.BernoulliNB(**settings).fit(features, positive)
            present, prior = model.feature_log_prob_, model.class_log_prior_
            absent = np.diff(np.log1p(-np.exp(present)), axis=0)[0]
            return _linear(present[1] - present[0] - absent, prior[1] - prior[0] + absent.sum())
        case "lr" | "svm":
            if kind == "lr":
                model = linear_model.LogisticRegression(solver="liblinear", random_state=seed)
            else:
                model = svm.LinearSVC(dual=True, tol=1e-2, max_iter=10_000, random_state=seed)
            model.set_params(**settings).fit(features, positive)
            return _linear(model.coef_[0], model.intercept_[0])
        case "rbf":
            model = svm.SVC(**settings).fit(features, positive)
            return {
                "support": model.support_vectors_,
                "weights": model.dual_coef_[0],
                "bias": model.intercept_,
                "gamma": np.array([model.gamma]),
            }
        case "knn":
            k = min(settings["n_neighbors"], len(positive))
            return {"points": features, "positive": positive, "k": np.array([k])}
        case "rf":
            model = ensemble.RandomForestClassifier(random_state=seed, **settings)
            return _forest([each.tree_ for each in model.fit(features, positive).estimators_])
    raise ValueError(f"There is no estimator named {kind}.")


def score(fitted: Mapping[str, NDArray[Any]], features: Any) -> Floats:
    """A raw score for each row; higher is likelier."""
    scores: Floats
    if "roots" in fitted:
        rows = csr_array(features, dtype=np.float32)
        nodes = (fitted[key] for key in ("roots", "children", "feature", "value"))
        scores = _vote(rows.data, rows.indices, rows.indptr, rows.shape[1], *nodes)
    elif "support" in fitted or "points" in fitted:
        parts = np.split(features, range(_ROWS, len(features), _ROWS))
        scores = np.concatenate([_by_distance(fitted, part) for part in parts])
    else:
        scores = features @ fitted["weights"] + fitted["bias"]
    return scores


def _by_distance(fitted: Mapping[str, NDArray[Any]], features: Floats) -> Floats:
    scores: Floats
    if "support" in fitted:
        kernel = np.exp(-fitted["gamma"] * cdist(features, fitted["support"], "sqeuclidean"))
        scores = kernel @ fitted["weights"] + fitted["bias"]
    else:
        # Votes tie all the time, so every point as near as the kth counts.
        distances, last = cdist(features, fitted["points"], "sqeuclidean"), fitted["k"][0] - 1
        near = distances <= np.partition(distances, last, axis=1)[:, last, None]
        scores = (near & fitted["positive"]).sum(axis=1) / near.sum(axis=1)
    return scores


def _linear(weights: Floats, bias: float) -> Arrays:
    return {"weights": weights.astype(np.float32), "bias": np.array([bias])}


def _forest(trees: list[Any]) -> Arrays:
    """All nodes in one table. A leaf has a negative feature, and its share of positives."""
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    children = [
        np.column_stack([tree.children_left, tree.children_right]) + root
        for tree, root in zip(trees, roots, strict=True)
    ]
    values = [np.where(tree.feature < 0, tree.value[:, 0, 1], tree.threshold) for tree in trees]
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        "value": np.concatenate(values),
    }


@njit(cache=True, nogil=True, boundscheck=True)
def _vote(
    data: Floats,
    columns: NDArray[Any],
    starts: NDArray[Any],
    width: int,
    roots: NDArray[Any],
    children: NDArray[Any],
    feature: NDArray[Any],
    value: Floats,
) -> Floats:
    shares, row = np.zeros(len(starts) - 1), np.zeros(width, np.float32)
    for index in range(len(shares)):
        own = columns[starts[index] : starts[index + 1]]
        row[own] = data[starts[index] : starts[index + 1]]
        for node in roots:
            while feature[node] >= 0:
                node = children[node, int(row[feature[node]] > value[node])]
            shares[index] += value[node]
        row[own] = 0
    return shares / len(roots)
