"""Arabic normalisation, as named profiles.

A model file names the profile it was trained with, so a released profile never changes its
output: a better one gets a new name.

A batch is normalised as one array of code points, which keeps Python out of the inner loop.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.settings import choice
from classifiers.text import papers

Codes = NDArray[np.uint32]
Profile = Callable[[Sequence[str]], Codes]

DEFAULT_PROFILE = "standard-1"
STORED_PROFILE = "standard-1"  # databases hold its output, so it changes only with a migration
SPACE = ord(" ")
END = ord("\n")  # closes each text of a batch

_DROP = 1
_ALONE = 1 << 31  # marks a character that is a word by itself, such as an emoji

# Public corpora hold placeholders where live posts hold the real thing; both go.
_MARKUP = re.compile(
    r"@[A-Za-z0-9_]+(?:\.[A-Za-z0-9_]+)*:?|https?://[!-~]+|www\.[!-~]+|<LF>"
    r"|U(?<![A-Za-z]U)RL(?![A-Za-z])|R(?<![A-Za-z]R)T(?![A-Za-z])"
)

_VARIANTS = {"ا": "أإآٱٲٳ", "ي": "ىیېےۍئ", "ه": "ةۀہھۃە", "ك": "کڪگڭ", "و": "ؤۆۇۈ", "?": "؟"}
_PLAIN = {variant: plain for plain, variants in _VARIANTS.items() for variant in variants}


class CodeTable:
    """A function of a character, applied to an array of code points. It must never give 0."""

    def __init__(self, function: Callable[[str], int], dtype: type[np.unsignedinteger]) -> None:
        self._function = function
        # Filled as characters are met, which costs less at start-up than all of Unicode.
        self._table = np.zeros(sys.maxunicode + 1, dtype)

    def __call__(self, codes: Codes) -> NDArray[Any]:
        found = self._table.take(codes)
        if not found.all():
            for code in np.unique(codes[found == 0]).tolist():
                self._table[code] = self._function(chr(code))
            found = self._table.take(codes)
        return found


def is_invisible(character: str) -> bool:
    """Whether it is a diacritic, a format character or the stroke that stretches a word."""
    category = unicodedata.category(character)
    return category[0] == "M" or category == "Cf" or character == "ـ"


def _fold(character: str) -> int:
    character = _PLAIN.get(character, character)
    category = unicodedata.category(character)
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if is_invisible(character) or is_skin_tone:
        return _DROP
    if character == "\n":
        return END
    if category[0] == "L":
        return ord(character.lower()[0])
    if category == "Nd":
        return ord("0") + unicodedata.digit(character)
    # Unassigned code points are mostly emoji newer than this Python.
    if category in ("So", "Cn") or character in "!?":
        return ord(character) | _ALONE
    return SPACE


_folded = CodeTable(_fold, np.uint32)
_is_shown = CodeTable(lambda character: 1 + (not is_invisible(character)), np.uint8)


def _without_repeats(codes: Codes) -> Codes:
    keep = codes == END
    keep[:1] = True
    keep[1:] |= codes[1:] != codes[:-1]
    return codes.compress(keep)


def _joined(texts: Sequence[str]) -> str:
    lines = [unicodedata.normalize("NFKC", text).replace("\n", " ") for text in texts]
    return _MARKUP.sub(" ", "\n".join([*lines, ""]))


def codes_of(joined: str) -> Codes:
    return np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)


def _cleaned_by(clean: Callable[[str], str]) -> Profile:
    return lambda texts: codes_of(clean(_joined(texts))).copy()


def _standard_1(texts: Sequence[str]) -> Codes:
    codes = _folded(codes_of(_joined(texts)))
    codes = _without_repeats(codes[codes != _DROP])
    alone = np.flatnonzero(codes >= _ALONE)
    if not len(alone):
        return codes
    codes[alone] ^= np.uint32(_ALONE)
    return _without_repeats(np.insert(codes, np.concatenate([alone, alone + 1]), SPACE))


def _encoder_1(texts: Sequence[str]) -> Codes:
    """For a pretrained encoder, which knows real spelling and punctuation."""
    codes = codes_of(re.sub("[\ud800-\udfff]", " ", _joined(texts)))
    shown = codes[_is_shown(codes) == 2].tobytes().decode("utf-32-le")
    return codes_of(re.sub(r"([^\n\d])\1{2,}", r"\1", shown)).copy()


PROFILES: dict[str, Profile] = {
    "standard-1": _standard_1,
    "esotp-1": _cleaned_by(papers.esotp_1),
    "widebot-1": _cleaned_by(papers.widebot_1),
    "isotropy-1": _cleaned_by(papers.isotropy_1),
    "ialo-1": _standard_1,  # that paper names no steps
    "encoder-1": _encoder_1,
}


def profile_setting(default: str) -> str:
    return choice(default, *(name for name in PROFILES if name != default))


def normalize(texts: Sequence[str], profile: str = DEFAULT_PROFILE) -> list[str]:
    """Each text as its words in one spelling, with single spaces between them."""
    joined = PROFILES[profile](texts).tobytes().decode("utf-32-le")
    return [line.strip() for line in joined.split("\n")[:-1]]


def fingerprints(texts: Sequence[str]) -> list[int]:
    """A signed 64-bit number for each text, equal for texts that differ only in spelling."""
    return [fingerprint_of(plain) for plain in normalize(texts, STORED_PROFILE)]


def fingerprint_of(plain: str) -> int:
    """The fingerprint of a text that is already normalised."""
    return int.from_bytes(blake2b(plain.encode(), digest_size=8).digest(), signed=True)
