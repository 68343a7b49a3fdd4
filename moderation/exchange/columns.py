"""Works out what each column of a table is. It asks rather than guesses."""

from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from moderation.exchange import vocabulary
from moderation.exchange.files import File
from moderation.exchange.tables import Table, usual_width
from moderation.exchange.vocabulary import FIELDS, LABEL_OF, LABELS, METADATA, SKIP, fold, parts_of
from moderation.labels.models import Task


def given_columns(file: File, columns: Sequence[str], labels: Collection[str]) -> list[str]:
    """Check the columns that a person named."""
    known = [*FIELDS, *labels]
    for name in columns:
        if name not in (*known, SKIP) and not name.startswith(METADATA):
            raise file.refuse(
                _("“%(name)s” is not a kind of column. Use these: %(known)s.")
                % {"name": name, "known": ", ".join([*known, f"{METADATA}NAME", SKIP])}
            )
        if name not in (SKIP, LABELS) and columns.count(name) > 1:
            raise file.refuse(_("The column “%(name)s” is named twice.") % {"name": name})
    if "text" not in columns:
        raise file.refuse(_("One of the columns must be “text”."))
    return list(columns)


def too_many(most: int) -> str:
    return _("The file has over %(most)s columns. Delete those that you do not need.") % {
        "most": most
    }


def guess(table: Table, tasks: Sequence[Task]) -> tuple[list[str], list[str]]:
    """Each column's kind, or "" where that must be asked; and the questions.

    With no `tasks`, label columns are not read.
    """
    names = vocabulary.column_names(tasks)
    no_text = _(
        "No column is headed “text”. Add a header row, or name the columns in order, "
        "for example: id,text,offensive"
    )
    if table.header is None:
        is_lines = all(len(row.cells) == 1 for row in table.rows)
        if is_lines and fold(table.rows[0].cells[0][:100]) not in filter(str.isascii, names):
            return ["text"], []
        return [""] * usual_width(table.rows), [no_text]
    folded = [fold(name) for name in table.header]
    columns: list[str] = []
    questions, taken, doubled = [], set(), set()
    for index, name in enumerate(table.header):
        column = None if name.startswith(METADATA) else names.get(folded[index])
        # A column with the field's own name outranks its synonyms.
        if column and folded[index] != fold(column) and fold(column) in folded:
            column = None
        if column in taken and column in FIELDS and column not in ("text", "id"):
            column = None
        elif column in taken:
            doubled.add(column)
            message = _("Two columns could be “%(name)s”. Rename one, or name the columns.")
            questions.append(message % {"name": column})
        if column is None:
            column = METADATA + (name.removeprefix(METADATA).strip() or str(index + 1))
            column += f" ({index + 1})" if column in taken else ""
        columns.append(column)
        taken.add(column)
    if "text" not in taken:
        questions.append(no_text)
    has_labels = any(task.key in taken for task in tasks)
    for index, name in enumerate(table.header if tasks else []):
        is_unnamed = folded[index] in vocabulary.UNNAMED_LABELS and not name.startswith(METADATA)
        if name.startswith(LABEL_OF) or (is_unnamed and not has_labels):
            columns[index] = _task_of(table, index, tasks, columns)
            if not columns[index]:
                message = _(
                    "It is not clear what “%(name)s” labels. Head it with one of %(tasks)s, "
                    "or name the columns."
                )
                questions.append(message % {"name": name, "tasks": ", ".join(t.key for t in tasks)})
    return ["" if column in doubled else column for column in columns], questions


def _task_of(table: Table, index: int, tasks: Sequence[Task], columns: list[str]) -> str:
    """For a column headed "label", the task that its values name."""
    cells = {row.cells[index][:100] for row in table.rows if index < len(row.cells)}
    if not (values := {fold(part) for cell in cells for part in parts_of(cell)}):
        return columns[index]
    known = vocabulary.label_columns(tasks)
    named = [
        task.key
        for task in tasks
        if values & set(vocabulary.own_values(task)) and values <= set(known[task.key])
    ]
    if len(named) == 1 and named[0] not in columns:
        return named[0]
    return LABELS if values <= set(known[LABELS]) else ""


def split_names(typed: str) -> list[str]:
    """A list of columns as someone types it."""
    names = [name.strip() for name in typed.replace("،", ",").split(",")] if typed.strip() else []
    return [name if name.startswith(METADATA) else name.lower() for name in names]
