"""Keeps tables between trainings. A cache may be deleted at any time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from classifiers.packing import save_arrays
from classifiers.vectors.tables import Table


def read(folder: Path | None, name: str, fits: Callable[[NDArray[Any]], bool]) -> Table | None:
    """The table of this name, if there is one and its origin still `fits`."""
    if folder is None:
        return None
    try:
        arrays = safetensors.numpy.load_file(folder / f"{name}.safetensors")
    except (OSError, SafetensorError):
        return None
    return Table.restore(arrays) if fits(arrays["origin"]) else None


def write(folder: Path | None, name: str, table: Table, origin: NDArray[Any]) -> None:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        save_arrays(table.arrays() | {"origin": origin}, folder / f"{name}.draft")
        (folder / f"{name}.draft").replace(folder / f"{name}.safetensors")
