"""Reads a file as posts and labels. The whole file is checked before anything is stored."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from django.utils.translation import gettext as _

from moderation.common.errors import Refused
from moderation.exchange import vocabulary
from moderation.exchange.columns import given_columns, header_columns
from moderation.exchange.dates import read_time
from moderation.exchange.files import File, Row
from moderation.exchange.tables import read_table
from moderation.exchange.vocabulary import ANY_OTHER, METADATA, SKIP, Meanings, fold
from moderation.labels.models import Task
from moderation.posts.services import MAX_ID, MAX_TEXT, Incoming, same_wording, wording

_MAX_PROBLEMS = 10
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # no database takes NUL or half an emoji


@dataclass(slots=True)
class Entry:
    line: int
    post: Incoming
    labels: dict[str, str]


@dataclass(frozen=True)
class Layout:
    """What a person, or a corpus's description, says about a file."""

    columns: Sequence[str] = ()  # by position; otherwise from the header
    split: str = ""
    label_files: Mapping[str, File] = field(default_factory=dict)
    meanings: Mapping[str, Meanings] | None = None  # by label column; otherwise the usual words


class _BadRow(Exception):
    pass


def read_entries(file: File, layout: Layout, *, with_labels: bool = True) -> list[Entry]:
    """One entry for each row that is not blank, though its text may be."""
    tasks = list(Task.objects.all())
    labels = _meanings(layout, tasks)
    names = vocabulary.column_names(tasks)
    table = read_table(file, names=names, width=len(layout.columns) or None)
    rows = table.rows
    if not rows:
        raise file.refuse(_("The file holds no posts."))
    if layout.columns:
        columns = given_columns(file, layout.columns, labels)
        if table.header is None and _is_a_header(rows[0], columns, labels):
            rows = rows[1:]
    else:
        columns = header_columns(file, table, tasks if with_labels else [])
    if not with_labels:
        columns = [name if name in ("id", "text") else SKIP for name in columns]

    entries, problems = [], []
    for row in rows:
        try:
            if row.cells != table.header:  # files that were joined repeat it
                entries.append(_entry(row, columns, labels, layout.split))
        except _BadRow as problem:
            problems.append(str(file.refuse(str(problem), row.line)))
            if len(problems) == _MAX_PROBLEMS:
                problems.append(_("There may be more."))
                break
    if problems:
        raise Refused("\n".join(problems))
    for column, label_file in layout.label_files.items():
        if column not in labels:
            raise label_file.refuse(_("There is no task named “%(name)s”.") % {"name": column})
        _add_label_file(label_file, entries, column, labels[column])
    return entries


def _meanings(layout: Layout, tasks: Sequence[Task]) -> Mapping[str, Meanings]:
    if layout.meanings is None:
        return {task.key: vocabulary.meanings(task) for task in tasks}
    return {
        column: {fold(value): said for value, said in values.items()}
        for column, values in layout.meanings.items()
    }


def _is_a_header(row: Row, columns: list[str], labels: Mapping[str, Meanings]) -> bool:
    """For a header in words of its own: one word where the text is, and no label anywhere."""
    cells = dict(zip(columns, row.cells, strict=False))
    found = [fold(cell) in labels[name] for name, cell in cells.items() if name in labels]
    return bool(found) and not any(found) and len(cells.get("text", "").split()) == 1


