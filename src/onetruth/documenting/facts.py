"""All that a draft is made from, and so all that a model is sent. It holds no row, and no constant of the SQL."""

import re
from collections.abc import Mapping

from onetruth.catalog.model import Asset, Catalog, CatalogColumn, ColumnId, Status, full_name, is_stamp
from onetruth.config.labels import Layer, Tag
from onetruth.documenting.plain_words import in_plain_words
from onetruth.lineage.model import Role
from onetruth.values import Value


class Input(Value):
    name: str
    table: str
    description: str | None = None


class ColumnFacts(Value):
    name: str
    type: str | None = None
    status: Status
    is_copy: bool = False
    calculation: str | None = None
    """In plain words."""
    inputs: tuple[Input, ...] = ()
    sources: tuple[str, ...] = ()
    """The tables in which its value first arrives. None are named if it has other beginnings too."""
    attributes: tuple[str, ...] = ()
    tags: tuple[Tag, ...] = ()
    description: str | None = None
    explanation: str | None = None
    """These two are a person's, as is every description here."""


class TableFacts(Value):
    name: str
    kind: str
    layer: Layer | None = None
    source: str | None = None
    description: str | None = None
    key: tuple[str, ...] = ()
    parents: Mapping[str, str | None] = {}
    """With their descriptions."""
    rows: Mapping[Role, tuple[str, ...]] = {}
    """The columns that join, filter, group or order its rows."""
    columns: tuple[ColumnFacts, ...] = ()


def is_plain_copy(column: CatalogColumn) -> bool:
    return _only_copies(column) and not column.partly_constant


def calculation_in_words(dialect: str, asset: Asset, column: CatalogColumn) -> str | None:
    if column.status not in ("derived", "constant") or _only_copies(column) or asset.source:
        return None
    read = (*(edge.origin for edge in column.edges), *column.chosen_by, *(origin for origin, _ in asset.filters))
    return in_plain_words(column.calculation, dialect, [name for _, name in read])


def _only_copies(column: CatalogColumn) -> bool:
    return column.status == "derived" and all(edge.kind == "copy" for edge in column.edges)


class Researcher:
    def __init__(self, catalog: Catalog) -> None:
        """`catalog` has people's wording, and no drafts."""
        self._catalog, self._columns = catalog, catalog.columns_by_id()

    def facts(self, asset: Asset) -> TableFacts:
        assets, roles = self._catalog.assets, sorted({role for _, role in asset.filters})
        return TableFacts(
            **asset.model_dump(include={"name", "kind", "layer", "source", "description", "key"}),
            parents={name: assets[name].description if name in assets else None for name in asset.parents},
            rows={role: tuple(full_name(each) for each, own in asset.filters if own == role) for role in roles},
            columns=tuple(self._column(asset, each) for each in asset.columns if not is_stamp(each.name, each.status)),
        )

    def _column(self, asset: Asset, column: CatalogColumn) -> ColumnFacts:
        origins = [edge.origin for edge in column.edges]
        return ColumnFacts(
            **column.model_dump(include={"name", "status", "attributes", "tags", "description", "explanation"}),
            # An enum's type lists its values, and a struct's can be made from them.
            type=re.split(r"[(<]", column.type)[0] if column.type else None,
            is_copy=is_plain_copy(column),
            calculation=calculation_in_words(self._catalog.dialect, asset, column),
            inputs=tuple(Input(table=each[0], name=each[1], description=self._description(each)) for each in origins),
            sources=self._sources(origins),
        )

    def _description(self, column: ColumnId) -> str | None:
        return self._columns[column].description if column in self._columns else None

    def _sources(self, origins: list[ColumnId]) -> tuple[str, ...]:
        seen, waiting, found = set(origins), list(origins), set()
        while waiting:
            key = waiting.pop()
            if column := self._columns.get(key):
                if column.status in ("constant", "unknown") or column.partly_constant:
                    return ()
                if column.status == "source":
                    found.add(self._catalog.assets[key[0]].source or key[0])
                new = {edge.origin for edge in column.edges} - seen
                seen |= new
                waiting += new
        return tuple(sorted(found))
