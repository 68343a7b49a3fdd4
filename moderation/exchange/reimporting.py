"""Turns one of Ghirbal's own exports back into a plain table of posts and labels."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from moderation.common import jsons
from moderation.common.sheets import unguarded
from moderation.exchange.exporting import MARK, MORE, POST, TASKS
from moderation.exchange.files import File, Row
from moderation.exchange.tables import Table
from moderation.exchange.vocabulary import METADATA
from moderation.labels.models import Task
from moderation.posts.services import MAX_ID


def is_export(table: Table) -> bool:
    return MARK in (table.header or ())


def restored(file: File, table: Table, tasks: Sequence[Task]) -> tuple[Table, list[Task]]:
    """Also returns, unsaved, the tasks that it brings. Scores and decisions are left behind."""
    header = table.header or []
    posts = [_cells(header, row, table.is_delimited) for row in table.rows if not row.fault]
    if len({post.get("source") for post in posts}) > 1:  # their ids could collide
        for post in posts:
            joined = f"{post.get('source')}:{post.get('id')}"
            post["id"] = joined if len(joined) <= MAX_ID else f"{MARK}:{post.get(MARK)}"
    known = {task.key for task in tasks}
    brought = next((_tasks(file, post[TASKS]) for post in posts if post.get(TASKS)), [])
    new = [task for task in brought if task.key not in known]
    kept = [name for name in header if "." not in name and name not in ("source", "")]
    for name in set(kept) - {*POST, *known, *(task.key for task in new)}:
        if any(post.get(name) for post in posts):
            raise file.refuse(_("There is no task named “%(name)s”.") % {"name": name})
        kept.remove(name)
    kept += list({name: None for post in posts for name in post if name.startswith(METADATA)})
    cells = ([post.get(name, "") for name in kept] for post in posts)
    return Table(
        kept, [row if row.fault else Row(row.line, next(cells)) for row in table.rows]
    ), new


def _cells(header: list[str], row: Row, is_guarded: bool) -> dict[str, str]:
    cells = list(map(unguarded, row.cells)) if is_guarded else row.cells
    post = dict(zip(header, cells, strict=False))
    if f"{MORE}1" in header:
        for name, rest in _object("".join(cells[header.index(f"{MORE}1") :])).items():
            post[name] = post.get(name, "") + rest
    details = _object(post.get("post.details", ""))
    return post | {METADATA + name: value for name, value in details.items()}


def _object(text: str) -> dict[str, str]:
    with suppress(ValueError, AttributeError):
        return {name: str(value) for name, value in jsons.loads(text or "{}").items()}
    return {}


def _tasks(file: File, text: str) -> list[Task]:
    def names(given: Any) -> dict[str, str]:
        return {c: str(given[c])[:40] for c in ("en", "ar") if c in given} or {"en": "?"}

    try:
        return [
            Task(
                key=str(own["key"]),
                names=names(own["names"]),
                classes=[
                    {"key": str(c["key"]), "names": names(c["names"])} for c in own["classes"]
                ],
                implies_id=own["implies_id"] and str(own["implies_id"]),
                parent_id=own["parent_id"] and str(own["parent_id"]),
            )
            for own in jsons.loads(text)
        ]
    except (ValueError, TypeError, KeyError) as error:
        raise file.refuse(_("The column “%(name)s” is damaged.") % {"name": TASKS}) from error
