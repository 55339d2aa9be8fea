"""Takes the definitions of metrics into the Catalog, so that a release answers by those it was published with."""

from collections.abc import Iterator

from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.semantics import Semantics, SemanticTable

# dbt takes a model of this name for a calendar, with no declaration.
_LEGACY_SPINE = "metricflow_time_spine"


def semantics(draft: Draft) -> Semantics:
    manifest = draft.facts.manifest
    if not manifest.semantic_models:
        return Semantics()
    models = (
        SemanticTable(asset=asset, definition=model.definition)
        for _, model in sorted(manifest.semantic_models.items())
        if (asset := next((draft.names[key] for key in model.parents if key in draft.names), None))
    )
    metrics = (metric.definition for _, metric in sorted(manifest.metrics.items()))
    return Semantics(metrics=tuple(metrics), models=tuple(models), spines=tuple(_spines(draft)))


def _spines(draft: Draft) -> Iterator[SemanticTable]:
    for key, node in sorted(draft.facts.manifest.nodes.items()):
        if key in draft.names and (node.time_spine or node.name == _LEGACY_SPINE):
            declared = node.time_spine or {}
            name = declared.get("standard_granularity_column", "date_day")
            grain = node.columns[name].granularity if name in node.columns else None
            definition = {
                "primary_column": {"name": name, "time_granularity": grain or "day"},
                "custom_granularities": declared.get("custom_granularities") or [],
            }
            yield SemanticTable(asset=draft.names[key], definition=definition)
