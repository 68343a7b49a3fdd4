"""Fits one member: once, or once for each fold and then on everything."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifiers import models
from classifiers.classifier import raw_scores
from classifiers.data import Floats, Ints, Progress, Task, TrainingSet, part
from classifiers.models.contract import Model, Notes, Prepares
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


def fit_folds(
    member: Member, data: TrainingSet, folds: Ints, seed: int, progress: Progress
) -> Fitted:
    """A model of all the texts, with out-of-fold scores for those whose fold is not negative."""
    if isinstance(model := models.build(member.model, member.settings), Prepares):
        model.prepare(data, seed=seed, progress=part(progress, 0, 0.5))
        progress = part(progress, 0.5, 1)
    count = int(folds.max()) + 1
    steps = [part(progress, i / (count + 1), (i + 1) / (count + 1)) for i in range(count + 1)]
    held_out: dict[Task, Floats] = {t: np.zeros((len(folds), t.width)) for t in data.labels}
    for fold in range(count):
        model = fit(member, data.subset(folds != fold), seed, steps[fold]).model
        for task, scores in raw_scores(model, data.subset(folds == fold).texts).items():
            held_out[task][folds == fold] = scores
    return replace(fit(member, data, seed, steps[-1]), held_out=held_out)
