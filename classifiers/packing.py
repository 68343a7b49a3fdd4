"""Model files hold one flat dictionary of arrays. These put other shapes into it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from classifiers.data import Arrays


def save_arrays(arrays: Arrays, path: Path) -> None:
    path.touch()
    mode = path.stat().st_mode  # safetensors would make it private, whatever the umask
    try:
        safetensors.numpy.save_file({k: np.ascontiguousarray(a) for k, a in arrays.items()}, path)
    except safetensors.SafetensorError as error:
        raise OSError(f"Cannot write {path}: {error}") from error
    path.chmod(mode)


def nest(name: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{name}/{key}": array for key, array in arrays.items()}


def under(name: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """Undoes `nest`."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}


def pack_strings(strings: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(strings, ensure_ascii=False).encode(), np.uint8)


def unpack_strings(array: NDArray[np.uint8]) -> list[str]:
    strings: list[str] = json.loads(array.tobytes())
    return strings
