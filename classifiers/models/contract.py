"""The contract that every model keeps. `tests/classifiers/test_contract.py` enforces it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from classifiers.data import Arrays, Floats, Progress, Task, TrainingSet


@dataclass(frozen=True)
class Notes:
    """What a model can say about its own training."""

    findings: dict[str, Any] = field(default_factory=dict)  # for people; saved as JSON
    # From a model that fits weights to dev, such as a stacker: dev's cross-fitted raw scores.
    dev_scores: dict[Task, Floats] | None = None


class Model(Protocol):
    """A dataclass whose fields are its settings, which are saved as JSON.

    The constructor only stores them. Calibration and thresholds are not a model's concern.
    """

    def fit(self, data: TrainingSet, *, seed: int, progress: Progress) -> Notes | None:
        """Learn every task of `data`, ignoring unknown labels. A seed repeats the result."""

    def raw_scores(self, texts: Sequence[str]) -> dict[Task, Floats]:
        """For each task, a row of `task.width` finite scores for each text; higher is likelier.

        A text's scores do not depend on the rest of its batch.
        """

    def arrays(self) -> Arrays:
        """Everything that scoring needs, including any vectors or encoder that `fit` loaded."""

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        """Become the model that learned `tasks`, in this order, and gave these arrays."""


@runtime_checkable
class Prepares(Protocol):
    def prepare(self, data: TrainingSet, *, seed: int, progress: Progress) -> object:
        """Do ahead the work that every fold's `fit` shares, and leave it in the workspace."""
