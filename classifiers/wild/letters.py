"""What each character is to a reader of Arabic, and where a batch's runs of letters lie."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from classifiers.data import Ints, Mask
from classifiers.text.normalize import CodeTable, codes_of, is_invisible, normalize

ARABIC, LOOK_ALIKE, INVISIBLE, BLANK, FOREIGN, OTHER = range(1, 7)

# Persian, Urdu, Kurdish, Pashto, Sindhi and other letters, by a word of their Unicode names.
_NAMES = {
    "ا": "ALEF",
    "ء": "HAMZA",
    "ب": "BEH BEEH PEH BEHEH",
    "ت": "TEH TTEH TTEHEH TEHEH",
    "ج": "JEEM TCHEH TCHEHEH NYEH DYEH",
    "ح": "HAH",
    "د": "DAL DDAL DAHAL DDAHAL DUL",
    "ر": "REH RREH",
    "ز": "ZAIN JEH",
    "س": "SEEN",
    "ش": "SHEEN",
    "ص": "SAD",
    "ض": "DAD",
    "ط": "TAH",
    "ع": "AIN",
    "غ": "GHAIN",
    "ف": "FEH VEH PEHEH",
    "ق": "QAF",
    "ك": "KAF KEHEH GAF NG NGOEH GUEH GRAF",
    "ل": "LAM",
    "م": "MEEM",
    "ن": "NOON RNOON",
    "ه": "HEH AE MARBUTA",
    "و": "WAW OE U YU VE",
    "ي": "YEH E",
}
_BY_NAME = {word: letter for letter, words in _NAMES.items() for word in words.split()}


def _is_plain(character: str) -> bool:
    return "\u0621" <= character <= "\u063a" or "\u0641" <= character <= "\u064a"


@cache
def plain(character: str) -> str:
    """The Arabic letters that a character stands for, or nothing."""
    if _is_plain(character):
        return character
    if (unfolded := unicodedata.normalize("NFKC", character)) != character:
        letters = "".join(plain(each) or " " * (each == " ") for each in unfolded)
        return letters.strip()
    name = unicodedata.name(character, "")
    words = name.partition(" WITH ")[0].split() if name.startswith("ARABIC LETTER ") else []
    return next((_BY_NAME[word] for word in reversed(words) if word in _BY_NAME), "")


def _kind(character: str) -> int:
    if is_invisible(character):
        return INVISIBLE
    if letters := plain(character):
        return ARABIC if letters == character else LOOK_ALIKE
    return BLANK if character.isspace() else FOREIGN if character.isalpha() else OTHER


_kinds = CodeTable(_kind, np.uint8)


@dataclass(frozen=True)
class Runs:
    """A batch's runs of Arabic letters. Invisible characters neither count nor end a run."""

    texts: Sequence[str]
    edges: Ints  # where each text starts among the batch's characters, and where the last ends
    kinds: Ints  # of the visible characters
    hidden: Ints  # for each invisible character, the number of visible ones before it
    starts: Ints  # among the visible characters
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        kinds = _kinds(codes_of("\n".join([*texts, ""])))
        edges = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
        invisible = kinds == INVISIBLE
        hidden = np.flatnonzero(invisible)
        kinds = kinds[~invisible]
        turns = np.flatnonzero(np.diff(kinds <= LOOK_ALIKE, prepend=False))
        return cls(texts, edges, kinds, hidden - np.arange(len(hidden)), turns[::2], turns[1::2])

    def place(self, visible: Ints) -> Ints:
        """Where these visible characters are among all of the batch's."""
        return visible + np.searchsorted(self.hidden, visible, "right")

    def owners(self, visible: Ints) -> Ints:
        return np.searchsorted(self.edges, self.place(visible), "right") - 1

    @cached_property
    def letters(self) -> tuple[Ints, Ints]:
        """Each text's numbers of Arabic letters, and of other letters."""
        # The same edges, among the visible characters. A line break ends each text.
        hidden = self.hidden + np.arange(len(self.hidden))
        starts = self.edges[:-1] - np.searchsorted(hidden, self.edges[:-1])
        arabic, foreign = self.kinds <= LOOK_ALIKE, self.kinds == FOREIGN
        return (
            np.add.reduceat(arabic, starts, dtype=np.int32),
            np.add.reduceat(foreign, starts, dtype=np.int32),
        )

    def unreadable(self) -> tuple[Mask, Mask]:
        """The texts with no Arabic letter, and those with fewer Arabic letters than others."""
        arabic, foreign = self.letters
        mostly = foreign > arabic
        if mostly.any():  # mentions and links say nothing about a text's language
            doubtful = [self.texts[row] for row in np.flatnonzero(mostly).tolist()]
            mostly[mostly] = Runs.of(normalize(doubtful)).letters[1] > arabic[mostly]
        return arabic == 0, mostly
