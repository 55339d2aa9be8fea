"""What each metric means, and how it is calculated."""

from collections.abc import Sequence

from onetruth.artifacts.document import dig, listed
from onetruth.catalog.model import Metric, full_name
from onetruth.catalog.semantics import Definition
from onetruth.config.labels import Tag
from onetruth.metrics.layer import Layer, cumulation, inputs_of, words_for
from onetruth.values import Value


class MetricDimension(Value):
    name: str
    kind: str
    grain: str | None
    asset: str | None
    description: str | None


class MetricDescription(Value):
    name: str
    label: str | None
    type: str | None
    description: str | None
    synonyms: tuple[str, ...]
    owner: str | None
    file: str | None
    calculation: str | None
    inputs: tuple[str, ...]
    """The metrics that it is made of."""
    assets: tuple[str, ...]
    columns: tuple[str, ...]
    tags: tuple[Tag, ...]
    dimensions: tuple[MetricDimension, ...] | None
    """None in a list of all metrics."""


class Metrics(Value):
    metrics: tuple[MetricDescription, ...]


def describe_metrics(layer: Layer, names: Sequence[str] = ()) -> Metrics:
    """Those that are named, with their dimensions, or else all."""
    chosen = list(map(layer.metric, names)) or layer.metrics.values()
    return Metrics(metrics=tuple(_described(layer, metric, bool(names)) for metric in chosen))


def _described(layer: Layer, metric: Metric, in_full: bool) -> MetricDescription:
    definition = layer.definitions.get(metric.name.lower(), {})
    assets = layer.catalog.assets
    read = (column for asset, name in metric.columns for column in assets[asset].columns if column.name == name)
    dimensions = (
        MetricDimension(**{key: getattr(each, key) for key in MetricDimension.model_fields})
        for each in (layer.dimensions([metric.name]) if in_full else ())
    )
    return MetricDescription(
        **metric.model_dump(include={"name", "description", "owner", "file", "assets"}),
        label=definition.get("label"),
        type=definition.get("type"),
        synonyms=tuple(word for word in words_for(definition) if word != definition.get("label")),
        calculation=_calculation(layer, definition) + _where(definition) if definition else None,
        inputs=tuple(dict.fromkeys(each["name"] for each in inputs_of(definition))),
        columns=tuple(map(full_name, metric.columns)),
        tags=tuple(sorted({tag for column in read for tag in column.tags})),
        dimensions=tuple(dimensions) if in_full else None,
    )


def _calculation(layer: Layer, definition: Definition) -> str:
    parameters, inputs = definition.get("type_params") or {}, inputs_of(definition)
    if definition["type"] == "ratio":
        return " / ".join(map(_input, inputs))
    if definition["type"] == "derived":
        meanings = {each.get("alias") or each["name"]: _input(each) for each in inputs}
        told = " and ".join(f"{name} is {meaning}" for name, meaning in meanings.items() if name != meaning)
        return ", where ".join(filter(None, (parameters["expr"].strip(), told)))
    if conversion := parameters.get("conversion_type_params"):
        sides = (conversion.get(f"{side}_measure") or conversion[f"{side}_metric"] for side in ("base", "conversion"))
        within = f" within {_span(conversion['window'])}" if conversion.get("window") else ""
        steps = " to ".join(side["name"] for side in sides)
        return f"{conversion['calculation'].replace('_', ' ')} from {steps}, by {conversion['entity']}{within}"
    base = _input(inputs[0]) if inputs else _aggregate(layer, definition)
    if definition["type"] != "cumulative":
        return base
    window, grain = (cumulation(definition, key) for key in ("window", "grain_to_date"))
    over = f"over the last {_span(window)}" if window else f"{grain} to date" if grain else "over all time so far"
    kept = cumulation(definition, "period_agg") or "first"
    return f"{base}, {over}; a longer period shows its {'average' if kept == 'average' else f'{kept} value'}"


def _aggregate(layer: Layer, definition: Definition) -> str:
    parameters = definition["type_params"]
    if (used := parameters.get("measure")) and (found := layer.measure(used["name"])):
        asset, measure = found
        text = f"{measure['agg']}({measure.get('expr') or measure['name']}) of {asset}{_where(used)}"
        if fixed := measure.get("non_additive_dimension"):
            text += f", at the {fixed['window_choice']} of {fixed['name']}"
        return text
    own = parameters.get("metric_aggregation_params") or {}
    return f"{own.get('agg')}({own.get('expr') or parameters.get('expr') or definition['name']})"


def _input(used: Definition) -> str:
    earlier = f" {_span(used['offset_window'])} earlier" if used.get("offset_window") else ""
    start = f" at the start of the {used['offset_to_grain']}" if used.get("offset_to_grain") else ""
    return f"{used['name']}{earlier}{start}{_where(used)}"


def _where(holder: Definition) -> str:
    templates = [each["where_sql_template"].strip() for each in listed(dig(holder, "filter", "where_filters"))]
    return f" (only where {' and '.join(templates)})" if templates else ""


def _span(window: Definition) -> str:
    return f"{window['count']} {window['granularity']}{'' if window['count'] == 1 else 's'}"
