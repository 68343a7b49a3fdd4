"""Recipes, as data: which models a classifier is made of, and their settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Member:
    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    name: str
    members: Mapping[str, Member]
    folds: int = 5


RECIPES = {recipe.name: recipe for recipe in [Recipe("fast", {"fast": Member("linear-1")})]}
DEFAULT_RECIPE = "fast"
