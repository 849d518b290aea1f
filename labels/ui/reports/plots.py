"""Line plots, laid out here and drawn by the template as inline SVG."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

LEFT, RIGHT, TOP, BOTTOM = 52, 388, 10, 250
TICKS = 5

Point = Sequence[float]


class Plot(NamedTuple):
    title: str
    x_name: str
    y_name: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[tuple[str, str]]
    """Each line's name and its points."""
    marker: float | None


def line_plot(
    title: str,
    axes: tuple[str, str],
    lines: Mapping[str, Sequence[Point]],
    *,
    marker: float | None = None,
) -> Plot:
    """Lay out a plot whose axes are both shares. `marker` draws an upright line at that x."""
    xs, ys = zip(*(point for line in lines.values() for point in line), strict=True)
    widest, low = float(max(*xs, 0.01)), float(min(ys))
    height = max(float(max(ys)) - low, 0.01)

    def across(x: float) -> float:
        return round(LEFT + x / widest * (RIGHT - LEFT), 1)

    def down(y: float) -> float:
        return round(BOTTOM - (y - low) / height * (BOTTOM - TOP), 1)

    parts = [step / TICKS for step in range(TICKS + 1)]
    digits = 0 if height > 0.1 else 1
    return Plot(
        title,
        *axes,
        [(across(part * widest), f"{part * widest:.0%}") for part in parts],
        [(down(low + part * height), f"{low + part * height:.{digits}%}") for part in parts],
        [
            (name, " ".join(f"{across(x)},{down(y)}" for x, y in line))
            for name, line in lines.items()
        ],
        None if marker is None else across(marker),
    )
