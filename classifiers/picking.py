"""Which texts are worth a person's label: the most informative, and the likely mislabelled."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer

from classifiers.classifier import Record
from classifiers.data import UNKNOWN, Dataset, Floats, Ints, Progress, Task, no_progress, part
from classifiers.ensemble.calibration import Calibrator
from classifiers.models.linear import Linear
from classifiers.splits import assign_folds, groups_of, learnable
from classifiers.text.likeness import ALIKE
from classifiers.text.normalize import normalize

POOL = 5  # candidates for each pick, among which variety is sought
_FOLDS = 10
_DOUBTED = 0.1  # a label that its text's out-of-fold score gives less of a chance than this


def doubt(records: Sequence[Record], thresholds: Mapping[str, float], task: str) -> Floats:
    """Near 1 where the model is torn, and more where its members differ. 0 if it cannot say."""
    found = np.zeros(len(records))
    rows = [i for i, record in enumerate(records) if not record["cannot_judge"]]
    if scored := [i for i in rows if task in records[i]["scores"] and task in thresholds]:
        scores = np.clip([records[i]["scores"][task] for i in scored], 1e-4, 1 - 1e-4)
        votes = [[own[task] for own in records[i]["votes"].values()] for i in scored]
        split = np.array([max(own) - min(own) for own in votes])
        found[scored] = np.exp(-abs(logit(scores) - logit(thresholds[task]))) + split / 2
    for i in rows:
        if task in records[i]["classes"]:
            second, first = sorted(records[i]["classes"][task].values())[-2:]
            found[i] = second / first
    return found


def shortlist(doubts: Floats, count: int) -> list[int]:
    """The rows among which `varied` will pick that many."""
    rows: list[int] = np.unique(np.argsort(-doubts, axis=0, kind="stable")[: POOL * count]).tolist()
    return rows


def varied(texts: Sequence[str], doubts: Floats, count: int) -> list[int]:
    """Up to `count` rows. `doubts` has a column for each task, and the tasks take turns to pick.

    A text loses its appeal as texts like it are picked, and a near-duplicate is never picked.
    """
    pool = shortlist(doubts, count)
    plain = normalize([texts[row] for row in pool])
    if not any(plain):
        return []
    vectors = TfidfVectorizer(analyzer=str.split, binary=True).fit_transform(plain)
    by_word = vectors.T.tocsr()
    nearest = np.array([0.0 if text else 1.0 for text in plain])
    doubts, picked = doubts[pool], list[int]()
    while len(picked) < count and (nearest < ALIKE).any():
        appeal = doubts[:, len(picked) % doubts.shape[1]] * (1 - nearest)
        best = int(np.where(nearest < ALIKE, appeal, -1).argmax())
        picked.append(pool[best])
        nearest = np.maximum(nearest, (vectors[best] @ by_word).toarray()[0])
    return picked


def suspicion(data: Dataset, *, seed: int = 0, progress: Progress = no_progress) -> Floats:
    """For each text, how far a label of it is contradicted, from 0 to 1. Over 0.5 is suspect.

    The contradiction comes from a model that never saw the text, or from the text's duplicates.
    """
    groups = groups_of(data)
    data = data.only(learnable(data, groups))
    folds = assign_folds(data, groups, _FOLDS, seed)
    # Wrong labels blur the first round's models, so the second's do without the worst.
    first = _chances(data, data, folds, seed, part(progress, 0, 0.5))
    labels = {t: np.where(first[t] < _DOUBTED, UNKNOWN, own) for t, own in data.labels.items()}
    second = _chances(Dataset(data.texts, labels), data, folds, seed, part(progress, 0.5, 1))
    found: Floats = 1 - np.min(list(second.values()), axis=0)
    for own in data.labels.values():
        rows = np.flatnonzero(own != UNKNOWN)
        answers = np.unique(np.column_stack([groups[rows], own[rows]]), axis=0)
        texts, counts = np.unique(answers[:, 0], return_counts=True)
        torn = rows[np.isin(groups[rows], texts[counts > 1])]
        found[torn] = np.maximum(found[torn], 0.9)
    return found


def _chances(
    teaching: Dataset, judged: Dataset, folds: Ints, seed: int, progress: Progress
) -> dict[Task, Floats]:
    """The out-of-fold probability of each label, or 1 where there is none."""
    raw = {task: np.zeros((len(folds), task.width)) for task in judged.labels}
    for fold in range(_FOLDS):
        model = Linear()
        model.fit(teaching.subset(folds != fold), seed=seed, progress=no_progress)
        for task, scores in model.raw_scores(judged.subset(folds == fold).texts).items():
            raw[task][folds == fold] = scores
        progress((fold + 1) / _FOLDS)
    found = {}
    for task, labels in judged.labels.items():
        known = labels != UNKNOWN
        calibrator = Calibrator.fit(raw[task][known], labels[known], len(task.classes))
        chances = calibrator(raw[task])[np.arange(len(labels)), labels]
        found[task] = np.where(known, chances, 1)
    return found
