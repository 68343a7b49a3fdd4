"""What models share while they train."""

from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class Workspace:
    """Texts for word vectors to learn from, and a store for work that is slow to repeat.

    `unlabelled` must hold no dev or test text. It is read once, and only if a model asks.
    Word vectors that are trained here are kept in the folder `cache`, if one is given.
    """

    def __init__(self, unlabelled: Iterable[str] = (), cache: str | Path | None = None) -> None:
        self.cache = Path(cache) if cache else None
        self._unlabelled = unlabelled
        self._remembered: dict[Hashable, Any] = {}

    @property
    def unlabelled(self) -> list[str]:
        return self.remember("unlabelled", lambda: list(self._unlabelled))

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._remembered:
            self._remembered[key] = make()
        found: T = self._remembered[key]
        return found
