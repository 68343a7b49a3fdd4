"""One fit of one member."""

from dataclasses import dataclass
from typing import Any

from classifiers import models
from classifiers.classifier import raw_scores
from classifiers.data import Floats, Progress, Task, TrainingSet
from classifiers.models.contract import Model, Notes
from classifiers.recipes import Member


@dataclass(frozen=True)
class Fitted:
    member: Member
    model: Model
    findings: dict[str, Any]
    held_out: dict[Task, Floats]  # raw scores of texts that no weight behind them learned from


def fit(member: Member, data: TrainingSet, seed: int, progress: Progress) -> Fitted:
    model = models.build(member.model, member.settings)
    notes = model.fit(data, seed=seed, progress=progress) or Notes()
    on_dev = notes.dev_scores or raw_scores(model, data.dev.texts)
    return Fitted(member, model, notes.findings, on_dev)
