"""Texts that a quick model finds clearly harmless skip a slower one."""

from collections.abc import Sequence

import numpy as np

from classifiers.classifier import Classifier, Record

_SHARE = 1 / 6  # of each threshold; `docs/performance.md` has what it saves and misses


def records(quick: Classifier, whole: Classifier, texts: Sequence[str]) -> list[Record]:
    """Only `whole` flags a text, by its own thresholds."""
    thresholds = {task: head.threshold for task, head in whole.heads.items() if head.threshold}
    first = quick.with_thresholds({t.key: at for t, at in thresholds.items()}).predict(texts)
    doubts = [first.probabilities[task][:, 1] >= _SHARE * at for task, at in thresholds.items()]
    rows = np.flatnonzero(np.any([first.cannot_judge, *doubts], axis=0)).tolist()
    found = first.records()
    for row, record in zip(rows, whole.predict([texts[i] for i in rows]).records(), strict=True):
        found[row] = record
    return found
