"""Writes posts with their labels, scores and decisions. `reimporting.py` reads them back."""

import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from tempfile import TemporaryDirectory
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.common import bulk
from moderation.common.batches import BATCH, batches
from moderation.common.errors import Refused
from moderation.common.sheets import csv_chunks
from moderation.labels.models import BUILT_IN, Label, Task
from moderation.posts.models import Post

# Each column, and the field that fills it. A task's key never holds a full stop.
MARK = "ghirbal.post"
POST = {
    MARK: "pk",
    "source": "source__name",
    "id": "external_id",
    "text": "text",
    "split": "split",
    **{name: name for name in ("author", "thread", "article", "link")},
    "time": "posted_at",
    "post.details": "metadata",
}
VERDICT = {
    "model.version": "prediction__version",
    "model.cannot_judge": "prediction__cannot_judge",
    "review.state": "queue_item__state",
    "review.reason": "queue_item__decision__reason",
    "review.by": "queue_item__decision__user__username",
    "review.at": "queue_item__decision__created_at",
    "review.outcome": "outcome",
}
SCORE = "score."
TASKS = (
    "ghirbal.tasks"  # the admins' own tasks, in the first row, so that another home can add them
)
MORE = "more."  # the rest of a cell that is too long for a workbook

_CELL, _SHEET = 16_000, 1_048_575  # characters, which Excel may count double; rows
Rows = Iterator[list[Any]]


def export(posts: QuerySet[Post], name: str) -> Iterator[bytes]:
    """The file's bytes, oldest post first. The format goes by the name's extension."""
    writers: dict[str, Callable[[Rows], Iterator[bytes]]] = {
        ".csv": _csv,
        ".jsonl": _json_lines,
        ".xlsx": _workbook,
    }
    if (suffix := PurePath(name).suffix.lower()) not in writers:
        raise Refused(_("An export's name ends in .csv, .xlsx or .jsonl."))
    if suffix == ".xlsx" and posts.count() > _SHEET:
        raise Refused(_("A workbook cannot hold this many posts. Export CSV or JSON Lines."))
    audit.record(gettext_noop("Exported posts"), name)
    return writers[suffix](_rows(posts))


def _rows(posts: QuerySet[Post]) -> Rows:
    tasks = list(Task.objects.all())
    keys, scored = [t.key for t in tasks], [t.key for t in tasks if t.is_binary]
    classed = [(t.key, value) for t in tasks if not t.is_binary for value in t.spec.classes]
    scores = [SCORE + key for key in scored] + [f"{SCORE}{key}.{value}" for key, value in classed]
    yield [*POST, *keys, *scores, *VERDICT, TASKS]
    own = [t.definition for t in tasks if t.key not in BUILT_IN]
    columns = ["prediction__scores", "prediction__classes", *POST.values(), *VERDICT.values()]
    # Ids first: for each next batch, a search would run again, and PostgreSQL's joins start over.
    for ids in batches(array("q", posts.order_by("pk").values_list("pk", flat=True).iterator())):
        batch = Post.objects.filter(pk__in=bulk.among(ids)).order_by("pk").values_list(*columns)
        labels: dict[int, dict[str, str]] = defaultdict(dict)
        found = Label.objects.filter(post__in=bulk.among(ids))
        for post_id, key, value in found.values_list("post", "task", "value"):
            labels[post_id][key] = value
        for binary, classes, *cells in batch:
            yield [
                *cells[: len(POST)],
                *map(labels[cells[0]].get, keys),
                *map((binary or {}).get, scored),
                *((classes or {}).get(key, {}).get(value) for key, value in classed),
                *cells[len(POST) :],
                own or None,
            ]
            own = []


def _plain(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False) if value else None
    return value.isoformat() if hasattr(value, "isoformat") else value


def _csv(rows: Rows) -> Iterator[bytes]:
    return csv_chunks([v if type(v) is str else _plain(v) for v in row] for row in rows)


def _json_lines(rows: Rows) -> Iterator[bytes]:
    header, lines = next(rows), []
    encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    for row in rows:
        lines.append(
            encode({k: v for k, v in zip(header, row, strict=True) if v not in (None, "")})
        )
        if len(lines) == BATCH:
            yield "\n".join([*lines, ""]).encode()
            lines.clear()
    yield "\n".join([*lines, ""]).encode()


def _workbook(rows: Rows) -> Iterator[bytes]:
    """A workbook is a ZIP, so it is built on disk and then sent."""
    from xlsxwriter import Workbook

    with TemporaryDirectory() as folder:
        path, header = f"{folder}/posts.xlsx", next(rows)
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet("posts")
        sheet.freeze_panes(1, 0)
        sheet.set_column(3, 3, 80, book.add_format({"reading_order": 2, "align": "right"}))
        sheet.write_row(0, 0, [*header, *(f"{MORE}{n}" for n in range(1, 4))])
        for number, row in enumerate(rows, 1):
            cells = [_plain(value) for value in row]
            long = {n: v[_CELL:] for n, v in zip(header, cells, strict=True) if len(str(v)) > _CELL}
            rest = json.dumps(long, ensure_ascii=False) if long else ""
            cells += [rest[start : start + _CELL] for start in range(0, len(rest), _CELL)]
            for column, value in enumerate(cells):
                _write(sheet, number, column, value)
        book.close()
        with open(path, "rb") as file:  # noqa: PTH123
            yield from iter(partial(file.read, 2**16), b"")


def _write(sheet: Any, row: int, column: int, value: Any) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value)
    elif value.startswith("<r>"):  # the library would take it for markup of its own
        sheet.write_rich_string(row, column, "<", "r", value[2:_CELL])
    elif value:
        sheet.write_string(row, column, value[:_CELL])
