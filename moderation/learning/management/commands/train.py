from argparse import ArgumentParser
from typing import Any

from classifiers.recipes import DEFAULT_RECIPE, RECIPES
from moderation.common import commands
from moderation.learning.training import train_here


class Command(commands.Command):
    help = "Train a model on the stored labels, and make it live."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--recipe", default=DEFAULT_RECIPE, choices=RECIPES)
        parser.add_argument(
            "--target", default="", metavar="SOURCE", help="tune for it, not for all own sources"
        )
        parser.add_argument("--seed", type=int, default=0)

    def handle(self, *, recipe: str, target: str, seed: int, **options: Any) -> None:
        version = train_here(recipe=recipe, target=target, seed=seed, watch=self.note)
        data = version.data
        self.stdout.write(
            f"Version {version.pk} ({recipe}) is live. It learned from {data['posts']:,} posts; "
            f"{data['left_out']:,} that repeat a held-out post were left out."
        )
        for key, task in data["tasks"].items():
            if report := version.metrics.get(key):
                line = f"out-of-fold macro-F1 {report['macro_f1']:.1%} on {report['n']:,} posts"
                if target and task["tuned_on"] != "target":
                    line += f"; {target} has too few labels, so every source tuned it"
            else:
                line = "not trained: too few labels"
            self.stdout.write(f"{key}: {line}")
