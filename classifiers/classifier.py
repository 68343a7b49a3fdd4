"""A trained classifier: members, calibrators and thresholds, from raw text to verdicts."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from classifiers.data import Floats, Ints, Mask, Task
from classifiers.ensemble.calibration import Calibrator, softmax
from classifiers.ensemble.stacking import Contribution, Raw, inputs
from classifiers.evaluation import Report
from classifiers.models.contract import Model
from classifiers.wild.disguises import Mender
from classifiers.wild.letters import Runs
from classifiers.wild.passages import Passages

if TYPE_CHECKING:  # it loads numba, which most processes never need
    from classifiers.models.linear import Linear

_BATCH_CHARACTERS = 250_000  # keeps a batch's arrays small, whatever the caller passes


class Record(TypedDict):
    scores: dict[str, float]  # binary task: the probability of "yes"
    flags: dict[str, bool]
    classes: dict[str, dict[str, float]]  # multi-class task: the probability of each class
    votes: dict[str, dict[str, float]]  # member: its own `scores`
    cannot_judge: bool


@dataclass(frozen=True)
class Head:
    """Turns the members' raw scores into one task's probabilities and verdicts."""

    stack: Calibrator
    voters: Mapping[str, Calibrator]
    threshold: float | None  # None for a multi-class task
    helpers: Sequence[Task] = ()  # other tasks whose raw scores the stack reads

    def logits(self, raw: Raw, task: Task) -> Floats:
        return self.stack.logits(inputs(raw, [task, *self.helpers]))

    def verdicts(self, probabilities: Floats) -> Ints:
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        return (probabilities[:, 1] >= self.threshold).astype(np.int64)


@dataclass(frozen=True)
class Predictions:
    probabilities: dict[Task, Floats]  # a row for each text, a column for each class
    verdicts: dict[Task, Ints]  # the index of each text's class
    votes: dict[str, dict[Task, Floats]]  # each member's own probabilities
    cannot_judge: Mask  # not flagged, but not found safe either: it is not mostly Arabic script

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        def join(of: Callable[[Self], Mapping[Task, NDArray[Any]]]) -> dict[Task, Any]:
            return {
                task: np.concatenate([of(each)[task] for each in parts]) for task in of(parts[0])
            }

        def votes(name: str) -> dict[Task, Floats]:
            return join(lambda each: each.votes[name])

        return cls(
            join(lambda each: each.probabilities),
            join(lambda each: each.verdicts),
            {name: votes(name) for name in parts[0].votes},
            np.concatenate([each.cannot_judge for each in parts]),
        )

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
                "cannot_judge": cannot_judge,
            }
            for i, cannot_judge in enumerate(self.cannot_judge.tolist())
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
    contributions: Mapping[str, Contribution] = field(default_factory=dict)  # dropped members too
    mender: Mender | None = None
    passages: Passages | None = None

    def with_thresholds(self, thresholds: Mapping[str, float]) -> Self:
        """A copy that flags these binary tasks, given by key, from other probabilities up."""
        heads = {
            task: replace(head, threshold=thresholds.get(task.key, head.threshold))
            for task, head in self.heads.items()
        }
        return replace(self, heads=heads)

    def predict(self, texts: Sequence[str]) -> Predictions:
        """When memory runs out, on a GPU or not, it goes on with batches of half the size."""
        if isinstance(texts, str):
            raise TypeError("Pass a list of texts, not one text.")
        parts, most = [], len(texts)
        waiting = list(_batches(texts))[::-1]
        while waiting:
            batch = waiting.pop()
            if len(batch) > most:
                waiting += [batch[most:], batch[:most]]
                continue
            try:
                parts.append(self._predict(batch))
            except (MemoryError, RuntimeError) as error:
                # Torch's own class is named, not imported: most processes do without torch.
                is_memory = (
                    isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
                )
                if not is_memory or len(batch) < 2:
                    raise
                waiting.append(batch)
                most = len(batch) // 2
        return Predictions.joined(parts) if parts[1:] else parts[0]

    def raw_scores(self, texts: Sequence[str], only: Collection[str] | None = None) -> Raw:
        """Of the texts as they stand. A member outside `only` gives zeros."""
        silent = {task: np.zeros((len(texts), task.width)) for task in self.heads}
        return {
            name: raw_scores(model, texts) if only is None or name in only else silent
            for name, (_, model) in self.members.items()
        }

    def _predict(self, texts: Sequence[str]) -> Predictions:
        runs = Runs.of(texts)
        texts = self.mender.mended(runs) if self.mender else texts
        owners = np.arange(len(texts))
        doubts: Floats = np.zeros(len(texts))
        if self.passages:
            scout = cast("Linear", self.members[self.passages.scout][1])
            rows, found, doubts = self.passages.find(texts, np.add(*runs.letters), scout)
            texts, owners = [*texts, *found], np.append(owners, rows)
        raw = self.raw_scores(texts)

        no_arabic, mostly_foreign = runs.unreadable()
        probabilities, verdicts, flagged = {}, {}, np.zeros(len(no_arabic), bool)
        votes: dict[str, dict[Task, Floats]] = {name: {} for name in raw}
        for task, head in self.heads.items():
            logits, read = head.logits(raw, task), np.arange(len(no_arabic))
            if task.is_binary and len(owners) > len(read):
                logits[:, 1] -= doubts
                order = np.lexsort([-logits[:, 1], owners])
                read = order[np.searchsorted(owners[order], read)]
            probabilities[task] = softmax(logits[read])
            verdicts[task] = head.verdicts(probabilities[task])
            for name, own in raw.items():
                votes[name][task] = head.voters[name](own[task][read])
            if task.is_binary:
                verdicts[task][no_arabic] = 0
                flagged |= verdicts[task] == 1
        # An insult in Arabic stays flagged, however much other script surrounds it.
        return Predictions(probabilities, verdicts, votes, no_arabic | mostly_foreign & ~flagged)


def raw_scores(model: Model, texts: Sequence[str]) -> dict[Task, Floats]:
    parts = [model.raw_scores(batch) for batch in _batches(texts)]
    return {task: np.concatenate([part[task] for part in parts]) for task in parts[0]}


def _batches(texts: Sequence[str]) -> Iterable[Sequence[str]]:
    lengths = list(map(len, texts))
    if sum(lengths) + len(lengths) < 1.2 * _BATCH_CHARACTERS:  # a batch and its passages stay one
        return [texts]
    ends = np.flatnonzero(np.diff(np.cumsum(np.add(lengths, 1)) // _BATCH_CHARACTERS)) + 1
    return (texts[start:end] for start, end in pairwise([0, *ends.tolist(), len(texts)]))
