"""Turns a table's days into the series that are watched, each with what counts as a tiny change in it."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from onetruth.monitor.baselines import Point, Scale

_FEWEST_ROWS = 20
_ROWS = Scale(share=0.25, amount=10, is_count=True)
_NULLS = Scale(share=0.5, amount=0.03)
_UNIQUENESS = Scale(share=0.25, amount=0, falls_only=True)
_DISTINCT = Scale(share=0.5, amount=1, is_count=True, falls_only=True)
_MEAN_SHARE, _MEAN_DEVIATIONS = 0.1, 0.1
_IDENTIFIER = re.compile(r"(^|_)(id|key|code|number|no|year|month|week|day)$", re.IGNORECASE)


@dataclass(frozen=True)
class Figures:
    """A column's, over `rows` rows."""

    rows: float
    null_rate: float
    distinct: float
    uniqueness: float
    """The share of its values that are distinct."""
    mean: float | None = None
    stddev: float | None = None


@dataclass(frozen=True)
class Day:
    day: date
    rows: float
    columns: Mapping[str, Figures] = field(default_factory=dict)
    is_whole: bool = True


@dataclass(frozen=True)
class Series:
    metric: str
    column: str | None
    points: Sequence[Point]
    scale: Scale


def series_of_arrivals(days: Sequence[Day], key: Collection[str]) -> Iterator[Series]:
    """For days that each hold the rows that came then."""
    yield Series("rows_arrived", None, [Point(day.day, day.rows, is_whole=day.is_whole) for day in days], _ROWS)
    yield from _of_columns(days, key)


def series_of_table(days: Sequence[Day], key: Collection[str], today: date) -> Iterator[Series]:
    """For days that each hold the whole table as it then was."""
    yield Series("row_count", None, [Point(day.day, day.rows) for day in days], _ROWS)
    steps = [
        Point(day.day, day.rows - before.rows, is_whole=day.day < today)
        for before, day in pairwise(days)
        if day.day - before.day == timedelta(days=1)
    ]
    # In a table that keeps its history, a day's fault is a tiny share of the whole.
    rises, falls = sum(step.value > 0 for step in steps), sum(step.value < 0 for step in steps)
    if 2 * rises > len(steps) and 10 * falls < len(steps) and steps[-1].day == days[-1].day:
        yield Series("rows_added", None, steps, _ROWS)
    yield from _of_columns(days, key)


def pooled(parts: Sequence[Figures]) -> Figures:
    """The figures of a day that had several deliveries."""
    present = [part.rows * (1 - part.null_rate) for part in parts]

    def weighted(values: Sequence[float | None]) -> float | None:
        pairs = [(value, weight) for value, weight in zip(values, present, strict=True) if value is not None and weight]
        return sum(value * weight for value, weight in pairs) / sum(w for _, w in pairs) if pairs else None

    rows = sum(part.rows for part in parts)
    return Figures(
        rows=rows,
        null_rate=1 - sum(present) / rows,
        distinct=max(part.distinct for part in parts),
        uniqueness=weighted([part.uniqueness for part in parts]) or 0,
        mean=weighted([part.mean for part in parts]),
        stddev=weighted([part.stddev for part in parts]),
    )


def _of_columns(days: Sequence[Day], key: Collection[str]) -> Iterator[Series]:
    for name in next((day.columns for day in reversed(days) if day.columns), ()):
        own = [(day, day.columns[name]) for day in days if name in day.columns]
        if not (own := [(day, figures) for day, figures in own if figures.rows >= _FEWEST_ROWS]):
            continue
        usual = median(figures.null_rate for _, figures in own)
        nulls = [
            Point(day.day, f.null_rate, math.sqrt(max(usual * (1 - usual), 1 / f.rows) / f.rows)) for day, f in own
        ]
        yield Series("null_rate", name, nulls, _NULLS)

        if not (own := [(day, f) for day, f in own if f.rows * (1 - f.null_rate) >= _FEWEST_ROWS]):
            continue
        if median(figures.uniqueness for _, figures in own) >= 0.5:
            yield Series("uniqueness", name, [Point(day.day, f.uniqueness) for day, f in own], _UNIQUENESS)
        else:
            distinct = [Point(day.day, f.distinct, is_whole=day.is_whole) for day, f in own]
            yield Series("distinct_count", name, distinct, _DISTINCT)

        # The mean of an identifier or a date's part says nothing.
        if name not in key and not _IDENTIFIER.search(name):
            spread = median(figures.stddev or 0 for _, figures in own)
            means = [
                Point(day.day, f.mean, spread / math.sqrt(f.rows * (1 - f.null_rate)))
                for day, f in own
                if f.mean is not None
            ]
            if means:
                yield Series("mean", name, means, Scale(_MEAN_SHARE, _MEAN_DEVIATIONS * spread))
