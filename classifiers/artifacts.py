"""Model folders: a JSON manifest and one safetensors file. Loading one runs no code from it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from classifiers import models
from classifiers.classifier import Classifier, Head
from classifiers.data import Arrays, Task
from classifiers.ensemble.calibration import Calibrator
from classifiers.errors import ClassifierError, UnreadableModel
from classifiers.packing import nest, save_arrays, under
from classifiers.wild.disguises import Mender
from classifiers.wild.passages import Passages

FORMAT = 3
MANIFEST = "manifest.json"
ARRAYS = "arrays.safetensors"


def save(classifier: Classifier, folder: str | Path) -> None:
    """Write a new folder. It appears whole or not at all, and never replaces another."""
    folder = Path(folder)
    if folder.exists():
        raise FileExistsError(f"{folder} exists already.")
    arrays: Arrays = {"trained_on": classifier.trained_on, "tuned_on": classifier.tuned_on}
    for name, (_, model) in classifier.members.items():
        arrays |= nest(f"members/{name}", model.arrays())
    for task, head in classifier.heads.items():
        arrays[f"stacks/{task.key}"] = head.stack.weights
        arrays |= {f"voters/{task.key}/{name}": v.weights for name, v in head.voters.items()}
    arrays |= nest("mender", classifier.mender.arrays() if classifier.mender else {})
    manifest = {
        "format": FORMAT,
        "recipe": classifier.recipe,
        "seed": classifier.seed,
        "tasks": [
            {
                "key": task.key,
                "classes": task.classes,
                "threshold": head.threshold,
                "helpers": [helper.key for helper in head.helpers],
            }
            for task, head in classifier.heads.items()
        ],
        "members": [
            {"name": name, "model": registered, "settings": asdict(cast(Any, model))}
            for name, (registered, model) in classifier.members.items()
        ],
        "out_of_fold": classifier.out_of_fold,
        "findings": classifier.findings,
        "contributions": classifier.contributions,
        "passages": classifier.passages and asdict(classifier.passages),
    }
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".saving-") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        save_arrays(arrays, draft / ARRAYS)
        manifest["sha256"] = _digest(draft / ARRAYS)
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1))
        for name in (ARRAYS, MANIFEST):
            with (draft / name).open("rb") as file:
                os.fsync(file.fileno())
        draft.rename(folder)


def load(folder: str | Path) -> Classifier:
    with _reading(folder):
        manifest = _checked_manifest(Path(folder))
        return _assemble(manifest, safetensors.numpy.load_file(Path(folder, ARRAYS)))


def check(folder: str | Path) -> None:
    """Raise `UnreadableModel` unless the files are whole. It imports no model's libraries."""
    with _reading(folder):
        _checked_manifest(Path(folder))


@contextmanager
def _reading(folder: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, SafetensorError, ClassifierError) as error:
        raise UnreadableModel(f"Cannot load the model in {folder}: {error}") from error


def _checked_manifest(folder: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT:
        raise ClassifierError(f"its format, {manifest['format']}, needs a newer Ghirbal")
    if _digest(folder / ARRAYS) != manifest["sha256"]:
        raise ClassifierError(f"{ARRAYS} is damaged")
    return manifest


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _assemble(manifest: dict[str, Any], arrays: Arrays) -> Classifier:
    heads = {
        Task(entry["key"], tuple(entry["classes"])): Head(
            Calibrator(arrays[f"stacks/{entry['key']}"]),
            {name: Calibrator(a) for name, a in under(f"voters/{entry['key']}", arrays).items()},
            entry["threshold"],
            [Task(key) for key in entry.get("helpers", [])],
        )
        for entry in manifest["tasks"]
    }
    members = {}
    for entry in manifest["members"]:
        model = models.build(entry["model"], entry["settings"])
        model.restore(list(heads), under(f"members/{entry['name']}", arrays))
        members[entry["name"]] = (entry["model"], model)
    return Classifier(
        manifest["recipe"],
        manifest["seed"],
        members,
        heads,
        manifest["out_of_fold"],
        arrays["trained_on"],
        arrays.get("tuned_on", np.empty(0, np.int64)),  # format 1 has neither of these
        manifest.get("findings", {}),
        manifest.get("contributions", {}),  # nor has format 2 any of these
        Mender.restore(mender) if (mender := under("mender", arrays)) else None,
        Passages(**passages) if (passages := manifest.get("passages")) else None,
    )
