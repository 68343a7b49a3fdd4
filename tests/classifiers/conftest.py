import pytest

from classifiers.data import Dataset, Task
from tests.support import sample_rows


@pytest.fixture(scope="session")
def dataset():
    rows = sample_rows()
    targets = tuple(sorted({row["hate_target"] for row in rows} - {""}))
    tasks = [Task("offensive"), Task("hate_target", targets), Task("hate")]
    labels = {task: [row[task.key] or None for row in rows] for task in tasks}
    return Dataset.of([row["text"] for row in rows], labels)
