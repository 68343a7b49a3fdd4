"""Opens a file as rows of text cells. It knows formats, and nothing of posts."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook

from moderation.common.errors import Refused

MAX_BYTES = 256 * 2**20

csv.field_size_limit(sys.maxsize)  # the limit on a post's length gives the better message

_ENCODINGS = ["utf_8", "utf_16", "cp1256"]
_ZIP = b"PK\x03\x04"
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19]")
_NON_ASCII = re.compile("[^\x00-\x7f]")
_SAMPLE = 100_000


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class File:
    """A path, and the name that its owner knows it by."""

    path: Path
    name: str

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path, path.name)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def refuse(self, cause: str, line: int | None = None) -> Refused:
        place = (
            _("%(file)s, line %(line)s") % {"file": self.name, "line": line} if line else self.name
        )
        return Refused(f"{place}: {cause}")

    def check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise self.refuse(too_large())

    def read(self) -> bytes:
        try:
            self.check_size(self.path.stat().st_size)
            return self.path.read_bytes()
        except OSError as error:
            raise self.refuse(f"{error.strerror}.") from error


def too_large() -> str:
    return _("The file is larger than %(limit)s MB. Split it.") % {"limit": MAX_BYTES // 2**20}


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, b"\xd0\xcf\x11\xe0"))


def sheets(file: File, data: bytes) -> list[list[Row]]:
    try:
        if data.startswith(_ZIP):
            file.check_size(sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = [
            workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in workbook.sheet_names
        ]
    except (CalamineError, BadZipFile) as error:
        raise file.refuse(_("The file is not a workbook that can be opened.")) from error
    return [
        _filled(Row(line, [_cell(value) for value in cells]) for line, cells in enumerate(grid, 1))
        for grid in grids
    ]


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def decode(file: File, data: bytes) -> str:
    # Posts look like noise to the library's ranking, so the order of `_ENCODINGS` decides.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    text = str(match or "")
    head = text[:_SAMPLE]
    if (
        match is None
        or text.startswith("%PDF")
        or len(_CONTROLS.findall(head)) > 2 + len(head) / 50
    ):
        raise file.refuse(_("This is not a CSV, TSV, Excel, JSON or text file."))
    # UTF-8 Arabic that was read as Windows-1256 has one of these in every second place.
    if head.count("ط") + head.count("ظ") > 5 + len(_NON_ASCII.findall(head)) / 3:
        raise file.refuse(_("The Arabic in this file is garbled. Export it again as UTF-8."))
    return text


def json_rows(file: File, text: str) -> list[Row]:
    """A list of objects, or one object a line. The first row holds the keys."""
    is_list = text.lstrip().startswith("[")
    pieces = [(0, text)] if is_list else enumerate(io.StringIO(text, newline=None), 1)
    objects: list[tuple[int, Any]] = []
    for line, piece in pieces:
        try:
            if piece.strip():
                value = json.loads(piece)
                objects += enumerate(value, 1) if is_list else [(line, value)]
        except (ValueError, RecursionError) as error:
            cause = _("This is not a JSON list, nor one JSON object a line.")
            raise file.refuse(cause, line or getattr(error, "lineno", None)) from error
    for line, value in objects:
        if not isinstance(value, dict):
            raise file.refuse(_("Each post must be a JSON object with a “text” key."), line)
    keys = list({key: None for _line, value in objects for key in value})
    rows = [Row(line, [_cell(value.get(key)) for key in keys]) for line, value in objects]
    return _filled(iter([Row(1, keys), *rows]))


def split_plainly(text: str, delimiter: str | None) -> list[Row]:
    """One row a line, where a quotation mark is a character like any other."""
    lines = (line.removesuffix("\n") for line in io.StringIO(text, newline=None))
    cells = (line.split(delimiter) if delimiter else [line] for line in lines)
    return _filled(map(Row._make, enumerate(cells, 1)))


def split_quoted(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    """Raises `csv.Error`, with the line on which the broken row starts."""
    first = text[:_SAMPLE].lstrip().partition("\n")[0]
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        strict=strict,
        # Whoever types a space after each comma starts in the first line.
        skipinitialspace=delimiter != "\t"
        and first.count(f"{delimiter} ") == first.count(delimiter) > 0,
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(line) from error


def _filled(rows: Iterator[Row]) -> list[Row]:
    return [row for row in rows if any(map(str.strip, row.cells))]
