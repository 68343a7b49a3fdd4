"""The registry of models.

Model files name their models, so a released name keeps its behaviour for good.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from classifiers.errors import ClassifierError
from classifiers.models.contract import Model
from classifiers.settings import check, check_names

# Imported on first use, so that a process loads only the libraries that its models need.
MODELS = {
    "linear-1": "classifiers.models.linear:Linear",
    "tfidf-1": "classifiers.models.tfidf:Tfidf",
    "esotp-1": "classifiers.models.esotp:Esotp",
    "chba-1": "classifiers.models.chba:Chba",
    "isotropy-1": "classifiers.models.isotropy:Isotropy",
    "aclstm-1": "classifiers.models.aclstm:Aclstm",
    "bilstm-1": "classifiers.models.bilstm:Bilstm",
    "transformer-1": "classifiers.models.transformer:Transformer",
}
QUICK = ("linear-1", "bilstm-1")  # enough to score a text once for each of its words


def build(name: str, settings: Mapping[str, Any]) -> Model:
    if name not in MODELS:
        raise ClassifierError(f"There is no model named {name}.")
    module, attribute = MODELS[name].split(":")
    kind = getattr(import_module(module), attribute)
    check_names(kind, settings)
    model: Model = kind(**settings)
    check(model)
    return model
