"""Each paper's cleaning, on a batch that has one text a line. All three keep only Arabic words."""

import re
from functools import cache

_MARKS = re.compile(
    "[\u0610-\u061a\u061c\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_NOT_LETTERS = re.compile("[^\n\u0621-\u063a\u0641-\u064a\u066e-\u06d3]+")
_ALIKE = str.maketrans("أإآٱؤئىیةۀہھکگڨٯ", "ااااوييي" + "ههههككقق")


def _letters(lines: str) -> str:
    return _NOT_LETTERS.sub(" ", _MARKS.sub("", lines))


def _shortened(lines: str, run: int) -> str:
    """A letter that stands `run` or more times in a row stands once."""
    return re.sub(rf"(\w)\1{{{run - 1},}}", r"\1", lines)


def esotp_1(lines: str) -> str:
    return _shortened(_letters(lines).translate(_ALIKE), 4)


def isotropy_1(lines: str) -> str:
    return _shortened(_letters(lines), 3)


def widebot_1(lines: str) -> str:
    stop = _stop_words()
    return "\n".join(
        " ".join([word for word in line.split() if word not in stop])
        for line in _widebot_spelling(lines).split("\n")
    )


def _widebot_spelling(lines: str) -> str:
    return _shortened(_letters(lines).translate(_ALIKE), 2)


@cache
def _stop_words() -> frozenset[str]:
    import stopwordsiso  # pinned, since the list is part of a released profile

    return frozenset(_widebot_spelling(" ".join(stopwordsiso.stopwords("ar"))).split())
