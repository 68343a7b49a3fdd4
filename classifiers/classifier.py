"""A trained classifier: members, calibrators and thresholds, from raw text to verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats, Ints, Task
from classifiers.ensemble.calibration import Calibrator
from classifiers.evaluation import Report
from classifiers.models.contract import Model

_BATCH_CHARACTERS = 250_000  # keeps a batch's arrays small, whatever the caller passes


class Record(TypedDict):
    scores: dict[str, float]  # binary task: the probability of "yes"
    flags: dict[str, bool]
    classes: dict[str, dict[str, float]]  # multi-class task: the probability of each class
    votes: dict[str, dict[str, float]]  # member: its own `scores`


@dataclass(frozen=True)
class Head:
    """Turns the members' raw scores for one task into probabilities and verdicts."""

    stack: Calibrator
    voters: Mapping[str, Calibrator]
    threshold: float | None  # None for a multi-class task

    def verdicts(self, probabilities: Floats) -> Ints:
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        return (probabilities[:, 1] >= self.threshold).astype(np.int64)


@dataclass(frozen=True)
class Predictions:
    probabilities: dict[Task, Floats]  # a row for each text, a column for each class
    verdicts: dict[Task, Ints]  # the index of each text's class
    votes: dict[str, dict[Task, Floats]]  # each member's own probabilities

    def records(self) -> list[Record]:
        """The same, a text at a time, ready for JSON."""
        binary = [task for task in self.verdicts if task.is_binary]
        flags = {task.key: self.verdicts[task].astype(bool).tolist() for task in binary}
        rows = {task: each.round(4).tolist() for task, each in self.probabilities.items()}
        votes = {
            member: {task.key: own[task][:, 1].round(4).tolist() for task in binary}
            for member, own in self.votes.items()
        }
        return [
            {
                "scores": {task.key: rows[task][i][1] for task in binary},
                "flags": {key: column[i] for key, column in flags.items()},
                "classes": {
                    task.key: dict(zip(task.classes, rows[task][i], strict=True))
                    for task in rows
                    if not task.is_binary
                },
                "votes": {
                    member: {key: column[i] for key, column in own.items()}
                    for member, own in votes.items()
                },
            }
            for i in range(len(next(iter(rows.values()))))
        ]


@dataclass(frozen=True)
class Classifier:
    recipe: str
    seed: int
    members: Mapping[str, tuple[str, Model]]  # member: its name in the registry, and the model
    heads: Mapping[Task, Head]
    out_of_fold: Mapping[str, Report]  # task: results on the texts that tuned it, folds or dev
    trained_on: NDArray[np.int64]  # the training texts' fingerprints
    tuned_on: NDArray[np.int64]  # those of the dev texts that stopped, searched or tuned it
    findings: Mapping[str, Mapping[str, Any]]  # member: what it noted in training

    def predict(self, texts: Sequence[str]) -> Predictions:
        if isinstance(texts, str):
            raise TypeError("Pass a list of texts, not one text.")
        raw = {name: raw_scores(model, texts) for name, (_, model) in self.members.items()}
        probabilities = {
            task: head.stack(np.hstack([scores[task] for scores in raw.values()]))
            for task, head in self.heads.items()
        }
        return Predictions(
            probabilities,
            {task: head.verdicts(probabilities[task]) for task, head in self.heads.items()},
            {
                name: {task: head.voters[name](scores[task]) for task, head in self.heads.items()}
                for name, scores in raw.items()
            },
        )


def raw_scores(model: Model, texts: Sequence[str]) -> dict[Task, Floats]:
    parts = [model.raw_scores(batch) for batch in _batches(texts)]
    return {task: np.concatenate([part[task] for part in parts]) for task in parts[0]}


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for index, text in enumerate(texts):
        if size > _BATCH_CHARACTERS:
            yield texts[start:index]
            start, size = index, 0
        size += len(text) + 1
    yield texts[start:]
