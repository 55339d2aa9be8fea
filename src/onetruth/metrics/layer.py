"""The metrics of one Catalog, and the dimensions that each can be split or filtered by."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from onetruth.artifacts.document import dig, listed
from onetruth.catalog.compiling.sql_text import mentioned
from onetruth.catalog.model import Catalog, Metric
from onetruth.catalog.semantics import Definition
from onetruth.errors import UsageError, suggest

if TYPE_CHECKING:
    from onetruth.metrics.flow import Flow, Grouping

TIME = "metric_time"
DAY_AND_UP = ("day", "week", "month", "quarter", "year")
GRAINS = ("nanosecond", "microsecond", "millisecond", "second", "minute", "hour", *DAY_AND_UP)
_REFERENCE = re.compile(r"""(?:Dimension|Entity)\(\s*\\?['"](\w+)""")


@dataclass(frozen=True)
class Dimension:
    name: str
    """With the entities that lead to it, as in customer__country."""
    kind: Literal["categorical", "time", "entity"]
    grain: str | None = None
    asset: str | None = None
    expression: str = ""
    description: str | None = None
    words: tuple[str, ...] = ()
    """Its label and its synonyms."""
    joins: int = 0

    @property
    def element(self) -> str:
        return self.name.rpartition("__")[2]

    @property
    def column(self) -> str:
        """Its name in an answer."""
        return f"{self.name}__{self.grain}" if self.grain else self.name


def words_for(definition: Definition) -> tuple[str, ...]:
    synonyms = listed(dig(definition, "config", "meta", "synonyms"))
    return tuple(str(word) for word in (definition.get("label"), *synonyms) if word)


class Layer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.metrics = {metric.name.lower(): metric for metric in catalog.metrics}
        self.definitions = {each["name"].lower(): each for each in catalog.semantics.metrics}
        self._models = {each.definition["name"].lower(): each for each in catalog.semantics.models}

    @cached_property
    def flow(self) -> "Flow":
        from onetruth.metrics.flow import flow_of  # a list of metrics needs none of it

        return flow_of(self.catalog.semantics)

    def metric(self, name: str) -> Metric:
        if found := self.metrics.get(name.strip().lower()):
            return found
        if not self.metrics:
            raise UsageError("There are no metrics to read. They are defined in dbt's semantic layer, and published.")
        raise UsageError(f'No metric is named "{name}".{suggest(name, self.metrics)}')

    def parts(self, name: str) -> Iterator[Definition]:
        """Its definition, and those of the metrics that it is made of."""
        if definition := self.definitions.get(name.lower()):
            yield definition
            for each in inputs_of(definition):
                yield from self.parts(each["name"])

    def accumulates(self, name: str) -> bool:
        return any(part["type"] == "cumulative" for part in self.parts(name))

    def adds_up(self, name: str) -> bool:
        """Whether it is a plain aggregate, and no balance at a point in time."""
        definition = self.definitions.get(name.lower(), {})
        found = self.measure(dig(definition, "type_params", "measure", "name") or "")
        return definition.get("type") == "simple" and found is not None and not found[1].get("non_additive_dimension")

    def looks_back(self, name: str) -> bool:
        used = (each for part in self.parts(name) for each in inputs_of(part))
        return any(each.get("offset_window") or each.get("offset_to_grain") for each in used)

    def measure(self, name: str) -> tuple[str, Definition] | None:
        """With its asset."""
        tables = self.catalog.semantics.models
        measures = ((table.asset, each) for table in tables for each in table.definition.get("measures", ()))
        return next((found for found in measures if found[1]["name"].lower() == name.lower()), None)

    def dimensions(self, metrics: Sequence[str]) -> list[Dimension]:
        """Those that all of `metrics` have."""
        each = [self._dimensions_of(self.metric(name)) for name in metrics]
        shared = [[own[name] for own in each] for name in each[0] if all(name in own for own in each)]
        return [max(same, key=lambda one: (GRAINS.index(one.grain or "day"), one.joins)) for same in shared]

    def dimension(self, metrics: Sequence[str], text: str) -> Dimension:
        """The entities before its name may be left out, and a time may end in a grain."""
        known, name = self.dimensions(metrics), text.strip().lower()
        custom = [
            each["name"] for spine in self.catalog.semantics.spines for each in spine.definition["custom_granularities"]
        ]
        if found := _named(known, name):
            return found
        head, _, grain = name.rpartition("__")
        if grain in (*GRAINS, *custom) and (found := _named(known, head or TIME)) and found.grain:
            if grain in GRAINS and GRAINS.index(grain) < GRAINS.index(found.grain):
                raise UsageError(f"{found.name} is kept by {found.grain}, so it cannot be read by {grain}.")
            return replace(found, grain=grain)
        names = [*(each.name for each in known), *(each.element for each in known), *DAY_AND_UP]
        hint = suggest(name, names) or f" See them with: onetruth metric {metrics[0]} --explain"
        raise UsageError(f'"{text}" is no dimension of {" and ".join(metrics)}.{hint}')

    def columns_of(self, dimension: Dimension) -> set[str]:
        if dimension.asset is None:
            return set()
        names = (column.name for column in self.catalog.assets[dimension.asset].columns)
        return {f"{dimension.asset}.{name}" for name in mentioned(dimension.expression, names)}

    def filtered_by(self, metric: str) -> list[Dimension]:
        """The dimensions that its own definition filters by."""
        names = set(map(str.lower, _REFERENCE.findall(json.dumps(list(self.parts(metric))))))
        return [each for each in self.dimensions([metric]) if each.name in names]

    def _dimensions_of(self, metric: Metric) -> dict[str, Dimension]:
        if metric.name.lower() not in self.definitions:
            return {}
        found = (self._dimension(metric, each) for each in self.flow.groupings(metric.name.lower()))
        seen = [each for each in found if each.asset is None or each.asset in self.catalog.assets]
        finest_last = sorted(seen, key=lambda each: (each.name, -GRAINS.index(each.grain or "day"), -each.joins))
        return {each.name: each for each in finest_last}

    def _dimension(self, metric: Metric, grouping: "Grouping") -> Dimension:
        if grouping.model is None:
            return Dimension(TIME, "time", grouping.grain, description="When each metric's events happened.")
        table = self._models[grouping.model.lower()]
        elements = table.definition["entities" if grouping.is_entity else "dimensions"]
        element = next(each for each in elements if each["name"].lower() == grouping.element)
        measured = {asset for asset, _ in metric.columns} or set(metric.assets)
        return Dimension(
            name="__".join((*grouping.links, grouping.element)),
            kind="entity" if grouping.is_entity else "time" if grouping.grain else "categorical",
            grain=grouping.grain,
            asset=table.asset,
            expression=element.get("expr") or element["name"],
            description=element.get("description"),
            words=words_for(element),
            joins=0 if table.asset in measured else max(1, len(grouping.links)),
        )


def inputs_of(definition: Definition) -> list[Definition]:
    parameters = definition.get("type_params")
    named = (dig(parameters, "numerator"), dig(parameters, "denominator"), *listed(dig(parameters, "metrics")))
    return list(filter(None, (*named, dig(parameters, "cumulative_type_params", "metric"))))


def cumulation(definition: Definition, key: str) -> Any:
    return dig(definition, "type_params", "cumulative_type_params", key) or dig(definition, "type_params", key)


def _named(known: Sequence[Dimension], name: str) -> Dimension | None:
    fitting = [each for each in known if each.name == name] or [e for e in known if e.name.endswith(f"__{name}")]
    if len(fitting) > 1:
        raise UsageError(f'"{name}" could be {" or ".join(each.name for each in fitting)}. Give the whole name.')
    return fitting[0] if fitting else None
