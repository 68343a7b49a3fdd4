"""Reads a file as posts and labels. The whole file is checked before anything is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from django.utils.translation import gettext as _

from moderation.common.errors import Refused
from moderation.exchange import reimporting, vocabulary
from moderation.exchange.columns import given_columns, guess
from moderation.exchange.dates import read_time
from moderation.exchange.files import File, Row
from moderation.exchange.tables import Table, read_table
from moderation.exchange.vocabulary import ANY_OTHER, METADATA, SKIP, Meanings, fold, parts_of
from moderation.labels.models import Task
from moderation.posts.services import MAX_ID, MAX_TEXT, Incoming, same_wording, storable, wording

_MAX_PROBLEMS = 10
_NONE: Mapping[str, str] = {}  # shared, since a million empty ones would take 64 MB

Understood = dict[str, Mapping[str, str] | None]  # as `Meanings`, with None for a rejected value


@dataclass(slots=True)
class Entry:
    row: Row
    post: Incoming
    labels: Mapping[str, str]

    @property
    def line(self) -> int:
        return self.row.line


@dataclass(frozen=True)
class Layout:
    """What a person, or a corpus's description, says about a file."""

    columns: Sequence[str] = ()  # by position; otherwise from the header
    split: str = ""
    label_files: Mapping[str, File] = field(default_factory=dict)
    meanings: Mapping[str, Meanings] | None = None  # by label column; otherwise the usual words
    # Besides those: a column, a value, and what it means, such as "yes,hate=no". None rejects it.
    values: Sequence[tuple[str, str, str | None]] = ()
    first_is_header: bool | None = None  # where the header is not one that Ghirbal knows
    skips_bad_rows: bool = False


@dataclass
class Reading:
    """The rows of a file that could be read, and the others."""

    file: File
    skips_bad_rows: bool
    header: list[str] | None = None
    entries: list[Entry] = field(default_factory=list)
    rejected: list[Row] = field(default_factory=list)
    new_tasks: list[Task] = field(default_factory=list)  # unsaved

    def reject(self, row: Row, cause: str) -> None:
        self.rejected.append(row._replace(fault=cause))
        if not self.skips_bad_rows and len(self.rejected) == _MAX_PROBLEMS:
            self.check()

    def check(self) -> None:
        if self.rejected and not (self.skips_bad_rows and self.entries):
            shown = self.rejected[:_MAX_PROBLEMS]
            lines = [str(self.file.refuse(row.fault, row.line)) for row in shown]
            more = [_("There may be more.")] * (len(shown) == _MAX_PROBLEMS)
            raise Refused("\n".join(lines + more))


class _BadRow(Exception):
    pass


def no_posts() -> str:
    return _("The file holds no posts.")


def open_table(file: File, width: int | None = None) -> tuple[Table, list[Task]]:
    """Also returns the tasks: those of this home, and any that an export brings."""
    tasks = list(Task.objects.all())
    table = read_table(file, names=vocabulary.column_names(tasks), width=width)
    if reimporting.is_export(table):
        table, new = reimporting.restored(file, table, tasks)
        tasks += new
    return table, tasks


def read_entries(file: File, layout: Layout, *, with_labels: bool = True) -> list[Entry]:
    return read(file, layout, with_labels=with_labels).entries


def read(file: File, layout: Layout, *, with_labels: bool = True) -> Reading:
    """One entry for each good row that is not blank, though its text may be."""
    table, tasks = open_table(file, len(layout.columns) or None)
    labels, rows = _meanings(layout, tasks), table.rows
    if not rows:
        raise file.refuse(no_posts())
    # Labels that go line by line would slip if a row were left out.
    reading = Reading(file, layout.skips_bad_rows and not layout.label_files, table.header)
    reading.new_tasks = [task for task in tasks if task._state.adding]
    if layout.columns:
        columns, is_header = given_columns(file, layout.columns, labels), layout.first_is_header
        if is_header is None:
            is_header = _is_a_header(rows[0], columns, labels)
        if table.header is None and is_header:
            reading.header, rows = rows[0].cells, rows[1:]
    else:
        columns, questions = guess(table, tasks if with_labels else [])
        if questions:
            raise file.refuse(questions[0])
    if not with_labels:
        columns = [name if name in ("id", "text") else SKIP for name in columns]

    for row in rows:
        try:
            if row.cells != reading.header:  # files that were joined repeat it
                reading.entries.append(_entry(row, columns, labels, layout.split))
        except _BadRow as problem:
            reading.reject(row, str(problem))
    reading.check()
    for column, label_file in layout.label_files.items():
        if column not in labels:
            raise label_file.refuse(_("There is no task named “%(name)s”.") % {"name": column})
        _add_label_file(label_file, reading.entries, column, labels[column])
    return reading


