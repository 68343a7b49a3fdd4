import re
from collections.abc import Collection
from itertools import count

from django.utils.text import slugify


def unused_key(name: str, otherwise: str, taken: Collection[str]) -> str:
    """Lower-case words joined by underscores, as a column's heading or a JSON key."""
    words = re.findall("[a-z][a-z0-9]*", slugify(name))
    stem = "_".join(words)[:30].rstrip("_") or otherwise
    return next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in taken)
