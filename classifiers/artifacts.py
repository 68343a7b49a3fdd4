"""Model folders: a JSON manifest and one safetensors file. Loading one runs no code from it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from classifiers import models
from classifiers.classifier import Classifier, Head
from classifiers.data import Task
from classifiers.ensemble.calibration import Calibrator
from classifiers.errors import ClassifierError, UnreadableModel
from classifiers.models.contract import Arrays

FORMAT = 1
MANIFEST = "manifest.json"
ARRAYS = "arrays.safetensors"


def save(classifier: Classifier, folder: str | Path) -> None:
    """Write a new folder. It appears whole or not at all, and never replaces another."""
    folder = Path(folder)
    if folder.exists():
        raise FileExistsError(f"{folder} exists already.")
    arrays: Arrays = {"trained_on": classifier.trained_on}
    for name, (_, model) in classifier.members.items():
        arrays |= {f"members/{name}/{key}": array for key, array in model.arrays().items()}
    for task, head in classifier.heads.items():
        arrays[f"stacks/{task.key}"] = head.stack.weights
        arrays |= {f"voters/{task.key}/{name}": v.weights for name, v in head.voters.items()}
    blob = safetensors.numpy.save({key: np.ascontiguousarray(a) for key, a in arrays.items()})
    manifest = {
        "format": FORMAT,
        "recipe": classifier.recipe,
        "seed": classifier.seed,
        "sha256": sha256(blob).hexdigest(),
        "tasks": [
            {"key": task.key, "classes": task.classes, "threshold": head.threshold}
            for task, head in classifier.heads.items()
        ],
        "members": [
            {"name": name, "model": registered, "settings": asdict(cast(Any, model))}
            for name, (registered, model) in classifier.members.items()
        ],
        "out_of_fold": classifier.out_of_fold,
    }
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".saving-") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        for name, content in ((ARRAYS, blob), (MANIFEST, json.dumps(manifest, indent=1).encode())):
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        draft.rename(folder)


def load(folder: str | Path) -> Classifier:
    with _reading(folder):
        manifest, blob = _read(Path(folder))
        return _assemble(manifest, safetensors.numpy.load(blob))


def check(folder: str | Path) -> None:
    """Raise `UnreadableModel` unless the files are whole. It imports no model's libraries."""
    with _reading(folder):
        _read(Path(folder))


@contextmanager
def _reading(folder: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, SafetensorError, ClassifierError) as error:
        raise UnreadableModel(f"Cannot load the model in {folder}: {error}") from error


def _read(folder: Path) -> tuple[dict[str, Any], bytes]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT:
        raise ClassifierError(f"its format, {manifest['format']}, needs a newer Ghirbal")
    blob = (folder / ARRAYS).read_bytes()
    if sha256(blob).hexdigest() != manifest["sha256"]:
        raise ClassifierError(f"{ARRAYS} is damaged")
    return manifest, blob


def _assemble(manifest: dict[str, Any], arrays: Arrays) -> Classifier:
    def under(prefix: str) -> Arrays:
        return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}

    heads = {
        Task(entry["key"], tuple(entry["classes"])): Head(
            Calibrator(arrays[f"stacks/{entry['key']}"]),
            {name: Calibrator(a) for name, a in under(f"voters/{entry['key']}/").items()},
            entry["threshold"],
        )
        for entry in manifest["tasks"]
    }
    members = {}
    for entry in manifest["members"]:
        model = models.build(entry["model"], entry["settings"])
        model.restore(list(heads), under(f"members/{entry['name']}/"))
        members[entry["name"]] = (entry["model"], model)
    return Classifier(
        manifest["recipe"],
        manifest["seed"],
        members,
        heads,
        manifest["out_of_fold"],
        arrays["trained_on"],
    )
