"""Recipes, as data: which models a classifier is made of, and their settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from classifiers import models, settings
from classifiers.errors import BadSetting
from classifiers.hardware import device_kind
from classifiers.settings import number


@dataclass(frozen=True)
class Member:
    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    effort: float = 1  # its time beside the other members', for the progress bar


@dataclass(frozen=True)
class Search:
    """A search for better settings. It ends at whichever of its limits comes first."""

    search_minutes: float = number(0.0, 0, 7 * 24 * 60)
    search_trials: int = number(30, 1, 10_000)


@dataclass(frozen=True)
class Guards:
    """For posts unlike a benchmark's. A recipe that has them starts with a linear member."""

    lessons: float = number(0.16, 0, 10)  # model-written examples for each training text
    drop_members: bool = True  # those that add nothing


@dataclass(frozen=True)
class Recipe:
    name: str
    members: Mapping[str, Member]
    folds: int = 5  # 0 tunes on dev instead, as a model that stops early or stacks must
    search: Search = Search(search_minutes=0)
    guards: Guards | None = None

    @property
    def stated(self) -> dict[str, Any]:
        """The settings that it spells out, under each of their names. This loads no model."""
        found = asdict(self.search) | (asdict(self.guards) if self.guards else {})
        for member_name, member in self.members.items():
            for name, value in member.settings.items():
                found |= {name: value, f"{member_name}.{name}": value}
        return found

    def with_settings(self, /, **changes: Any) -> "Recipe":
        """A copy in which every member that has a setting takes it. `member.name` is for one.

        Text, as from a command line, is converted.
        """
        parts: dict[str, Any] = {"search": self.search, "guards": self.guards}
        for part, own in parts.items():
            taken = {f.name: changes.pop(f.name) for f in _fields(own) if f.name in changes}
            parts[part] = own and settings.changed(own, taken)
        members, known = {}, set()
        for name, member in self.members.items():
            model = models.build(member.model, member.settings)
            names = {to + f.name: f.name for to in ("", f"{name}.") for f in _fields(model)}
            known |= set(names)
            own = {setting: changes[key] for key, setting in names.items() if key in changes}
            model = settings.changed(model, own)
            typed = {setting: getattr(model, setting) for setting in own}
            members[name] = replace(member, settings={**member.settings, **typed})
        if strays := sorted(set(changes) - known):
            plain = sorted(name for name in known | set(self.stated) if "." not in name)
            raise BadSetting(
                f"There is no setting {strays[0]}. The recipe has: {', '.join(plain)}."
            )
        return replace(self, members=members, **parts)

    def typed(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The same changes, checked, and with text converted."""
        return {k: self.with_settings(**{k: v}).stated[k] for k, v in changes.items()}


def _fields(part: Any) -> Any:
    return fields(part) if part else ()


def _paper(name: str, model: str, search_minutes: float = 0, **own: Any) -> Recipe:
    return Recipe(name, {name: Member(model, own)}, folds=0, search=Search(search_minutes))


FAST, ENSEMBLE, FULL = "fast", "ensemble", "full"
_ENCODER = "CAMeL-Lab/bert-base-arabic-camelbert-mix"
_LINEAR = Member("linear-1", {"auxiliary_weight": 0.3, "source_offsets": True})
_SVM = {"profile": "widebot-1", "words": 5, "characters": 6, "prune": True}
_ENSEMBLE = {
    "linear": _LINEAR,
    "own-linear": Member("linear-1", {"auxiliary_weight": 0.0}, effort=0.5),
    "bilstm": Member("bilstm-1", {"fasttext": "", "word2vec": ""}, effort=12),
}
_FULL = {
    "linear": replace(_LINEAR, effort=0.2),
    # Early, so that an encoder that cannot be loaded wastes little.
    "transformer": Member("transformer-1", {"encoder": _ENCODER, "epochs": 3}, effort=30),
    "own-linear": replace(_ENSEMBLE["own-linear"], effort=0.1),
    "bilstm": replace(_ENSEMBLE["bilstm"], effort=5),
    "svm": Member("tfidf-1", _SVM),
    "chba": Member("chba-1", effort=8),
    "ialo": Member("aclstm-1", {"batch": 64, "learning_rate": 0.005, "dropout": 0.1}, effort=4),
    "isotropy": Member("isotropy-1", {"encoder": _ENCODER}, effort=12),
    "esotp": Member("esotp-1", {"scale": 0.01}, effort=20),
}
_ALL = [
    Recipe(ENSEMBLE, _ENSEMBLE, guards=Guards()),
    Recipe(FULL, _FULL, folds=0, guards=Guards()),
    Recipe(FAST, {FAST: _LINEAR}, guards=Guards()),
    _paper("esotp", "esotp-1", scale=0.036, fasttext="", word2vec=""),
    _paper("chba", "chba-1", fasttext=""),
    Recipe("svm", {"svm": Member("tfidf-1", _SVM)}, folds=0),
    _paper("isotropy", "isotropy-1", encoder="UBC-NLP/MARBERT", isotropic=True),
    _paper("ialo", "aclstm-1", search_minutes=20, word2vec=""),
    _paper("nb", "tfidf-1", estimator="nb"),
    _paper("lr", "tfidf-1", estimator="lr", cost=10.0),
    _paper("rf", "tfidf-1", estimator="rf"),
    _paper("word-svm", "tfidf-1"),
    _paper("bow", "tfidf-1", profile="widebot-1", estimator="lr", weighting="counts"),
]
RECIPES = {recipe.name: recipe for recipe in _ALL}


def default_recipe(device: str = "") -> str:
    """For a worker with this kind of device, or else for this machine."""
    return FULL if (device or device_kind()) == "cuda" else ENSEMBLE
