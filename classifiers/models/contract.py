"""The contract that every model keeps. `tests/classifiers/test_contract.py` enforces it."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from classifiers.data import Dataset, Floats, Progress, Task

Arrays = dict[str, NDArray[Any]]


class Model(Protocol):
    """A dataclass whose fields are its settings, which are saved as JSON.

    The constructor only stores them. Calibration and thresholds are not a model's concern.
    """

    def fit(self, data: Dataset, *, seed: int, progress: Progress) -> None:
        """Learn every task of `data`, ignoring unknown labels. A seed repeats the result."""

    def raw_scores(self, texts: Sequence[str]) -> dict[Task, Floats]:
        """For each task, a row of `task.width` finite scores for each text; higher is likelier.

        A text's scores do not depend on the rest of its batch.
        """

    def arrays(self) -> Arrays:
        """Everything that `fit` learned."""

    def restore(self, tasks: Sequence[Task], arrays: Mapping[str, NDArray[Any]]) -> None:
        """Become the model that learned `tasks`, in this order, and gave these arrays."""
