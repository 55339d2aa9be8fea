"""Keeps a comparison with an earlier period exact.

Unless an offset is in the unit that the answer is grouped by, MetricFlow shifts day by day. Then "a year earlier" by
month loses 29 February. If it is in that unit, MetricFlow shifts whole periods, whatever a filter has cut off them.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from onetruth.artifacts.document import dig
from onetruth.catalog.semantics import Definition, Semantics
from onetruth.errors import UsageError
from onetruth.metrics.layer import DAY_AND_UP, GRAINS, TIME, Dimension, Layer, inputs_of
from onetruth.metrics.periods import end_of, start_of
from onetruth.metrics.requests import Filter

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def exact_semantics(
    layer: Layer, metrics: Sequence[str], by: Sequence[Dimension], filters: Sequence[tuple[Dimension, Filter]]
) -> Semantics:
    """With each offset in the unit of the answer's periods. Refuses a query that no offset answers exactly."""
    semantics, clocks = layer.catalog.semantics, {TIME, *_clocks(layer)}
    grains = [each.grain for each in by if each.element in clocks and each.grain in GRAINS]
    grain = min(filter(None, grains), key=GRAINS.index, default="day")
    windows = [(name, each["offset_window"]) for name in metrics for each in _offset_inputs(layer, name)]
    if not windows or grain not in DAY_AND_UP[1:]:
        return semantics
    for name, window in windows:
        unit = _in_units(window, grain)["granularity"]
        if unit != grain and unit in _MONTHS and grain in _MONTHS:
            raise UsageError(f"{name} looks back by the {unit}, so it cannot be read by {grain}. Group it by {unit}.")
        if unit == grain and any(each.element in clocks and _cuts(each, own, grain) for each, own in filters):
            raise UsageError(f"{name} compares whole {grain}s, so its period must start and end with one.")
    return semantics.model_copy(update={"metrics": tuple(_restated(each, grain) for each in semantics.metrics)})


def _clocks(layer: Layer) -> Iterator[str]:
    """The dimensions that metric_time stands for."""
    for table in layer.catalog.semantics.models:
        for holder in (table.definition.get("defaults"), *table.definition.get("measures", ())):
            yield str(dig(holder, "agg_time_dimension")).lower()


def _offset_inputs(layer: Layer, metric: str) -> Iterator[Definition]:
    return (each for part in layer.parts(metric) for each in inputs_of(part) if each.get("offset_window"))


def _in_units(window: Definition, grain: str) -> Definition:
    if grain not in _MONTHS or window["granularity"] not in _MONTHS:
        return window
    count, rest = divmod(window["count"] * _MONTHS[window["granularity"]], _MONTHS[grain])
    return window if rest else {"count": count, "granularity": grain}


def _restated(part: Any, grain: str) -> Any:
    if isinstance(part, list):
        return [_restated(each, grain) for each in part]
    if not isinstance(part, dict):
        return part
    return {k: _in_units(v, grain) if k == "offset_window" and v else _restated(v, grain) for k, v in part.items()}


def _cuts(dimension: Dimension, condition: Filter, grain: str) -> bool:
    """Whether it keeps a part of some period of that grain."""
    if dimension.grain not in DAY_AND_UP:
        return bool(condition.values)
    edges: list[date] = []
    for value in condition.values:
        first = datetime.fromisoformat(value).date()
        edges += [first] if condition.operator not in ("<=", ">") else []
        edges += [end_of(first, dimension.grain) + timedelta(days=1)] if condition.operator not in (">=", "<") else []
    return any(start_of(edge, grain) != edge for edge in edges)
