import json
from argparse import ArgumentParser
from typing import Any

from classifiers.data import Task
from classifiers.evaluation import Estimate
from moderation.common import commands
from moderation.learning import evaluation
from moderation.learning.versions import version_numbered
from moderation.posts.models import Split
from moderation.posts.services import source_named


class Command(commands.Command):
    help = "Compare the live model with a source's labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--source", required=True, metavar="NAME")
        parser.add_argument("--split", default=Split.TEST.value, choices=Split.values)
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--model", type=int, metavar="N", help="a version but the live one")

    def handle(self, *, source: str, split: str, model: int | None, **options: Any) -> None:
        version = version_numbered(model)
        outcomes = evaluation.on_source(version=version, source=source_named(source), split=split)
        figures = {
            key: evaluation.all_figures(Task(key, tuple(own.report["classes"])), own.cells)
            for key, own in outcomes.items()
        }
        if options["json"]:
            tasks = {
                key: {
                    **o.report,
                    "trained_on": o.trained_on,
                    "tuned_on": o.tuned_on,
                    "cannot_judge": o.breakdown["cannot_judge"],
                    "figures": evaluation.as_json(figures[key]),
                }
                for key, o in outcomes.items()
            }
            whole = {"version": version.pk, "source": source, "split": split, "tasks": tasks}
            self.stdout.write(json.dumps(whole, ensure_ascii=False))
            return
        self.stdout.write(f"Version {version.pk} ({version.recipe}) on {source}, {split} split")
        for key, outcome in outcomes.items():
            self.stdout.write("\n" + "\n".join(_describe(key, outcome, figures[key])))


def _describe(
    key: str, outcome: evaluation.Outcome, figures: dict[str, Estimate | None]
) -> list[str]:
    report = outcome.report
    low, high = (100 * end for end in report["macro_f1_interval"])
    lines = [
        f"{key}: macro-F1 {100 * report['macro_f1']:.1f} "
        f"(95% interval {low:.1f} to {high:.1f}) on {report['n']:,} posts"
    ]
    others = {name: own for name, own in figures.items() if own and name != "macro_f1"}
    lines += [
        f"  {name.replace('_', ' '):<18}{100 * value:5.1f} ({100 * low:.1f} to {100 * high:.1f})"
        for name, (value, low, high) in others.items()
    ]
    if unjudged := outcome.breakdown["cannot_judge"]:
        lines.append(f"  It cannot judge {unjudged:,} of them, which count as not flagged.")
    if outcome.trained_on:
        lines.append(f"  The model trained on {outcome.trained_on:,} of them, which flatters it.")
    if outcome.tuned_on:
        lines.append(f"  The model was tuned on {outcome.tuned_on:,} of them, which flatters it.")
    width = max(7, *map(len, report["classes"])) + 2
    header: tuple[str, list[Any]] = ("label \\ model", report["classes"])
    for name, cells in [header, *zip(report["classes"], report["confusion"], strict=True)]:
        lines.append(f"  {name:<14}" + "".join(f"{cell:>{width}}" for cell in cells))
    return lines
