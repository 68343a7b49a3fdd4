"""Points for the SVG in `parts/plot.html`."""

from dataclasses import dataclass, field

import numpy as np

from classifiers.data import Floats

# The plotting area, in the units of the viewBox.
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 308, 10, 200


@dataclass(frozen=True)
class Dot:
    x: int
    y: int
    title: str = ""
    hollow: bool = False


@dataclass
class Plot:
    title: str
    across: str
    up: str
    x_range: tuple[float, float] = (0, 1)
    y_range: tuple[float, float] = (0, 1)
    x_ticks: tuple[str, str] = ("0", "100")
    y_ticks: tuple[str, str] | None = None  # by default the range, as percentages
    diagonal: bool = False
    path: str = ""
    dots: list[Dot] = field(default_factory=list)

    def line(self, points: Floats) -> None:
        placed = dict.fromkeys(self._place(x, y) for x, y in points.tolist())
        self.path = "M" + "L".join(f"{x} {y}" for x, y in placed)

    def dot(self, x: float, y: float, title: str = "", *, hollow: bool = False) -> None:
        self.dots.append(Dot(*self._place(x, y), title, hollow))

    def _place(self, x: float, y: float) -> tuple[int, int]:
        across = np.interp(x, self.x_range, (_LEFT, _RIGHT))
        return round(across), round(np.interp(y, self.y_range, (_BOTTOM, _TOP)))
