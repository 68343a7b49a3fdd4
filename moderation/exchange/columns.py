"""Works out what each column of a table is. It asks rather than guesses."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from moderation.exchange import vocabulary
from moderation.exchange.files import File
from moderation.exchange.tables import Table
from moderation.exchange.vocabulary import FIELDS, METADATA, SKIP, Meanings, fold
from moderation.labels.models import Task


def given_columns(file: File, columns: Sequence[str], labels: Mapping[str, Meanings]) -> list[str]:
    """Check the columns that a person named."""
    known = [*FIELDS, *labels]
    for name in columns:
        if name not in (*known, SKIP) and not name.startswith(METADATA):
            raise file.refuse(
                _("“%(name)s” is not a kind of column. Use these: %(known)s.")
                % {"name": name, "known": ", ".join([*known, f"{METADATA}NAME", SKIP])}
            )
        if name != SKIP and columns.count(name) > 1:
            raise file.refuse(_("The column “%(name)s” is named twice.") % {"name": name})
    if "text" not in columns:
        raise file.refuse(_("One of the columns must be “text”."))
    return list(columns)


def header_columns(file: File, table: Table, tasks: Sequence[Task]) -> list[str]:
    """With no `tasks`, label columns are not read."""
    names = vocabulary.column_names(tasks)
    is_lines = table.header is None and all(len(row.cells) == 1 for row in table.rows)
    if is_lines and fold(table.rows[0].cells[0][:100]) not in filter(str.isascii, names):
        return ["text"]
    folded = [fold(name) for name in table.header or []]
    columns: list[str] = []
    for index, name in enumerate(table.header or []):
        column = names.get(folded[index])
        # A column with the field's own name outranks its synonyms.
        if column and folded[index] != fold(column) and fold(column) in folded:
            column = None
        if column in columns:
            if column in ("text", "id") or column not in FIELDS:
                raise file.refuse(
                    _("Two columns could be “%(name)s”. Rename one, or name the columns.")
                    % {"name": column}
                )
            column = None
        if column is None:
            column = METADATA + (name.strip() or str(index + 1))
            column += f" ({index + 1})" if column in columns else ""
        columns.append(column)
    if "text" not in columns:
        raise file.refuse(
            _(
                "No column is headed “text”. Add a header row, or name the columns in order, "
                "for example: id,text,offensive"
            )
        )
    if tasks and not any(task.key in columns for task in tasks):
        for index, name in enumerate(folded):
            if name in vocabulary.UNNAMED_LABELS:
                columns[index] = _task_of(file, table, index, tasks, columns)
    return columns


def _task_of(
    file: File, table: Table, index: int, tasks: Sequence[Task], columns: list[str]
) -> str:
    """For a column headed "label", the task that its values name."""
    values = {fold(row.cells[index]) for row in table.rows if index < len(row.cells)} - {""}
    if not values:
        return columns[index]
    named = [
        task.key
        for task in tasks
        if values & set(vocabulary.own_values(task)) and values <= set(vocabulary.meanings(task))
    ]
    if len(named) == 1 and named[0] not in columns:
        return named[0]
    raise file.refuse(
        _(
            "It is not clear what “%(name)s” labels. Head it with one of %(tasks)s, "
            "or name the columns."
        )
        % {"name": columns[index].removeprefix(METADATA), "tasks": ", ".join(t.key for t in tasks)}
    )


def split_names(typed: str) -> list[str]:
    """A list of columns as someone types it."""
    names = [name.strip() for name in typed.replace("،", ",").split(",")] if typed.strip() else []
    return [name if name.startswith(METADATA) else name.lower() for name in names]
