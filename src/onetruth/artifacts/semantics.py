"""The metrics and semantic models of a manifest, in each of the shapes that dbt has given them."""

from collections.abc import Mapping
from typing import Any

from pydantic import AliasChoices, Field

from onetruth.artifacts.document import Part, dig, listed
from onetruth.artifacts.nodes import Resource

_DEFINING = (
    *("name", "label", "description", "type", "type_params", "filter", "time_granularity"),
    *("defaults", "primary_entity", "entities", "dimensions", "measures"),
)


class Element(Part):
    """An entity, dimension or measure."""

    name: str
    expr: str | None = None
    agg: str | None = None
    agg_params: Any = None
    non_additive_dimension: Any = None

    @property
    def sql(self) -> str:
        return self.expr or self.name


class Defined(Resource):
    definition: Mapping[str, Any] = {}
    """What MetricFlow reads of it."""

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        definition = {key: data[key] for key in _DEFINING if key in data}
        merged = super().reshape(data)
        return merged | {"definition": definition | {"config": {"meta": merged["meta"]}}}


class SemanticModel(Defined):
    entities: tuple[Element, ...] = ()
    dimensions: tuple[Element, ...] = ()
    measures: tuple[Element, ...] = ()


class MetricNode(Defined):
    label: str = ""
    type: str = Field("", validation_alias=AliasChoices("calculation_method", "type"))
    type_params: Any = None
    measures: tuple[str, ...] = ()
    expressions: tuple[str, ...] = ()
    """SQL over a model's columns, where the metric holds it itself: before dbt 1.6, and in dbt 2."""
    slices: tuple[str, ...] = ()
    """The columns that filter or split the metric, before dbt 1.6."""
    filters: tuple[str, ...] = ()
    """Templates such as {{ Dimension('order__region') }} = 'EU'."""

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        params = data.get("type_params")
        conversion = dig(params, "conversion_type_params")
        measures = [*listed(dig(params, "input_measures")), dig(params, "measure")]
        measures += [dig(conversion, side) for side in ("base_measure", "conversion_measure")]
        expressions = [data.get("expression"), data.get("sql")]
        if dig(params, "metric_aggregation_params"):
            expressions = [dig(params, "metric_aggregation_params", "expr") or dig(params, "expr") or data.get("name")]
        slices = [data.get("timestamp"), *listed(data.get("dimensions"))]
        slices += [dig(condition, "field") for condition in listed(data.get("filters"))]
        return super().reshape(data) | {
            "measures": list(filter(None, (dig(measure, "name") for measure in measures))),
            "expressions": list(filter(None, expressions)),
            "slices": list(filter(None, slices)),
            "filters": _templates([data.get("filter"), params]),
        }


def _templates(data: Any) -> list[str]:
    """A filter may sit on the metric, on a measure, or on any metric that it is made of."""
    found, waiting = [], [data]
    while waiting:
        item = waiting.pop()
        if template := dig(item, "where_sql_template"):
            found.append(template)
        elif isinstance(item, dict | list):
            waiting += item.values() if isinstance(item, dict) else item
    return found
