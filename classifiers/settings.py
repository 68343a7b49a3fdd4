"""A model's settings are the fields of its dataclass. These give them limits and search ranges."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from math import inf
from typing import Any, TypeVar

from classifiers.errors import BadSetting

T = TypeVar("T")


@dataclass(frozen=True)
class Span:
    """The values that a search may give a setting. A wide span is searched by its logarithm."""

    low: float
    high: float

    def at(self, share: float) -> float:
        if self.low > 0 and self.high >= 4 * self.low:
            value: float = self.low * (self.high / self.low) ** share
        else:
            value = self.low + (self.high - self.low) * share
        return round(value) if isinstance(self.low, int) else float(f"{value:.3g}")


def number(default: T, low: float = 0, high: float = inf, *, search: Span | None = None) -> T:
    return field(default=default, metadata={"limits": (low, high), "search": search})


def choice(default: str, *others: str) -> str:
    return field(default=default, metadata={"choices": (default, *others)})


def check(model: Any) -> None:
    for each in fields(model):
        value, kind = getattr(model, each.name), type(each.default)
        if kind in _KINDS and type(value) not in (kind, int if kind is float else kind):
            raise BadSetting(f"The setting {each.name} takes {_KINDS[kind]}, not {value!r}.")
        low, high = each.metadata.get("limits", (None, None))
        if low is not None and not (low <= value <= high and value < inf):
            allowed = f"at least {low:g}" if high == inf else f"from {low:g} to {high:g}"
            raise BadSetting(f"The setting {each.name} must be {allowed}, not {value}.")
        if value not in (choices := each.metadata.get("choices", [value])):
            raise BadSetting(f"The setting {each.name} takes {', '.join(choices)}, not {value}.")


def check_names(kind: Any, names: Collection[str]) -> None:
    known = sorted(each.name for each in fields(kind))
    if strays := sorted(set(names) - set(known)):
        raise BadSetting(f"There is no setting {strays[0]}. The model has: {', '.join(known)}.")


def changed(model: Any, changes: Mapping[str, Any]) -> Any:
    """A checked copy. Text is converted to its setting's type."""
    check_names(model, changes)
    defaults = {each.name: each.default for each in fields(model)}
    typed = {k: _parse(v, defaults[k]) if isinstance(v, str) else v for k, v in changes.items()}
    check(copy := replace(model, **typed))
    return copy


def _parse(text: str, like: Any) -> Any:
    """Text that does not fit is left for `check` to name."""
    if isinstance(like, bool):
        return _SWITCHES.get(text.strip().lower(), text)
    try:
        return type(like)(text)
    except ValueError:
        return text


def spans(model: Any) -> dict[str, Span]:
    return {f.name: f.metadata["search"] for f in fields(model) if f.metadata.get("search")}


_KINDS = {bool: "on or off", int: "a whole number", float: "a number", str: "text"}
_SWITCHES = dict.fromkeys(("on", "true", "yes", "1"), True) | dict.fromkeys(
    ("off", "false", "no", "0"), False
)
