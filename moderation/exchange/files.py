"""Opens a file as rows of text cells. It knows formats, and nothing of posts."""

import csv
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook

from moderation.common import jsons
from moderation.common.errors import Refused
from moderation.exchange import dialects
from moderation.exchange.exporting import MARK

MAX_BYTES = 256 * 2**20
MAX_CELLS = 20_000_000  # in the rectangle around a table

csv.field_size_limit(sys.maxsize)  # the limit on a post's length gives the better message

_ENCODINGS = ["utf_8", "utf_16", "cp1256"]
_ZIP = b"PK\x03\x04"
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19]")
_NON_ASCII = re.compile("[^\x00-\x7f]")
_SAMPLE = 100_000
_MAX_MEMBERS = 100
_PLACE = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,7})["']""")


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""  # why it could not be read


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
        return Path(self.name.lower().removesuffix(".gz")).suffix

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


def unpacked(file: File) -> list[tuple[File, bytes]]:
    """Its bytes, or those of each file in it, if it is gzip or a ZIP that is no workbook."""
    data = file.read()
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
            file.check_size(len(data))
        if not data.startswith(_ZIP):
            return [(file, data)]
        archive = ZipFile(io.BytesIO(data))
        file.check_size(sum(part.file_size for part in archive.infolist()))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            _check_extent(file, archive)
            return [(file, data)]
        parts = [part for part in archive.infolist() if not part.is_dir()]
        parts = [part for part in parts if not Path(part.filename).name.startswith(".")]
        if not 0 < len(parts) <= _MAX_MEMBERS:
            raise BadZipFile
        found = [(File(file.path, part.filename), _member(archive, part)) for part in parts]
        if any(member.startswith(_ZIP) for _file, member in found):
            raise file.refuse(_("Take the workbook out of its archive first."))
        return found
    except (BadZipFile, OSError, EOFError, RuntimeError, zlib.error) as error:
        raise file.refuse(
            _("The file is not a workbook or an archive that can be opened.")
        ) from error


def _member(archive: ZipFile, part: ZipInfo) -> bytes:
    with archive.open(part) as member:
        return member.read(part.file_size)  # with no size, a false one would not bound the memory


def _check_extent(file: File, archive: ZipFile) -> None:
    """The reader fills the whole rectangle, so one stray cell far out could take all the memory."""
    for part in archive.infolist():
        sheet = _member(archive, part)
        if "worksheets/" in part.filename and (tail := _PLACE.findall(sheet[-_SAMPLE * 10 :])):
            rows = max(int(row) for _column, row in tail)
            wide = {found[1] for found in re.finditer(rb""" r=["']([A-Z]{2,3})\d""", sheet)}
            numbers = (sum((c - 64) * 26**n for n, c in enumerate(own[::-1])) for own in wide)
            if rows * max(numbers, default=1) > MAX_CELLS:
                raise file.refuse(_too_wide())


def _too_wide() -> str:
    return _("The table is too wide for its length. Delete stray cells and unneeded columns.")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, b"\xd0\xcf\x11\xe0"))


def sheets(file: File, data: bytes) -> list[list[Row]]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = [
            workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise file.refuse(
            _("The file is not a workbook or an archive that can be opened.")
        ) from error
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


def _lines(utf8: bytes, newline: str | None = None) -> Iterator[str]:
    """From bytes, since one emoji makes a string take four for each of its characters."""
    return io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline=newline)


def json_rows(file: File, texts: list[str], names: Collection[str]) -> list[Row]:
    """Each text is a list of objects, one object, or one a line. The first row holds the keys."""
    posts, faults = [], []
    for line, value in (each for text in texts for each in _json_values(text)):
        if isinstance(value, dict):
            posts += [(line, post) for post in dialects.flatten(value, names)]
        else:
            cause = _("Each post must be a JSON object with a “text” key.")
            faults.append(
                value if isinstance(value, Row) else Row(line, [_cell(value) or "null"], cause)
            )
    if faults and not posts:
        raise file.refuse(faults[0].fault, faults[0].line)
    posts = dialects.merged(posts) if len(texts) > 1 else posts
    keys = list({key: None for _line, post in posts for key in post})
    if len(keys) * len(posts) > 2 * MAX_CELLS:
        raise file.refuse(_too_wide())
    rows = [Row(line, [_cell(post.get(key)) for key in keys]) for line, post in posts]
    return _filled(iter([Row(1, keys), *sorted(rows + faults, key=lambda row: row.line)]))


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    """In a list, a value's place stands for its line. What is not JSON comes as a faulty row."""
    is_whole = re.match(r"\s*(\[|{\s*[\r\n])", text)
    for line, piece in [(0, text)] if is_whole else enumerate(_lines(text.encode()), 1):
        try:
            if piece.strip():
                value = jsons.loads(piece)
                is_list = is_whole and isinstance(value, list)
                yield from enumerate(value, 1) if is_list else [(line or 1, value)]
        except ValueError as error:
            cause = _("This is not a JSON list, nor one JSON object a line.")
            if isinstance(error, jsons.TooDeep):
                cause = _("JSON may be nested %(most)s deep at most.") % {"most": jsons.MAX_DEPTH}
            yield line, Row(line or getattr(error, "lineno", 1), [piece[:_SAMPLE].strip()], cause)


def split_plainly(utf8: bytes, delimiter: str | None) -> list[Row]:
    """One row a line, where a quotation mark is a character like any other."""
    lines = (line.removesuffix("\n") for line in _lines(utf8))
    cells = (line.split(delimiter) if delimiter else [line] for line in lines)
    return _filled(starmap(Row, enumerate(cells, 1)))


def split_quoted(utf8: bytes, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    """Raises `csv.Error`, with the line on which the broken row starts."""
    first = utf8[:_SAMPLE].decode(errors="ignore").lstrip().partition("\n")[0]
    reader = csv.reader(
        # In Ghirbal's own export, a carriage return in a cell is the post's, not the file's.
        _lines(utf8, newline="" if first.startswith(f"{MARK},") else None),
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
