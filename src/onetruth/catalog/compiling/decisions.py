"""Applies what people have decided about assets and columns: first dbt's meta, then the governance files."""

from collections.abc import Iterator
from dataclasses import dataclass

from onetruth.artifacts.nodes import Node
from onetruth.catalog.compiling.draft import Draft, DraftAsset, DraftColumn
from onetruth.catalog.compiling.meta import node_decisions
from onetruth.catalog.compiling.references import References
from onetruth.catalog.model import Edge, is_stamp
from onetruth.catalog.names import external_name
from onetruth.config.governance import AssetColumn, AssetDecisions, System, source_decisions
from onetruth.errors import suggest

_ADDING_UP = ("previous_names", "unfiltered", "checks")


@dataclass(frozen=True)
class _Entry:
    asset: DraftAsset
    decisions: AssetDecisions
    references: References
    node: Node | None = None


def apply_decisions(draft: Draft) -> None:
    references = References(draft, draft.lookup())
    entries = list(_entries(draft, references))
    # Every column that is written down exists before any is referred to.
    decided = [(entry, found, column) for entry in entries for found, column in _columns(draft, entry)]
    for entry in entries:
        _decide_asset(entry)
    for entry, found, column in decided:
        _decide_column(entry, found, column)
    for system in draft.facts.governance.decisions.systems:
        _connect(draft, system, references.at("systems", system.name))
    _link_same_tables(draft)
    for entry in entries:
        for column in entry.asset.columns.values() if entry.decisions.sensitivity else ():
            column.sensitivity |= set(() if is_stamp(column.name, column.status) else entry.decisions.sensitivity)
        if entry.node:
            entry.asset.from_dbt = _about_access(entry.decisions)
    _fill_from_products_and_groups(draft, references)
    _check_the_rest(draft, references)


def _entries(draft: Draft, references: References) -> Iterator[_Entry]:
    manifest, decisions = draft.facts.manifest, draft.facts.governance.decisions
    for node in (*manifest.nodes.values(), *manifest.sources.values()):
        yield _Entry(draft.assets[draft.names[node.id]], node_decisions(draft, node), references.of(node), node)
    for source in decisions.sources:
        for entry in source_decisions(source):
            yield _Entry(draft.assets[entry.name], entry, references.at("sources", source.name))
    for system in decisions.systems:
        labels = system.model_dump(include=set(AssetDecisions.model_fields))
        asset = draft.assets[external_name(system.name)]
        yield _Entry(asset, AssetDecisions.model_validate(labels), references.at("systems", system.name))
    seen: dict[str, References] = {}
    for entry in decisions.assets:
        place = references.at("assets", entry.name)
        if name := place.asset(entry.name):
            if seen.setdefault(name, place) is not place:
                place.refuse(f'"{entry.name}" is {name}, which is in assets twice. The other is at {seen[name].place}.')
            yield _Entry(draft.assets[name], entry, place)


def _columns(draft: Draft, entry: _Entry) -> Iterator[tuple[AssetColumn, DraftColumn]]:
    asset = entry.asset
    for found in entry.decisions.columns:
        column = asset.find(found.name)
        if column is None and "." in found.name and (holder := asset.find(found.name.partition(".")[0])):
            # Lineage and masks work on whole columns, so a struct takes the tags of its fields.
            yield AssetColumn(name=holder.name, sensitivity=entry.references.tags_of(found)), holder
        elif column or not asset.complete:
            yield found, column or asset.add(found.name)
        elif not asset.properties.stale:
            problem = f'{asset.name} has no column "{found.name}".{suggest(found.name, asset.columns)}'
            # dbt lets documentation outlive its column. That matters only where it was meant to protect one.
            if entry.node is None or found.sensitivity or found.attribute:
                entry.references.refuse(problem)
    if entry.node:
        for documented in entry.node.columns.values():
            if documented.type and (column := asset.find(documented.name)):
                column.type = column.type or documented.type


def _decide_asset(entry: _Entry) -> None:
    asset, decisions = entry.asset, entry.decisions
    lists = {key: (*getattr(asset.properties, key), *getattr(decisions, key)) for key in _ADDING_UP}
    asset.update(**decisions.model_dump(exclude={"name", "columns", "sensitivity", "filters", *lists}), **lists)
    if decisions.filters is not None:
        origins = list(filter(None, map(entry.references.column, decisions.filters)))
        asset.filters |= {(origin, "filter") for origin in origins}
        asset.parents |= {name for name, _ in origins}
        if asset.complete and len(origins) == len(decisions.filters):
            asset.cause = None


