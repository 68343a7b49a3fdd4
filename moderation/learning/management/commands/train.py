from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from typing import Any

from classifiers.recipes import RECIPES
from moderation.common import commands
from moderation.learning import gate
from moderation.learning.retraining import train_here
from moderation.learning.versions import version_numbered


class Command(commands.Command):
    help = "Train a model on the stored labels, and make it live if it passes the gate."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--recipe", default="", choices=RECIPES, help="by default ensemble, or full with a GPU"
        )
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            type=_setting,
            dest="changes",
            metavar="NAME=VALUE",
            help="change one of the recipe's settings; may be repeated",
        )
        parser.add_argument(
            "--target", default="", metavar="SOURCE", help="tune for it, not for all own sources"
        )
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--force", action="store_true", help="even if nothing has changed")
        parser.add_argument("--promote", action="store_true", help="whatever the gate says")

    def handle(self, *, changes: list[tuple[str, str]], target: str, **options: Any) -> None:
        rest = {name: options[name] for name in ("recipe", "seed", "force", "promote")}
        result = train_here(settings=dict(changes), target=target, watch=self.note, **rest)
        version = version_numbered(result["version"])
        data, recipe = version.data, version.recipe
        state = "is live" if version.is_live else f"is not live (see: ghirbal promote {version.pk})"
        if not result["trained"]:
            self.stdout.write(f"Nothing has changed since version {version.pk}, which {state}.")
            return
        self.stdout.write(
            f"Version {version.pk} ({recipe}) {state}. It learned from {data['posts']:,} posts; "
            f"{data['left_out']:,} that repeat a held-out post were left out."
        )
        self.stdout.write(gate.explain(version.gate))
        if moved := data["moved_to_dev"]:
            self.stdout.write(f"Dev has too few labels, so {moved:,} of those posts joined it.")
        basis = "out-of-fold" if RECIPES[recipe].folds else "dev"
        for key, task in data["tasks"].items():
            if report := version.metrics.get(key):
                line = f"{basis} macro-F1 {report['macro_f1']:.1%} on {report['n']:,} posts"
                if target and task["tuned_on"] != "target":
                    line += f"; {target} has too few labels, so every source tuned it"
            else:
                line = "not trained: too few labels"
            self.stdout.write(f"{key}: {line}")
        for name, own in version.contributions.items():
            adds = ", ".join(f"{key} {100 * gain:+.1f}" for key, gain in own["adds"].items())
            self.stdout.write(
                f"{name}{'' if own['kept'] else ' (dropped)'} adds to average precision: {adds}"
            )
        lines = (line for found in version.findings.values() for line in _describe(found))
        for line in dict.fromkeys(lines):
            self.stdout.write(line)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write NAME=VALUE, not {text}")
    return name.strip().replace("-", "_"), value.strip()


def _describe(found: dict[str, Any]) -> Iterator[str]:
    for table in found.get("vectors", []):
        origin = table["file"] or "trained on the stored posts"
        yield f"{table['kind']}: {table['words']:,} words of size {table['size']}, {origin}"
    if space := found.get("isotropy"):
        measures = (f"{space[at]['measure']:.3g} {at}" for at in ("before", "after") if at in space)
        yield f"isotropy: {', '.join(measures)}"
    if trials := found.get("search"):
        best = max(trials, key=lambda trial: trial["merit"])
        chosen = " ".join(f"{name}={value}" for name, value in best["settings"].items())
        yield (
            f"search: average precision on dev {trials[0]['merit']:.1%} as given, and "
            f"{best['merit']:.1%} after {len(trials) - 1} trials, with {chosen}"
        )
