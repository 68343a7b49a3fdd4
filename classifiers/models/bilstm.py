"""A small BiLSTM that learns from every source first, and then mostly from the team's own."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from classifiers.data import OWN, WRITTEN, Arrays, Dataset, Floats, Progress, TrainingSet, part
from classifiers.models.contract import Notes
from classifiers.neural import loop
from classifiers.neural.esotp_networks import EsotpNetwork
from classifiers.neural.layers import Network
from classifiers.neural.single import WordNetwork
from classifiers.settings import Span, number

_LEAST_TEXTS = 3000  # an epoch, so that a few own texts cannot undo the first stage


@dataclass
class Bilstm(WordNetwork):
    """It trains for a set number of epochs and never looks at dev, so it can be cross-validated."""

    split_particles: bool = True
    stems: bool = True
    size: float = number(0.5, 0.01, 8)
    embedding_dropout: float = number(0.2, 0, 0.95, search=Span(0.0, 0.5))
    learning_rate: float = number(0.004, 1e-9, 10, search=Span(0.0005, 0.01))
    first_epochs: int = number(2, 0, 1000)  # on the texts that no fold holds out
    epochs: int = number(3, 1, 1000)
    most_texts: int = number(60_000, 1)  # that the second stage reads, over all its epochs
    # For each own text in the second stage: auxiliary texts, and lessons.
    rehearsal: float = number(0.1, 0, 100)
    lesson_rehearsal: float = number(0.7, 0, 100)
    averaging: float = number(1.0, 0, 100)

    def prepare(self, data: TrainingSet, *, seed: int, progress: Progress) -> Arrays | None:
        """The weights after the first stage, which is the same for every fold."""
        progress, self._findings = self.learn_words(data, progress)
        self._tasks, shared = list(data.labels), data.shared
        if shared is None or not self.first_epochs or not (shared.sources >= OWN).any():
            return None

        def first_stage() -> Arrays:
            examples = loop.Examples(self.read(shared.texts), shared.labels)
            examples = replace(examples, offsets=loop.source_offsets(shared))
            schedule = replace(self, epochs=self.first_epochs, averaging=0.25)
            return loop.weights_of(
                loop.fit(self._untrained, examples, None, schedule, seed=seed, progress=progress)
            )

        key = (str(asdict(self)), seed, tuple(shared.texts), str(self._tasks))
        labels = b"".join(each.tobytes() for each in (*shared.labels.values(), shared.sources))
        return data.workspace.remember((key, labels), first_stage)

    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> Notes:
        start = self.prepare(data, seed=seed, progress=part(progress, 0, 0.1))
        draws = self._draws(data) if start else np.ones(len(data.texts))
        epochs = self.epochs if start else self.epochs + self.first_epochs
        most = self.most_texts * (1 if start else 2)
        examples = loop.Examples(
            self.read(data.texts),
            data.labels,
            draws * min(1, most / (epochs * draws.sum())),
            loop.source_offsets(data),
        )
        self._network = loop.fit(
            self._untrained,
            examples,
            None,
            replace(self, epochs=epochs),
            seed=seed,
            progress=part(progress, 0.1, 1),
            start=start,
        )
        return Notes(self._findings)

    def _draws(self, data: Dataset) -> Floats:
        own = data.sources == OWN
        draws = np.ones(len(own))
        for rows, share, least in (
            (data.sources > OWN, self.rehearsal, _LEAST_TEXTS - own.sum()),
            (data.sources == WRITTEN, self.lesson_rehearsal, 0),
        ):
            if own.any() and rows.any():
                draws[rows] = min(1, max(share * own.sum(), least) / rows.sum())
        return draws

    def network(self, outputs: int) -> Network:
        inputs = self._lexicon.size
        return EsotpNetwork(
            "blstm", inputs, outputs, size=self.size, spatial=self.embedding_dropout, dropout=0
        )
