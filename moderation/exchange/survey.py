"""What the preview shows of an upload: its first rows, its guessed columns and their values."""

from collections import Counter
from typing import TypedDict

from moderation.exchange import columns, reading
from moderation.exchange.files import File, Row
from moderation.exchange.vocabulary import parts_of
from moderation.posts.services import storable

SHOWN_ROWS, MOST_VALUES, MOST_COLUMNS = 5, 40, 200
_LETTERS = 120


class Column(TypedDict):
    name: str  # its heading, if there is one
    kind: str  # empty where that must be asked
    cells: list[str]
    values: list[tuple[str, int]]  # the commonest, after the first row if that may be a header
    has_more: bool


class Survey(TypedDict):
    rows: int
    has_header: bool  # one that was recognised
    may_have_header: bool  # otherwise, whether the first row looks like one
    columns: list[Column]
    tasks: list[dict[str, object]]  # that the file would add


def survey(file: File) -> Survey:
    table, tasks = reading.open_table(file)
    rows = [row for row in table.rows if not row.fault and row.cells != table.header]
    if not rows:
        raise file.refuse(table.rows[0].fault if table.rows else reading.no_posts())
    guessed = columns.guess(table, tasks)[0]
    if len(guessed) > MOST_COLUMNS:
        raise file.refuse(columns.too_many(MOST_COLUMNS))
    counted = rows if table.header else rows[1:]
    found = []
    for index, kind in enumerate(guessed):
        values = _values(counted, index)
        found.append(
            Column(
                name=storable(table.header[index][:_LETTERS]) if table.header else "",
                kind=storable(kind),
                cells=[storable(_cell(row, index)[:_LETTERS]) for row in rows[:SHOWN_ROWS]],
                values=[(storable(value), n) for value, n in values.most_common(MOST_VALUES)],
                has_more=len(values) > MOST_VALUES,
            )
        )
    first = [cell.strip() for cell in rows[0].cells]
    is_unique = all(
        cell not in dict(own["values"]) for cell, own in zip(first, found, strict=False)
    )
    are_names = all(len(cell.split()) < 3 and not cell.isdecimal() for cell in first)
    return Survey(
        rows=len(table.rows),
        has_header=table.header is not None,
        may_have_header=len(first) > 1 and is_unique and are_names,
        columns=found,
        tasks=[t.definition for t in tasks if t._state.adding],
    )


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _values(rows: list[Row], index: int) -> Counter[str]:
    found: Counter[str] = Counter()
    for cell, count in Counter(_cell(row, index)[:100] for row in rows).items():
        for part in parts_of(cell):
            found[part] += count
    return found
