"""The registry of models.

Model files name their models, so a released name keeps its behaviour for good.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from classifiers.errors import ClassifierError
from classifiers.models.contract import Model

# Imported on first use, so that a process loads only the libraries that its models need.
MODELS = {"linear-1": "classifiers.models.linear:Linear"}


def build(name: str, settings: Mapping[str, Any]) -> Model:
    if name not in MODELS:
        raise ClassifierError(f"There is no model named {name}.")
    module, attribute = MODELS[name].split(":")
    try:
        model: Model = getattr(import_module(module), attribute)(**settings)
    except TypeError as error:
        raise ClassifierError(f"Bad settings for {name}: {error}") from error
    return model
