"""Recipes, as data: which models a classifier is made of, and their settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from classifiers import models, settings
from classifiers.settings import number


@dataclass(frozen=True)
class Member:
    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Search:
    """A search for better settings. It ends at whichever of its limits comes first."""

    search_minutes: float = number(0.0, 0, 7 * 24 * 60)
    search_trials: int = number(30, 1, 10_000)


@dataclass(frozen=True)
class Recipe:
    name: str
    members: Mapping[str, Member]
    folds: int = 5  # 0 tunes on dev instead, as a model that stops early or stacks must
    search: Search = Search(search_minutes=0)

    @property
    def stated(self) -> dict[str, Any]:
        """The settings that the recipe spells out. Reading them loads no model's libraries."""
        own = {name: value for m in self.members.values() for name, value in m.settings.items()}
        return own | asdict(self.search)

    def with_settings(self, **changes: Any) -> "Recipe":
        """A copy in which every member has these. Text, as from a command line, is converted."""
        for_search = {name: changes.pop(name) for name in asdict(self.search) if name in changes}
        members = {}
        for name, member in self.members.items():
            model = settings.changed(models.build(member.model, member.settings), changes)
            own = {setting: getattr(model, setting) for setting in changes}
            members[name] = Member(member.model, {**member.settings, **own})
        return replace(self, members=members, search=settings.changed(self.search, for_search))


def _paper(name: str, model: str, search_minutes: float = 0, **own: Any) -> Recipe:
    return Recipe(name, {name: Member(model, own)}, folds=0, search=Search(search_minutes))


FAST = "fast"
_ALL = [
    Recipe(FAST, {FAST: Member("linear-1")}),
    _paper("esotp", "esotp-1", scale=0.036, fasttext="", word2vec=""),
    _paper("chba", "chba-1", fasttext=""),
    _paper("svm", "tfidf-1", profile="widebot-1", words=5, characters=6, prune=True),
    _paper("isotropy", "isotropy-1", encoder="UBC-NLP/MARBERT", isotropic=True),
    _paper("ialo", "aclstm-1", search_minutes=20, word2vec=""),
    _paper("nb", "tfidf-1", estimator="nb"),
    _paper("lr", "tfidf-1", estimator="lr", cost=10.0),
    _paper("rf", "tfidf-1", estimator="rf"),
    _paper("word-svm", "tfidf-1"),
    _paper("bow", "tfidf-1", profile="widebot-1", estimator="lr", weighting="counts"),
]
RECIPES = {recipe.name: recipe for recipe in _ALL}
DEFAULT_RECIPE = FAST
