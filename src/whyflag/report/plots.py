"""Plots as inline SVG, coloured by the page's style sheet so that they suit light and dark."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import ceil, floor, isfinite, log10
from typing import Any, NamedTuple

from markupsafe import Markup

from whyflag.report.page import environment, figure

COLOURS = 8

_WIDTH, _HEIGHT = 640, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 620, 16, 350
_LETTER, _LINE = 7.8, 16  # about the room that a name takes
_LONGEST_NAME = 36
_ROW = 24
_LEAST_RANGE = 0.25  # or a lone point, or a trifling gap, would fill the plot

Range = Sequence[float]  # low and high


class Point(NamedTuple):
    name: str
    x: float
    y: float
    x_interval: Range | None = None
    y_interval: Range | None = None
    series: int = 0  # chooses the colour


class Bar(NamedTuple):
    name: str
    value: float
    interval: Range | None = None
    series: int = 0


class Axis:
    """Round ticks that cover some values, and where a value falls between two coordinates."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        known = [value for value in values if isfinite(value)] or [0.0]
        low, high = min(known), max(known)
        if high - low < 1e-9:
            high = low + 0.1
        unit = 10.0 ** floor(log10((high - low) / 6))
        step = next(n * unit for n in (1, 2, 5, 10) if (high - low) / (n * unit) <= 6.001)
        steps = range(floor(low / step + 1e-9), ceil(high / step - 1e-9) + 1)
        self.ticks = [round(n * step, 12) for n in steps]
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def scatter(points: Sequence[Point], *, x_title: str, y_title: str) -> Markup:
    """Named points, with a whisker for each interval."""
    x = Axis(_padded(v for p in points for v in (p.x, *(p.x_interval or ()))), _LEFT, _RIGHT)
    y = Axis(_padded(v for p in points for v in (p.y, *(p.y_interval or ()))), _BOTTOM, _TOP)
    names = _place_names([(_short(p.name), x(p.x), y(p.y)) for p in points])
    return _draw("scatter", zip(points, names, strict=True), x, y, x_title, y_title)


def lines(
    series: Mapping[str, Sequence[tuple[float, float]]], *, x_title: str, y_title: str
) -> Markup:
    """A line through the points of each series, and a legend."""
    x = Axis((x for points in series.values() for x, _ in points), _LEFT, _RIGHT)
    y = Axis((y for points in series.values() for _, y in points), _BOTTOM, _TOP)
    return _draw("lines", series, x, y, x_title, y_title)


def bars(
    rows: Sequence[Bar],
    *,
    title: str,
    show: Callable[[float], str] = figure,
    least: float = 0.0,
    most: float = 0.0,
) -> Markup:
    """A level bar for each row. `show` writes a value, and the axis takes in `least` and `most`."""
    rows = [row._replace(name=_short(row.name)) for row in rows if isfinite(row.value)]
    left = 16 + _LETTER * max((len(row.name) for row in rows), default=0)
    values = (value for row in rows for value in (row.value, *(row.interval or ())))
    x = Axis([0.0, least, most, *values], left, _RIGHT - 60)
    return _draw("bars", rows, x, title, show, _ROW)


def _draw(macro: str, *arguments: Any) -> Markup:
    sizes = {"width": _WIDTH, "height": _HEIGHT, "colours": COLOURS}
    macros = environment().get_template("plots.html").make_module(sizes)
    return Markup(getattr(macros, macro)(*arguments))


def _short(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _padded(values: Iterable[float]) -> list[float]:
    known = list(values) or [0.0]
    low, high = min(known), max(known)
    room = max(0.04 * (high - low), (_LEAST_RANGE - (high - low)) / 2)
    # Shares get no axis below 0 or above 1.
    return [max(low - room, 0) if low >= 0 else low, min(high + room, 1) if high <= 1 else high]


def _place_names(points: Sequence[tuple[str, float, float]]) -> list[tuple[str, float, float]]:
    """Each name with its left end and baseline: near its point, and clear of the rest."""
    taken = [(x - 6, y - 6, x + 6, y + 6) for _, x, y in points]
    placed = []
    for name, x, y in points:
        width = _LETTER * len(name)
        heights = (-7, 17, -7 - _LINE, 17 + _LINE, -7 - 2 * _LINE, 17 + 2 * _LINE)
        corners = ((x + dx, y + dy) for dy, dx in product(heights, (8, -8 - width)))
        boxes = [(left, base - _LINE + 3, left + width, base + 2) for left, base in corners]
        box = min(boxes, key=lambda box: _clashes(box, taken))
        taken.append(box)
        placed.append((name, round(box[0], 1), round(box[3] - 2, 1)))
    return placed


def _clashes(box: Sequence[float], taken: Iterable[Sequence[float]]) -> int:
    left, top, right, bottom = box
    outside = left < _LEFT or right > _WIDTH or top < 0 or bottom > _BOTTOM
    overlaps = (left < r and x < right and top < b and y < bottom for x, y, r, b in taken)
    return 10 * outside + sum(overlaps)