def _meanings(layout: Layout, tasks: Sequence[Task]) -> dict[str, Understood]:
    given = vocabulary.label_columns(tasks) if layout.meanings is None else layout.meanings
    found: dict[str, Understood] = {
        column: {fold(value): said for value, said in values.items()}
        for column, values in given.items()
    }
    classes = {task.key: task.spec.classes for task in tasks}
    for column, value, meaning in layout.values:
        if column not in found:
            raise Refused(_("There is no task named “%(name)s”.") % {"name": column})
        parts = [part.strip().rpartition("=") for part in (meaning or SKIP).split(",")]
        said = {key or column: answer for key, _sign, answer in parts if answer != SKIP}
        for key, answer in said.items():
            if answer not in classes.get(key, ()):
                raise Refused(
                    _("“%(value)s” is not an answer to “%(task)s”.")
                    % {"value": answer, "task": key}
                )
        found[column][fold(value)] = None if meaning is None else said
    return found


def _is_a_header(row: Row, columns: list[str], labels: Mapping[str, Understood]) -> bool:
    """For a header in words of its own: one word where the text is, and no label anywhere."""
    cells = dict(zip(columns, row.cells, strict=False))
    found = [fold(cell) in labels[name] for name, cell in cells.items() if name in labels]
    return bool(found) and not any(found) and len(cells.get("text", "").split()) == 1


def _entry(row: Row, columns: list[str], labels: Mapping[str, Understood], split: str) -> Entry:
    if row.fault:
        raise _BadRow(row.fault)
    if len(row.cells) < len(columns) or any(map(str.strip, row.cells[len(columns) :])):
        raise _BadRow(
            _("Cells in this row: %(found)s. Columns: %(expected)s. A text may lack its quotes.")
            % {"found": len(row.cells), "expected": len(columns)}
        )
    details = {}
    entry = Entry(row, post := Incoming("", split=split), _NONE)
    for column, cell in zip(columns, row.cells, strict=False):
        if column == SKIP or not cell.strip():
            continue
        cell = storable(cell)
        if len(cell) > (limit := MAX_ID if column == "id" else MAX_TEXT):
            raise _BadRow(
                _("“%(name)s” is over the limit of %(limit)s characters.")
                % {"name": column.removeprefix(METADATA), "limit": limit}
            )
        if column == "text":
            post.text = cell
        elif column in labels:
            entry.labels = {**entry.labels, **_meaning(cell, column, labels[column])}
        elif column == "id":
            post.external_id = cell.strip()
        elif column == "split":
            if fold(cell) not in vocabulary.SPLITS:
                raise _BadRow(_("The split must be train, dev or test."))
            post.split = split or vocabulary.SPLITS[fold(cell)]
        elif column == "time":
            post.posted_at = read_time(cell)
            if post.posted_at is None:
                details["time"] = cell
        elif column.startswith(METADATA):
            details[storable(column.removeprefix(METADATA))] = cell
        else:
            setattr(post, column, cell.strip())
    post.metadata = details or _NONE
    return entry


def _meaning(cell: str, column: str, meanings: Understood) -> Mapping[str, str]:
    whole = fold(cell[:100])
    said: dict[str, str] = {}
    for part in [cell] if whole in meanings else parts_of(cell):
        own = meanings.get(fold(part[:100]), meanings.get(ANY_OTHER))
        if own is None or any(said.get(key, value) != value for key, value in own.items()):
            raise _BadRow(
                _("“%(value)s” is not a label that Ghirbal knows for “%(name)s”.")
                % {"value": cell.strip()[:40], "name": column}
            )
        said |= own
    return said


def _add_label_file(file: File, entries: list[Entry], column: str, meanings: Understood) -> None:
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
            said = _meaning(row.cells[1] if paired else " ".join(row.cells), column, meanings)
            entry.labels = {**entry.labels, **said}
        except _BadRow as problem:
            raise file.refuse(str(problem), row.line) from None


def _is_plain_label(row: Row, meanings: Understood) -> bool:
    """A task's own name is a label too, but as a spare first row it is a header."""
    name = fold(row.cells[0])
    return name in meanings and name not in {
        fold(task) for said in meanings.values() for task in said or ()
    }


def identify(reading: Reading) -> list[Entry]:
    """The entries that have text, each with an id that no other has.

    A post with no id gets one from its content, so that importing it again adds nothing, while
    equal posts in one file stay separate.
    """
    repeats: Counter[str] = Counter()
    by_id: dict[str, Entry] = {}
    for entry in (entry for entry in reading.entries if entry.post.text):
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
            cause = _("The id “%(id)s” is also on line %(line)s, with another text or label.")
            reading.reject(entry.row, cause % {"id": post.external_id, "line": first.line})
    reading.check()
    return list(by_id.values())
