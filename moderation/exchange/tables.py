"""Finds the table in a file: its delimiter, its quoting and its header."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _

from moderation.common.errors import Refused
from moderation.exchange import files
from moderation.exchange.files import File, Row
from moderation.exchange.vocabulary import FIELDS, fold

_DELIMITERS = "\t,;|"
_HEAD_ROWS, _HEAD_CHARACTERS = 30, 300_000
_NO_DELIMITER = "\x1f"
_JSON = (".json", ".jsonl", ".ndjson")
_LIKE_JSON = re.compile(r'\s*(\[\s*)?{\s*"')


@dataclass(frozen=True)
class Table:
    header: list[str] | None
    rows: list[Row]
    is_delimited: bool = False


def read_table(file: File, *, names: Collection[str], width: int | None = None) -> Table:
    """`names` are the folded names of known columns. `width` is their number, if it was given."""
    parts = files.unpacked(file)
    if len(parts) > 1 and any(part.suffix not in _JSON for part, _data in parts):
        raise file.refuse(_("The archive holds several files. Import them one by one."))
    file = parts[0][0]
    if is_workbook := files.is_workbook(parts[0][1]):
        rows = _the_sheet(file, files.sheets(*parts[0]), names)
    else:
        texts = [files.decode(*part) for part in parts]
        del parts
        if file.suffix in _JSON or _LIKE_JSON.match(texts[0]):
            rows = files.json_rows(file, texts, names)
            return Table(rows[0].cells if rows else None, rows[1:])
        delimiter = _delimiter(file, texts[0], names, width)
        rows = _split(file, texts.pop().encode(), delimiter)
    at = _header_at(rows, names)
    return (
        Table(None, rows) if at is None else Table(rows[at].cells, rows[at + 1 :], not is_workbook)
    )


def _the_sheet(file: File, sheets: list[list[Row]], names: Collection[str]) -> list[Row]:
    filled = [rows for rows in sheets if rows]
    candidates = [rows for rows in filled if _header_at(rows, names) is not None] or filled
    if len(candidates) > 1:
        raise file.refuse(_("The workbook has several sheets. Save the one with the posts alone."))
    return candidates[0] if candidates else []


def _header_at(rows: Sequence[Row], names: Collection[str]) -> int | None:
    """The row that names the most columns, text among them, and has only titles above it."""
    best, most, widest_above = None, 0, 0
    for index, row in enumerate(rows[:_HEAD_ROWS]):
        cells = [fold(cell[:100]) for cell in row.cells if cell.strip()]
        known = sum(cell in names for cell in cells)
        may_follow_titles = len(cells) > widest_above or known > 1
        if known > most and may_follow_titles and FIELDS["text"].intersection(cells):
            best, most = index, known
        widest_above = max(widest_above, len(cells))
    return best


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0


def _delimiter(file: File, text: str, names: Collection[str], width: int | None) -> str | None:
    head = text[:_HEAD_CHARACTERS].encode()
    heads = {
        each: list(islice(files.split_quoted(head, each, strict=False), _HEAD_ROWS))
        for each in _DELIMITERS
    }
    for each, rows in heads.items():
        at = _header_at(rows, names)
        if at is not None and len(rows[at].cells) > 1:
            return each
    if width == 1 or _header_at(files.split_plainly(head, None)[:1], names) == 0:
        return None
    # Sentences hold commas, so in a text file only tabs make columns unless columns were named.
    likely = _DELIMITERS if width or file.suffix in (".csv", ".tsv") else "\t"
    widths = [(each, usual_width(heads[each])) for each in likely]
    widths.append(("\t", usual_width(files.split_plainly(head, "\t"))))  # despite stray quotes
    fitting = [each for each, found in widths if found == width]
    return next(iter(fitting or [each for each, found in widths if found > 1]), None)


def _split(file: File, utf8: bytes, delimiter: str | None) -> list[Row]:
    if delimiter is None and file.suffix not in (".csv", ".tsv"):
        return files.split_plainly(utf8, None)
    quoted: list[Row] | Refused
    try:
        quoted = list(files.split_quoted(utf8, delimiter or _NO_DELIMITER))
    except csv.Error as error:
        cause = _("A quotation mark opens a cell here and does not close it properly.")
        quoted = file.refuse(cause, error.args[0])
    if not isinstance(quoted, Refused) and (b'"' not in utf8 or delimiter != "\t"):
        return quoted
    # Many files are written with no quoting, and hold stray quotation marks. Such a file has the
    # same number of cells on every line; reading it as quoted would swallow rows.
    plain = files.split_plainly(utf8, delimiter)
    width = usual_width(plain)
    body = next(i for i, row in enumerate(plain) if len(row.cells) == width)
    is_even = all(len(row.cells) == width for row in plain[body:])
    if isinstance(quoted, Refused):
        if is_even and delimiter in ("\t", None):
            return plain
        raise quoted
    return (
        plain if is_even and len(plain) > len(quoted) and width == usual_width(quoted) else quoted
    )
