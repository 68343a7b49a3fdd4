"""CSV that a spreadsheet opens in the right encoding, with no cell taken for a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

_CHUNK = 2**16
_MARK = "'"
_RISKY = ("=", "+", "-", "@", "＝", "＋", "－", "＠", _MARK)


def guarded(text: str) -> str:
    risky = text.lstrip().startswith(_RISKY) or text.startswith(("\t", "\r", "\n"))
    return _MARK + text if risky else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith(_MARK) and guarded(text[1:]) == text else text


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in row])
        if text.tell() > _CHUNK:
            yield text.getvalue().encode(errors="replace")
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode(errors="replace")
