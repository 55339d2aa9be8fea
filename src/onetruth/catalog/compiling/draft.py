"""The Catalog while it is being compiled. Nothing here leaves this package."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from onetruth.artifacts.nodes import Node
from onetruth.catalog.compiling.facts import Facts, Table
from onetruth.catalog.lookup import Lookup, spelled
from onetruth.catalog.model import Asset, AssetProperties, CatalogColumn, ColumnId, Edge, Status
from onetruth.config.governance import AssetDecisions, Declassification
from onetruth.config.labels import Tag
from onetruth.errors import ConfigError
from onetruth.lineage.model import Kind, Role

_STRENGTH: tuple[Kind, ...] = ("copy", "expression", "window", "aggregate")
_FOLDS_TO_UPPER = frozenset({"snowflake", "oracle", "exasol"})


@dataclass
class DraftColumn:
    name: str
    spelling: str | None = None
    type: str | None = None
    description: str | None = None
    described_by: ColumnId | None = None
    previous_names: tuple[str, ...] = ()
    status: Status = "unknown"
    cause: str | None = None
    edges: dict[ColumnId, Edge] = field(default_factory=dict)
    declared: bool = False
    partly_constant: bool = False
    chosen_by: set[ColumnId] = field(default_factory=set)
    calculation: str = ""
    fingerprint: str = ""
    attribute: str | None = None
    sensitivity: set[Tag] = field(default_factory=set)
    declassify: Declassification | None = None
    covered_by: set[str] = field(default_factory=set)
    judged_key: str | None = None
    calculation_key: str | None = None
    lapsed: bool = False
    kept: set[str] = field(default_factory=set)

    def reads(self, edge: Edge) -> None:
        """Adds an edge. A value that is a copy along one path and calculated along another is calculated."""
        held = self.edges.get(edge.origin)
        if held is None or _STRENGTH.index(edge.kind) > _STRENGTH.index(held.kind):
            self.edges[edge.origin] = edge
        if self.status in ("source", "constant"):
            self.status = "derived"

    def settle(self, status: Status, cause: str | None = None) -> None:
        self.status, self.cause = status, cause

    def freeze(self) -> CatalogColumn:
        sets = {key: sorted(getattr(self, key)) for key in ("chosen_by", "sensitivity", "covered_by", "kept")}
        edges = [self.edges[origin] for origin in sorted(self.edges)]
        cause = self.cause or ("its query is not known to make it" if self.status == "unknown" else None)
        return CatalogColumn.model_validate(vars(self) | sets | {"edges": edges, "cause": cause})


@dataclass
class DraftAsset:
    properties: AssetProperties
    node: Node | None = None
    table: Table | None = None
    folds: bool = False
    queries: tuple[str, ...] = ()
    columns: dict[str, DraftColumn] = field(default_factory=dict)
    complete: bool = False
    parents: set[str] = field(default_factory=set)
    filters: set[tuple[ColumnId, Role]] = field(default_factory=set)
    cause: str | None = None
    same_table_as: str | None = None
    inputs_key: str | None = None
    dropped: dict[str, tuple[str, ...]] = field(default_factory=dict)
    from_dbt: AssetDecisions | None = None
    carried: bool = False
    """Whether its lineage is taken from the previous Catalog."""

    @property
    def name(self) -> str:
        return self.properties.name

    @property
    def ephemeral(self) -> bool:
        return self.properties.materialized == "ephemeral"

    @property
    def keeps_rows(self) -> bool:
        """Whether some of its rows were made by an earlier build."""
        return self.table is not None and (self.table.appended or self.properties.kind == "snapshot")

    def update(self, **properties: Any) -> None:
        """Sets those properties that are given."""
        if given := {key: value for key, value in properties.items() if value is not None}:
            self.properties = self.properties.model_copy(update=given)

    def find(self, name: str) -> DraftColumn | None:
        found = self.columns.get(name) or self.columns.get(name.lower())
        return found or self.columns.get(spelled(name, self.columns) or "")

    def add(self, name: str, beside: Iterable[str] = ()) -> DraftColumn:
        """Adds a column of which nothing is known yet. `beside` are the names that it must stay apart from."""
        column = DraftColumn(name, cause=self.cause)
        if self.folds and name.isupper() and name.lower() not in beside:
            column.name, column.spelling = name.lower(), name
        if self.properties.kind in ("source", "seed", "external"):
            column.settle("source")
        self.columns[column.name] = column
        return column

    def need(self, name: str) -> DraftColumn:
        return self.find(name) or self.add(name)

    def doubt(self, cause: str) -> None:
        """Admits that any column may read more than its edges say."""
        self.cause = self.cause or cause
        for column in self.columns.values():
            if column.status != "unknown" or not column.cause:
                column.settle("unknown", cause)

    def freeze(self) -> Asset:
        return Asset(
            **dict(self.properties),
            columns=tuple(column.freeze() for column in self.columns.values()),
            complete=self.complete,
            parents=tuple(sorted(self.parents - {self.name})),
            filters=tuple(sorted(self.filters)),
            cause=self.cause,
            same_table_as=self.same_table_as,
            dropped=self.dropped,
            from_dbt=self.from_dbt,
            inputs_key=self.inputs_key,
        )


@dataclass
class Draft:
    facts: Facts
    assets: dict[str, DraftAsset] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """The asset of each dbt node, by unique_id."""
    notices: list[str] = field(default_factory=list)

    def add(self, properties: AssetProperties, node: Node | None = None, table: Table | None = None) -> DraftAsset:
        if other := self.assets.get(properties.name):
            raise name_taken(properties.name, properties, other.properties)
        asset = DraftAsset(properties, node, table, self.facts.dialect in _FOLDS_TO_UPPER)
        self.assets[asset.name] = asset
        if table:
            asset.queries, asset.complete = table.queries, table.columns is not None
            asset.update(run_id=table.run_id, built_at=table.built_at, batches=table.batches, stale=table.stale)
            asset.update(relation=table.relation or None)
            names = {column.name for column in table.columns or ()}
            for found in table.columns or ():
                column = asset.add(found.name, names)
                column.type, column.description = found.type, found.comment
        return asset

    def earlier(self, asset: DraftAsset) -> Asset | None:
        """Under its own name, or under another if it goes on from that one's rows."""
        before = self.facts.previous.assets if self.facts.previous else {}
        if asset.name in before or not asset.keeps_rows:
            return before.get(asset.name)
        own = asset.properties
        return next(
            (old for old in before.values() if own.node_id == old.node_id or own.relation == old.relation), None
        )

    def column(self, column: ColumnId) -> DraftColumn | None:
        asset = self.assets.get(column[0])
        return asset.columns.get(column[1]) if asset else None

    def lookup(self) -> Lookup:
        aliases = {name: asset.properties.alias for name, asset in self.assets.items()}
        return Lookup(aliases, lambda name: self.assets[name].columns)

    def parents_first(self) -> Iterator[DraftAsset]:
        """Each asset once. Declared edges can form a cycle, which is cut where it closes."""
        entered: set[str] = set()
        waiting = [(name, False) for name in sorted(self.assets, reverse=True)]
        while waiting:
            name, ready = waiting.pop()
            if ready:
                yield self.assets[name]
            elif name in self.assets and name not in entered:
                entered.add(name)
                waiting += [(name, True), *((parent, False) for parent in sorted(self.assets[name].parents))]

    def object_to(self, node: Node, message: str) -> None:
        """A mistake in dbt's meta stops a release, unless it is in a package, which the user cannot mend."""
        if not self.facts.attached and node.package == self.facts.manifest.metadata.project_name:
            raise ConfigError(message)
        self.notices.append(f"{message} It is ignored.")


def name_taken(name: str, one: AssetProperties, other: AssetProperties) -> ConfigError:
    def label(asset: AssetProperties) -> str:
        return asset.node_id or asset.source or asset.name

    return ConfigError(
        f'{one.file}: {label(one)} would be the asset "{name}", and so is {label(other)} in {other.file}. '
        "Rename one of them, or put it in another layer."
    )
