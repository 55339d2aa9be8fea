"""The metrics and exposures that read assets, each with the columns that it is known to read."""

import re
from collections.abc import Iterable

from onetruth.artifacts.manifest import Manifest
from onetruth.artifacts.nodes import Resource
from onetruth.artifacts.semantics import MetricNode
from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.compiling.sql_text import mentioned
from onetruth.catalog.model import ColumnId, Exposure, Metric
from onetruth.catalog.names import external_name

_FILTERED_BY = re.compile(r"""(?:Dimension|Entity)\(\s*['"](\w+)['"]""")
_FILTERED_BY_METRIC = re.compile(r"""Metric\(\s*['"](\w+)['"]""")


def metrics(draft: Draft) -> tuple[Metric, ...]:
    manifest = draft.facts.manifest
    own = {node.id: _own_columns(draft, node) for node in manifest.metrics.values()}
    by_name = {node.name: node.id for node in manifest.metrics.values()}
    found = []
    for node in sorted(manifest.metrics.values(), key=lambda node: node.name):
        behind = _behind(manifest, [node.id])
        parts = [key for key in behind if key in own]
        filters = " ".join(template for key in parts for template in manifest.metrics[key].filters)
        filtering = _behind(manifest, filter(None, map(by_name.get, _FILTERED_BY_METRIC.findall(filters))))
        columns = {column for key in parts for column in own[key][0]}
        slices = {column for key in parts for column in own[key][1]}
        slices |= {column for key in filtering if key in own for column in own[key][0]}
        assets = {draft.names[key] for key in behind if key in draft.names} | {asset for asset, _ in slices}
        found.append(
            Metric(
                name=node.name,
                description=node.description.strip() or node.label or None,
                owner=_owner(manifest, node),
                file=node.file,
                assets=tuple(sorted(assets)),
                columns=tuple(sorted(columns)),
                slices=tuple(sorted(slices - columns)),
            )
        )
    return tuple(found)


def exposures(draft: Draft) -> tuple[Exposure, ...]:
    manifest = draft.facts.manifest
    found = []
    for node in manifest.exposures.values():
        queries = [manifest.saved_queries[key] for key in node.parents if key in manifest.saved_queries]
        read = {*node.parents, *(key for query in queries for key in query.parents)}
        found.append(
            Exposure(
                name=node.name,
                kind=node.type,
                description=node.description.strip() or None,
                owner=node.owner,
                file=node.file,
                url=node.url,
                assets=tuple(sorted({draft.names[key] for key in read if key in draft.names})),
                metrics=tuple(sorted(manifest.metrics[key].name for key in read if key in manifest.metrics)),
            )
        )
    for system in draft.facts.governance.decisions.systems:
        asset = draft.assets[external_name(system.name)]
        if asset.parents:
            labels = asset.properties.model_dump(include={"description", "owner", "file", "url"})
            columns = tuple(sorted({origin for origin, _ in asset.filters}))
            found.append(Exposure(name=system.name, kind=system.kind, assets=(asset.name,), columns=columns, **labels))
    for share in draft.facts.governance.decisions.shares:
        products = set(map(str.lower, share.products))
        gold = ((name, each.properties) for name, each in sorted(draft.assets.items()) if name.startswith("gold."))
        offered = tuple(name for name, each in gold if not products.isdisjoint(map(str.lower, each.products)))
        file = draft.facts.governance.file_of("shares", share.name)
        name, about = f"share:{share.name}", share.description or f"Shared with {share.recipient}."
        found.append(Exposure(name=name, kind="share", file=file, assets=offered, description=about, owner=share.owner))
    return tuple(sorted(found, key=lambda exposure: exposure.name))


def _behind(manifest: Manifest, metric_ids: Iterable[str]) -> set[str]:
    """These metrics, and the metrics, semantic models and nodes that they are made of."""
    found, waiting = set(), list(metric_ids)
    while waiting:
        key = waiting.pop()
        if key not in found:
            found.add(key)
            part = manifest.metrics.get(key) or manifest.semantic_models.get(key)
            waiting += part.parents if part else ()
    return found


def _own_columns(draft: Draft, metric: MetricNode) -> tuple[set[ColumnId], set[ColumnId]]:
    """The columns that a metric adds up, and those that filter or split it, without the metrics it is made of."""
    models = draft.facts.manifest.semantic_models
    values = _named(draft, metric, metric.expressions)
    slices = _named(draft, metric, metric.slices)
    for model in (models[key] for key in metric.parents if key in models):
        measures = [measure.sql for measure in model.measures if measure.name in metric.measures]
        values |= _named(draft, model, [*measures, *metric.expressions])
        slices |= _named(draft, model, [element.sql for element in (*model.entities, *model.dimensions)])
    for reference in _FILTERED_BY.findall(" ".join(metric.filters)):
        # A filter such as customer__region reaches another semantic model by way of its entities.
        path = set(reference.lower().split("__"))
        for model in models.values():
            if any(entity.name.lower() in path for entity in model.entities):
                elements = (*model.entities, *model.dimensions)
                fitting = [element for element in elements if element.name.lower() in path]
                if any(element in model.dimensions for element in fitting):
                    slices |= _named(draft, model, [element.sql for element in fitting])
    return values, slices


def _named(draft: Draft, reader: Resource, expressions: Iterable[str]) -> set[ColumnId]:
    assets = [draft.assets[draft.names[key]] for key in reader.parents if key in draft.names]
    return {(asset.name, name) for sql in expressions for asset in assets for name in mentioned(sql, asset.columns)}


def _owner(manifest: Manifest, node: Resource) -> str | None:
    owner = node.meta.get("owner")
    if isinstance(owner, str):
        return owner
    return next((group.owner for group in manifest.groups.values() if group.name == node.group), None)