def _decide_column(entry: _Entry, found: AssetColumn, column: DraftColumn) -> None:
    column.description = found.description or column.description
    column.previous_names += tuple(found.previous_names)
    column.declassify = found.declassify or column.declassify
    column.calculation = found.calculation or column.calculation
    column.sensitivity |= set(found.sensitivity)
    if found.attribute and (attribute := entry.references.attribute(found.attribute)):
        if column.attribute:
            # A second mapping replaces the first, but must not lift its tags.
            column.sensitivity |= set(entry.references.attributes[column.attribute].sensitivity)
        meant = entry.references.attributes[attribute]
        column.attribute = meant.inherited_from or attribute
        column.sensitivity |= set(meant.sensitivity if meant.inherited_from else ())
    if found.inputs is None:
        return
    origins = list(filter(None, map(entry.references.column, found.inputs)))
    copied = len(origins) == 1 and not found.calculation and origins[0][1].lower() == column.name.lower()
    for origin in origins:
        column.reads(Edge(origin=origin, kind="copy" if copied else "expression", declared=True))
        entry.asset.parents.add(origin[0])
    if column.status == "unknown" and len(origins) == len(found.inputs):
        column.declared = True
        column.settle("derived" if column.edges else "constant")


def _connect(draft: Draft, system: System, references: References) -> None:
    outside = draft.assets[external_name(system.name)]
    for asset, column in filter(None, map(references.subject, system.reads)):
        outside.parents.add(asset)
        if column is None and not draft.assets[asset].complete:
            outside.cause = f"it reads {asset}, whose columns are not all known"
        outside.filters |= {((asset, name), "filter") for name in ([column] if column else draft.assets[asset].columns)}
    for name in filter(None, map(references.asset, system.feeds)):
        fed = draft.assets[name]
        fed.parents.add(outside.name)
        for given in outside.columns.values():
            if taken := fed.find(given.name):
                taken.reads(Edge(origin=(outside.name, given.name), declared=True))
    outside.complete = True


def _link_same_tables(draft: Draft) -> None:
    """A dbt source that names the table of a seed, a model or another source is a copy of it."""
    for asset in draft.assets.values():
        if asset.same_table_as:
            original = draft.assets[asset.same_table_as]
            for column in asset.columns.values():
                if same := original.find(column.name) if original.complete else original.need(column.name):
                    column.reads(Edge(origin=(original.name, same.name)))


def _fill_from_products_and_groups(draft: Draft, references: References) -> None:
    def fill(asset: DraftAsset, **defaults: str | None) -> None:
        asset.update(**{key: value for key, value in defaults.items() if getattr(asset.properties, key) is None})

    for product in draft.facts.governance.decisions.products:
        for name in references.at("products", product.name).matching(product.assets):
            asset = draft.assets[name]
            asset.update(products=tuple(sorted({*asset.properties.products, product.name})))
            fill(
                asset, owner=product.owner, steward=product.steward, domain=product.domain, freshness=product.freshness
            )
    owners = {group.name: group.owner for group in draft.facts.manifest.groups.values()}
    for asset in draft.assets.values():
        if group := asset.properties.group:
            fill(asset, owner=owners.get(group), domain=group)


def _check_the_rest(draft: Draft, references: References) -> None:
    decisions = draft.facts.governance.decisions
    for entity in decisions.entities:
        for name in entity.key:
            references.at("entities", entity.name).attribute(f"{entity.name}.{name}")


def _about_access(decisions: AssetDecisions) -> AssetDecisions | None:
    keys = {"sensitivity", "attribute", "declassify", "previous_names", "unfiltered", "domain", "tier", "certified"}
    said = decisions.model_dump(include=keys, exclude_defaults=True)
    columns = [(column.name, column.model_dump(include=keys, exclude_defaults=True)) for column in decisions.columns]
    listed = [{"name": name, **values} for name, values in columns if values]
    return (
        AssetDecisions.model_validate({"name": decisions.name, "columns": listed, **said}) if said or listed else None
    )
