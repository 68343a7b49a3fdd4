"""The contract, for a model that is one network with an output for every task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from classifiers.data import Arrays, Floats, Progress, Task, TrainingSet, by_task
from classifiers.models.contract import Notes
from classifiers.neural import loop
from classifiers.neural.layers import Network
from classifiers.neural.sequences import Sequences
from classifiers.neural.words import ReadsWords
from classifiers.packing import nest, under


class OneNetwork(loop.Schedule, ABC):
    @abstractmethod
    def network(self, outputs: int) -> Network: ...

    @abstractmethod
    def read(self, texts: Sequence[str]) -> Sequences: ...

    def fit_network(
        self, data: TrainingSet, train: Sequences, dev: Sequences, seed: int, progress: Progress
    ) -> None:
        self._tasks = list(data.labels)
        self._network = loop.fit(
            self._untrained,
            loop.Examples(train, data.labels),
            loop.Examples(dev, data.dev.labels),
            self,
            seed=seed,
            progress=progress,
        )

    def raw_scores(self, texts: Sequence[str]) -> dict[Task, Floats]:
        return by_task(loop.score([self._network], self.read(texts))[0], self._tasks)

    def arrays(self) -> Arrays:
        return nest("network", loop.weights_of(self._network))

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self._tasks = list(tasks)
        self._network = loop.with_weights(self._untrained(), under("network", arrays))

    def _untrained(self) -> Network:
        return self.network(sum(task.width for task in self._tasks))


@dataclass
class WordNetwork(ReadsWords, OneNetwork):
    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> Notes:
        progress, findings = self.learn_words(data, progress)
        self.fit_network(data, self.read(data.texts), self.read(data.dev.texts), seed, progress)
        return Notes(findings)

    def read(self, texts: Sequence[str]) -> Sequences:
        return self.read_words(texts)[0]

    def arrays(self) -> Arrays:
        return self.word_arrays() | super().arrays()

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.restore_words(arrays)
        super().restore(tasks, arrays)
