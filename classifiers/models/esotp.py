"""ESOTP (Saeed et al.): many networks, each with its own threshold, and a stacker on the votes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from classifiers.data import UNKNOWN, Arrays, Floats, Ints, Mask, Progress, Task, TrainingSet, part
from classifiers.ensemble.committee import Committee
from classifiers.ensemble.thresholds import tune_threshold
from classifiers.errors import BadSetting
from classifiers.evaluation import confusion, macro_f1
from classifiers.models.contract import Notes
from classifiers.neural import loop, team
from classifiers.neural.esotp_networks import EsotpNetwork
from classifiers.neural.layers import Network
from classifiers.neural.sequences import Sequences
from classifiers.neural.words import ReadsWords
from classifiers.packing import nest, under
from classifiers.settings import Span, number
from classifiers.text.normalize import profile_setting

KINDS = ("cnn", "blstm", "bgru", "blstm_cnn")


@dataclass
class Esotp(ReadsWords, loop.Schedule):
    profile: str = profile_setting("esotp-1")
    split_particles: bool = True
    cnn_runs: int = number(250, 0, 1000)
    blstm_runs: int = number(200, 0, 1000)
    bgru_runs: int = number(70, 0, 1000)
    blstm_cnn_runs: int = number(30, 0, 1000)
    scale: float = number(0.036, 0.001, 1)  # of those runs; a kind that has any keeps one
    together: int = number(0, 0, 1000)  # runs that train at once; 0 goes by the device
    size: float = number(1.0, 0.01, 8)  # of the paper's filters and recurrent units
    embedding_dropout: float = number(0.2, 0, 0.95, search=Span(0.0, 0.5))
    dropout: float = number(0.3, 0, 0.95, search=Span(0.0, 0.6))
    auxiliary: bool = True  # a task's networks also learn the other tasks, which helps a rare one
    balance: float = number(0.3, 0, 0.9)  # the least share of an epoch that is the task's "yes"
    learning_rate: float = number(0.003, 1e-9, 10, search=Span(0.0003, 0.01))
    epochs: int = number(5, 1, 1000)

    @property
    def kinds(self) -> list[str]:
        """The architecture of each of a task's networks."""
        runs = {kind: getattr(self, f"{kind}_runs") for kind in KINDS}
        return [k for k, n in runs.items() if n for _ in range(max(1, round(n * self.scale)))]

    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> Notes:
        if not self.kinds:
            raise BadSetting("Every kind of network has 0 runs. Raise the setting cnn_runs.")
        progress, findings = self.learn_words(data, progress)
        train, dev = (self.read_words(each.texts)[0] for each in (data, data.dev))
        seeds = np.random.default_rng(seed).integers(2**31, size=len(data.labels) * len(self.kinds))
        self._panels: dict[Task, _Panel] = {}
        dev_scores, findings["stack"], done = {}, {}, 0
        for task in data.labels:
            networks, truth = [], data.dev.labels[task]
            learned = data.only(self._outputs(task, list(data.labels))).labels
            draws = loop.balanced(learned, self.balance)
            examples = loop.Examples(train, learned, draws), loop.Examples(dev, {task: truth})
            for kind, runs in Counter(self.kinds).items():
                networks += team.fit(
                    partial(self._network, kind, list(learned)),
                    *examples,
                    self,
                    seeds=seeds[done : done + runs].tolist(),
                    together=self.together or team.usual_size(runs),
                    progress=part(progress, done / len(seeds), (done + runs) / len(seeds)),
                )
                done += runs
            raw = _own_scores(task, networks, dev)
            panel, dev_scores[task], stackers = _Panel.fit(task, networks, raw, truth, seed)
            self._panels[task] = panel
            figures = self._figures(task, _verdicts(raw, panel.thresholds), truth)
            findings["stack"][task.key] = {"networks": figures, "stackers": stackers}
        return Notes(findings, dev_scores)

    def raw_scores(self, texts: Sequence[str]) -> dict[Task, Floats]:
        sequences = self.read_words(texts)[0]
        return {task: panel(sequences) for task, panel in self._panels.items()}

    def networks_on(self, task: Task, texts: Sequence[str], truth: Ints) -> dict[str, list[float]]:
        """The macro-F1 of each network by itself, by architecture."""
        return self._figures(task, self._panels[task].verdicts(self.read_words(texts)[0]), truth)

    def _figures(self, task: Task, verdicts: Ints, truth: Ints) -> dict[str, list[float]]:
        known = truth != UNKNOWN
        found: dict[str, list[float]] = {}
        for kind, own in zip(self.kinds, verdicts[known].T, strict=True):
            found.setdefault(kind, []).append(float(macro_f1(confusion(task, truth[known], own))))
        return found

    def arrays(self) -> Arrays:
        arrays = self.word_arrays()
        for index, panel in enumerate(self._panels.values()):
            arrays[f"{index}/thresholds"] = panel.thresholds
            for run, network in enumerate(panel.networks):
                arrays |= nest(f"{index}/networks/{run}", loop.weights_of(network))
            for column, committee in enumerate(panel.committees):
                arrays |= nest(f"{index}/committees/{column}", committee.arrays)
        return arrays

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.restore_words(arrays)
        self._panels = {}
        for index, task in enumerate(tasks):
            own, outputs = under(str(index), arrays), self._outputs(task, tasks)
            networks = [
                loop.with_weights(self._network(kind, outputs), under(f"networks/{run}", own))
                for run, kind in enumerate(self.kinds)
            ]
            committees = [Committee(under(f"committees/{i}", own)) for i in range(task.width)]
            self._panels[task] = _Panel(task, networks, own["thresholds"], committees)

    def _outputs(self, task: Task, tasks: Sequence[Task]) -> list[Task]:
        """What a network of this task learns: the task itself comes first."""
        return [task, *(other for other in tasks if other != task and self.auxiliary)]

    def _network(self, kind: str, outputs: Sequence[Task]) -> Network:
        return EsotpNetwork(
            kind,
            self._lexicon.size,
            sum(task.width for task in outputs),
            size=self.size,
            spatial=self.embedding_dropout,
            dropout=self.dropout,
        )


