"""Metrics and their definitions, for a person."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from onetruth.cli.pieces import table, text
from onetruth.metrics.describing import MetricDescription, Metrics


def metrics_text(found: Metrics) -> RenderableType:
    if not found.metrics:
        return text("There are no metrics. Define them in dbt's semantic layer, then: onetruth run")
    if found.metrics[0].dimensions is not None:
        return Group(*(part for metric in found.metrics for part in _explained(metric)))
    rows = ((each.name, each.type or "", each.owner or "", each.description or "") for each in found.metrics)
    hint = f"For its definition and dimensions: onetruth metric {found.metrics[0].name} --explain"
    return Group(table(("metric", "type", "owner", "description"), rows), text((hint, "dim")))


def _explained(metric: MetricDescription) -> Iterator[RenderableType]:
    yield text((metric.name, "bold"), (f"  {metric.type or ''} metric", "dim"))
    facts = {
        "means": metric.description,
        "is": metric.calculation,
        "reads": ", ".join(metric.columns or metric.assets),
        "tags": ", ".join(metric.tags),
        "also": ", ".join(metric.synonyms),
        "owner": metric.owner,
        "file": metric.file,
    }
    yield from (text((f"{label:7}", "dim"), fact, indent=2) for label, fact in facts.items() if fact)
    if metric.dimensions:
        rows = [
            (each.name, f"{each.kind}, by {each.grain}" if each.grain else each.kind, each.asset or "")
            for each in metric.dimensions
        ]
        yield Group(text(), table(("dimension", "kind", "of"), rows))
