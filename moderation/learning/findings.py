"""What a version's members noted in training, shaped for the model page."""

from itertools import accumulate
from statistics import fmean
from typing import Any

from moderation.labels.models import Task
from moderation.learning.models import ModelVersion

_NETWORKS = {"cnn": "CNN", "blstm": "BLSTM", "bgru": "BGRU", "blstm_cnn": "BLSTM+CNN"}
# The plotting area of the convergence chart, in the units of its viewBox.
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 408, 12, 172


def for_page(version: ModelVersion) -> list[dict[str, Any]]:
    tasks = [task for task in Task.objects.all() if task.key in version.metrics]
    tables = {str(t): t for own in version.findings.values() for t in own.get("vectors", [])}
    return [
        {
            "vectors": [] if index else list(tables.values()),  # members share them
            "pruning": _pruning(found.get("pruning"), tasks),
            "stack": _stack(found.get("stack"), tasks, version.metrics)
            if len(version.contributions) < 2
            else None,
            "isotropy": _isotropy(found.get("isotropy")),
            "search": _search(found.get("search")),
        }
        for index, found in enumerate(version.findings.values())
    ]


def members(version: ModelVersion, tasks: list[Task]) -> dict[str, Any]:
    """What each member adds to the stack, for the tasks that could tell."""
    found = version.contributions
    judged = [task for task in tasks if any(task.key in own["adds"] for own in found.values())]
    rows = [
        {
            "name": name,
            "kept": own["kept"],
            "figures": [(own["alone"][task.key], own["adds"][task.key]) for task in judged],
        }
        for name, own in sorted(found.items(), key=lambda pair: -sum(pair[1]["adds"].values()))
    ]
    return {"tasks": judged, "rows": rows} if rows else {}


def _pruning(kept: dict[str, dict[str, float]] | None, tasks: list[Task]) -> list[Any]:
    return [
        (task, [f"{kept[task.key].get(kind, 0):.0%}" for kind in ("word", "char")])
        for task in tasks
        if kept
    ]


def _stack(found: dict[str, Any] | None, tasks: list[Task], metrics: dict[str, Any]) -> Any:
    if not found:
        return None
    by_task = [found[task.key]["networks"] for task in tasks]
    return {
        "tasks": tasks,
        "rows": [
            (name, len(by_task[0][kind]), [fmean(own[kind]) for own in by_task])
            for kind, name in _NETWORKS.items()
            if kind in by_task[0]
        ],
        "whole": [metrics[task.key]["macro_f1"] for task in tasks],
    }


def _isotropy(found: dict[str, Any] | None) -> Any:
    if not found:
        return None

    def space(name: str) -> dict[str, Any]:
        measure, points = found[name]["measure"], found[name]["points"]
        dots = [
            (round(95 * x), round(-95 * y), common)
            for (x, y), common in zip(points, found["common"], strict=True)
        ]
        return {"name": name, "measure": f"{measure:.3g}", "dots": dots}

    return found | {"spaces": [space(name) for name in ("before", "after") if name in found]}


def _search(trials: list[dict[str, Any]] | None) -> Any:
    if not trials:
        return None
    merits = [trial["merit"] for trial in trials]
    best = merits.index(max(merits))
    # A few hopeless trials would flatten the rest, so they sit on the axis.
    high = min(1.0, merits[best] + 0.002)
    low = max(0.0, min(merits[0], sorted(merits)[len(merits) // 10]) - 0.002)

    def at(index: int, merit: float) -> tuple[int, int]:
        across, up = index / max(len(merits) - 1, 1), max(merit - low, 0) / (high - low)
        return round(_LEFT + across * (_RIGHT - _LEFT)), round(_BOTTOM - up * (_BOTTOM - _TOP))

    so_far = [at(index, merit) for index, merit in enumerate(accumulate(merits, max))]
    return {
        "count": len(trials) - 1,
        "first": merits[0],
        "best": merits[best],
        "low": low,
        "high": high,
        "dots": [at(index, merit) for index, merit in enumerate(merits)],
        "path": f"M{so_far[0][0]} {so_far[0][1]}" + "".join(f"H{x}V{y}" for x, y in so_far[1:]),
        "rows": [
            (name, given, trials[best]["settings"][name])
            for name, given in sorted(trials[0]["settings"].items())
        ],
    }
