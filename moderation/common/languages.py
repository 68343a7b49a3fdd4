"""Text that admins write in both languages, kept as {language: text}."""

from collections.abc import Mapping

from django.utils.translation import get_language


def in_current_language(texts: Mapping[str, str]) -> str:
    """Or else in whichever it was written."""
    return texts.get(get_language() or "en") or next(filter(None, texts.values()), "")
