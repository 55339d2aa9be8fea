"""The geometry of the charts, which templates draw as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, groupby

from onetruth.monitor.bands import BandedSeries

WIDTH, HEIGHT = 640, 220
LEFT, RIGHT, TOP, BOTTOM = 64, 620, 12, 192
_MOST_LABELS = 4


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str
    value: float
    is_odd: bool = False
    run: int = 0
    """A line joins the marks of one run, and is broken where a value is missing."""


@dataclass(frozen=True)
class Chart:
    ticks: Sequence[tuple[float, str]]
    labels: Sequence[tuple[float, str]]
    lines: Sequence[Sequence[Mark]]
    bands: Sequence[str] = ()
    """The corners of polygons."""


class _Scale:
    def __init__(self, values: Sequence[float]) -> None:
        low, high = min(0, *values), max(0, *values)
        rough = (high - low or 1) / 4
        unit = 10.0 ** math.floor(math.log10(rough))
        self._step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        self._first = math.floor(low / self._step)
        self._last = max(math.ceil(high / self._step), self._first + 1)

    def y(self, value: float) -> float:
        share = (value / self._step - self._first) / (self._last - self._first)
        return round(BOTTOM - share * (BOTTOM - TOP), 1)

    def ticks(self) -> list[tuple[float, str]]:
        values = (number * self._step for number in range(self._first, self._last + 1))
        return [(self.y(value), _short(value)) for value in values]


def line_chart(days: Sequence[date], lines: Sequence[Sequence[float | None]]) -> Chart:
    scale = _Scale([value for line in lines for value in line if value is not None] or [0])
    labels, places = [day.isoformat() for day in days], _places(days)
    marks = [
        [
            Mark(x, scale.y(value), label, value, run=run)
            for x, label, value, run in zip(places, labels, line, accumulate(v is None for v in line), strict=True)
            if value is not None
        ]
        for line in lines
    ]
    known = sorted({(mark.x, mark.label) for line in marks for mark in line})
    return Chart(scale.ticks(), _spread([x for x, _ in known], [label for _, label in known]), marks)


def banded_chart(series: BandedSeries) -> Chart:
    days, labels = series.days, [day.day.isoformat() for day in series.days]
    scale = _Scale([value for day in days for value in (day.value, *(day.band or ()))])
    places, bands = _places([day.day for day in days]), []
    for has_band, run in groupby(zip(places, days, strict=True), lambda pair: pair[1].band is not None):
        edges = [(x, day.band) for x, day in run if has_band and day.band]
        corners = [*((x, band[1]) for x, band in edges), *((x, band[0]) for x, band in reversed(edges))]
        bands += [" ".join(f"{x},{scale.y(value)}" for x, value in corners)] * has_band
    drawn = zip(places, labels, days, strict=True)
    marks = [Mark(x, scale.y(day.value), label, day.value, day.anomalous) for x, label, day in drawn]
    return Chart(scale.ticks(), _spread(places, labels), [marks], bands)


def _places(days: Sequence[date]) -> list[float]:
    along = [day.toordinal() for day in days]
    if along[0] == along[-1]:
        return [(LEFT + RIGHT) / 2] * len(along)
    return [round(LEFT + 28 + (RIGHT - LEFT - 56) * (each - along[0]) / (along[-1] - along[0]), 1) for each in along]


def _spread(places: Sequence[float], labels: Sequence[str]) -> list[tuple[float, str]]:
    shown: list[tuple[float, str]] = []
    for x, label in zip(places, labels, strict=True):
        if not shown or x - shown[-1][0] >= (RIGHT - LEFT) / (_MOST_LABELS + 1):
            shown.append((x, label))
    return shown


def _short(value: float) -> str:
    for size, sign in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{sign}"
    return f"{value:g}"