def _entry(row: Row, columns: list[str], labels: Mapping[str, Meanings], split: str) -> Entry:
    if len(row.cells) < len(columns) or any(map(str.strip, row.cells[len(columns) :])):
        raise _BadRow(
            _("Cells in this row: %(found)s. Columns: %(expected)s. A text may lack its quotes.")
            % {"found": len(row.cells), "expected": len(columns)}
        )
    entry = Entry(row.line, post := Incoming("", split=split), {})
    for column, cell in zip(columns, row.cells, strict=False):
        if column == SKIP or not cell.strip():
            continue
        cell = _UNSTORABLE.sub("\ufffd", cell)
        if len(cell) > (limit := MAX_ID if column == "id" else MAX_TEXT):
            raise _BadRow(
                _("“%(name)s” is over the limit of %(limit)s characters.")
                % {"name": column.removeprefix(METADATA), "limit": limit}
            )
        if column == "text":
            post.text = cell
        elif column in labels:
            entry.labels |= _meaning(cell, column, labels[column])
        elif column == "id":
            post.external_id = cell.strip()
        elif column == "split":
            if fold(cell) not in vocabulary.SPLITS:
                raise _BadRow(_("The split must be train, dev or test."))
            post.split = split or vocabulary.SPLITS[fold(cell)]
        elif column == "time":
            post.posted_at = read_time(cell)
            if post.posted_at is None:
                post.metadata["time"] = cell
        elif column.startswith(METADATA):
            post.metadata[_UNSTORABLE.sub("\ufffd", column.removeprefix(METADATA))] = cell
        else:
            setattr(post, column, cell.strip())
    return entry


def _meaning(cell: str, column: str, meanings: Meanings) -> Mapping[str, str]:
    said = meanings.get(fold(cell[:100]), meanings.get(ANY_OTHER))
    if said is None:
        raise _BadRow(
            _("“%(value)s” is not a label that Ghirbal knows for “%(name)s”.")
            % {"value": cell.strip()[:40], "name": column}
        )
    return said


def _add_label_file(file: File, entries: list[Entry], column: str, meanings: Meanings) -> None:
    """Its rows are labels in the posts' order, or an id and a label each."""
    rows = read_table(file, names=(), width=2).rows
    by_id = {entry.post.external_id: entry for entry in entries}
    paired = bool(rows) and all(len(row.cells) == 2 for row in rows)
    if paired and rows[0].cells[0].strip() not in by_id and fold(rows[0].cells[1]) not in meanings:
        rows = rows[1:]
    if not paired and len(rows) == len(entries) + 1 and not _is_plain_label(rows[0], meanings):
        rows = rows[1:]
    if not paired and len(rows) != len(entries):
        raise file.refuse(
            _("Labels in this file: %(labels)s. Posts: %(posts)s. They must match line by line.")
            % {"labels": len(rows), "posts": len(entries)}
        )
    for index, row in enumerate(rows):
        entry = by_id.get(row.cells[0].strip()) if paired else entries[index]
        try:
            if entry is None:
                raise _BadRow(_("No post has the id “%(id)s”.") % {"id": row.cells[0][:40]})
            entry.labels |= _meaning(
                row.cells[1] if paired else " ".join(row.cells), column, meanings
            )
        except _BadRow as problem:
            raise file.refuse(str(problem), row.line) from None


def _is_plain_label(row: Row, meanings: Meanings) -> bool:
    """A task's own name is a label too, but as a spare first row it is a header."""
    name = fold(row.cells[0])
    return name in meanings and name not in {
        fold(task) for said in meanings.values() for task in said
    }


def identify(file: File, entries: Sequence[Entry]) -> list[Entry]:
    """The entries, each with an id that no other has.

    A post with no id gets one from its content, so that importing it again adds nothing, while
    equal posts in one file stay separate.
    """
    repeats: Counter[str] = Counter()
    by_id: dict[str, Entry] = {}
    for entry in entries:
        post = entry.post
        if not post.external_id:
            parts = (
                wording(post.text),
                post.split,
                post.author,
                post.thread,
                post.article,
                post.link,
            )
            when = post.posted_at.isoformat() if post.posted_at else post.metadata.get("time", "")
            digest = blake2b("\0".join([*parts, when]).encode(), digest_size=10).hexdigest()
            repeats[digest] += 1
            post.external_id = f"{digest}-{repeats[digest]}"
        first = by_id.setdefault(post.external_id, entry)
        if first.labels != entry.labels or not same_wording(first.post.text, post.text):
            raise file.refuse(
                _("The id “%(id)s” is also on line %(line)s, with another text or label.")
                % {"id": post.external_id, "line": first.line},
                entry.line,
            )
    return list(by_id.values())
