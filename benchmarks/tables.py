"""Formats measured figures, and writes them into the manual."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from classifiers.data import Task
from classifiers.evaluation import Report, report

DOCS = Path(__file__).parent.parent / "docs"
Row = Sequence[object]
Tables = Iterator[tuple[str, list[Row]]]  # a name, and its rows with the header first


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


def figure(task: Task, truth: Any, verdicts: Any) -> str:
    return interval(report(task, truth, verdicts))


def interval(found: Report) -> str:
    low, high = (100 * end for end in found["macro_f1_interval"])
    return f"**{100 * found['macro_f1']:.1f}** ({low:.1f} to {high:.1f})"


def spread(shares: Sequence[float]) -> str:
    return f"{100 * fmean(shares):.1f}" + (f" ± {100 * stdev(shares):.1f}" if shares[1:] else "")


def write(name: str, rows: list[Row], page: Path) -> None:
    """Replace the table that follows the comment `<!-- name -->`."""
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(table, flush=True)
    mark = f"<!-- {name} -->\n"
    page.write_text(
        re.sub(re.escape(mark) + r"(\|.*\n)*", lambda _: mark + table, page.read_text())
    )
