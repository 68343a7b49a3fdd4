import json
from typing import Any

MAX_DEPTH = 32


class TooDeep(ValueError):
    pass


def loads(text: str | bytes, **options: Any) -> Any:
    """Raises `ValueError`. A value deeper than this could not be stored or shown."""
    try:
        value = json.loads(text, **options)
    except RecursionError as error:
        raise TooDeep from error
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (nested := [each for each in level if isinstance(each, dict | list)]):
            return value
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise TooDeep
