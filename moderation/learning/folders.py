"""A version's files: saved in the home, shared through the storage, and checked by hash.

The version's row holds each manifest's hash, and a manifest holds that of its arrays.
"""

import shutil
from hashlib import sha256
from pathlib import Path

from classifiers import artifacts
from classifiers.classifier import Classifier
from classifiers.errors import UnreadableModel
from classifiers.recipes import FAST
from moderation.common import storage
from moderation.learning.models import ModelVersion

_FILES = (artifacts.ARRAYS, artifacts.MANIFEST)


def _folder(version: ModelVersion, fast: bool) -> str:
    """Every version has a model of the `fast` recipe: itself, or one in a subfolder."""
    return f"models/{version.folder}" + (f"/{FAST}" if fast and version.recipe != FAST else "")


def names(version: ModelVersion) -> list[str]:
    folders = dict.fromkeys(_folder(version, fast) for fast in (False, True))
    return [f"{folder}/{name}" for folder in folders for name in _FILES]


def _digest(folder: str) -> str:
    return sha256(storage.local(f"{folder}/{artifacts.MANIFEST}").read_bytes()).hexdigest()


def save(version: ModelVersion, whole: Classifier, fast: Classifier | None) -> None:
    """The row is stored last, so no version ever lacks its files."""
    for draft in storage.local("models").glob(".saving-*"):  # of a training that was killed
        shutil.rmtree(draft, ignore_errors=True)
    try:
        for classifier, is_fast in ((whole, False), (fast, True)):
            if classifier:
                artifacts.save(classifier, storage.local(folder := _folder(version, is_fast)))
                version.digests[folder] = _digest(folder)
        for name in names(version):
            storage.publish(name)
    except BaseException:
        delete(version)
        raise
    version.save()


def fetched(version: ModelVersion, *, fast: bool) -> Path:
    """Raises `UnreadableModel` unless it is whole. A damaged copy is fetched once more."""
    try:
        return _fetch(version, _folder(version, fast), again=False)
    except UnreadableModel:
        return _fetch(version, _folder(version, fast), again=True)


def _fetch(version: ModelVersion, folder: str, *, again: bool) -> Path:
    path = storage.local(folder)
    try:
        for name in _FILES:
            storage.fetch(f"{folder}/{name}", again=again)
    except OSError as error:
        raise UnreadableModel(f"Cannot fetch the model in {folder}: {error}") from error
    artifacts.check(path)
    if version.digests.get(folder) not in (None, _digest(folder)):
        raise UnreadableModel(f"Cannot load the model in {path}: {artifacts.MANIFEST} is damaged")
    return path


def delete(version: ModelVersion) -> None:
    forget(version)
    for name in names(version):
        storage.delete(name)


def forget(version: ModelVersion) -> None:
    """This machine's copy."""
    shutil.rmtree(version.path, ignore_errors=True)
