"""The particles that Arabic writes joined to the front of a word."""

from itertools import product

from classifiers.text.normalize import STORED_PROFILE, normalize

_ARTICLE = "ال"


def forms(word: str) -> list[str]:
    """A normalised word as it may be written after a conjunction, a preposition or the article."""
    if not "\u0621" <= word[0] <= "\u064a":
        return [word]
    written = [f"يا{word}"]
    for conjunction, preposition, article in product(["", "و", "ف"], ["", *"بكل"], ["", _ARTICLE]):
        noun = article + word
        written.append(conjunction + preposition + noun)
        if preposition == "ل" and noun.startswith(_ARTICLE):
            written.append(conjunction + preposition + noun[1:])
    return sorted(set(normalize(written, STORED_PROFILE)))