@dataclass(frozen=True)
class _Panel:
    """One task's networks, and for each of its raw scores a stacker of the votes for that class."""

    task: Task
    networks: Sequence[Network]
    thresholds: Floats  # each network's, as a raw score; none for a multi-class task
    committees: Sequence[Committee]

    @classmethod
    def fit(
        cls, task: Task, networks: Sequence[Network], raw: Sequence[Floats], truth: Ints, seed: int
    ) -> tuple["_Panel", Floats, list[dict[str, Any]]]:
        """From each network's scores on dev. Also returns cross-fitted scores, and settings."""
        known: Mask = truth != UNKNOWN
        thresholds = logit(
            [tune_threshold(expit(own[known, 0]), truth[known] == 1) for own in raw]
            if task.is_binary
            else []
        )
        verdicts = _verdicts(raw, thresholds)
        committees, chosen, scores = [], [], np.zeros((len(truth), task.width))
        for column, index in enumerate(task.scored_classes):
            votes = (verdicts[known] == index).astype(np.float32)
            committee, scores[known, column], own = Committee.fit(
                votes, truth[known] == index, seed
            )
            committees.append(committee)
            chosen.append(own)
        return cls(task, networks, thresholds, committees), scores, chosen

    def verdicts(self, sequences: Sequences) -> Ints:
        return _verdicts(_own_scores(self.task, self.networks, sequences), self.thresholds)

    def __call__(self, sequences: Sequences) -> Floats:
        verdicts = self.verdicts(sequences)
        pairs = zip(self.committees, self.task.scored_classes, strict=True)
        return np.column_stack([each((verdicts == i).astype(np.float32)) for each, i in pairs])


def _own_scores(task: Task, networks: Sequence[Network], sequences: Sequences) -> list[Floats]:
    return [scores[:, : task.width] for scores in loop.score(networks, sequences)]


def _verdicts(raw: Sequence[Floats], thresholds: Floats) -> Ints:
    """A row for each text, and a column for each network."""
    if len(thresholds):
        return (np.hstack(raw) >= thresholds).astype(np.int64)
    return np.column_stack([own.argmax(axis=1) for own in raw])
