"""The Catalog as the rows of governance.assets, governance.columns and governance.lineage."""

from collections.abc import Iterator
from dataclasses import dataclass

from onetruth.catalog.model import Catalog, full_name

Row = tuple[object, ...]


@dataclass(frozen=True)
class CatalogTable:
    name: str
    columns: tuple[tuple[str, str], ...]
    """Names and DuckDB types."""
    rows: tuple[Row, ...]


def _text(*names: str) -> tuple[tuple[str, str], ...]:
    return tuple((name, "VARCHAR") for name in names)


_PROPERTIES = (
    *_text("name", "kind", "layer", "description", "owner", "steward", "domain"),
    ("products", "VARCHAR[]"),
    ("tier", "INTEGER"),
    ("certified", "BOOLEAN"),
    *_text("materialized", "access"),
    ("contract", "BOOLEAN"),
    ("key", "VARCHAR[]"),
    *_text("version", "deprecation_date", "source", "file", "node_id"),
    ("parents", "VARCHAR[]"),
    *_text("cause", "run_id"),
    ("built_at", "TIMESTAMP WITH TIME ZONE"),
    ("batches", "BIGINT[]"),
    ("stale", "BOOLEAN"),
)
ASSETS = (*_PROPERTIES, ("dbt_group", "VARCHAR"), ("tests", "VARCHAR[]"), ("git_commit", "VARCHAR"))
COLUMNS = (
    *_text("asset", "name"),
    ("ordinal", "INTEGER"),
    *_text("type", "description", "described_by", "status", "cause", "calculation", "attribute"),
    ("tags", "VARCHAR[]"),
    ("declassified", "VARCHAR[]"),
    ("licenses", "VARCHAR[]"),
)
LINEAGE = (
    *_text("asset", "column_name", "input_asset", "input_column"),
    ("direct", "BOOLEAN"),
    *_text("kind", "function", "calculation"),
    ("declared", "BOOLEAN"),
    *_text("job", "run_id"),
)


def catalog_tables(catalog: Catalog) -> tuple[CatalogTable, ...]:
    return (
        CatalogTable("governance.assets", ASSETS, tuple(_assets(catalog))),
        CatalogTable("governance.columns", COLUMNS, tuple(_columns(catalog))),
        CatalogTable("governance.lineage", LINEAGE, tuple(_lineage(catalog))),
    )


def _assets(catalog: Catalog) -> Iterator[Row]:
    for asset in catalog.assets.values():
        values = (getattr(asset, name) for name, _ in _PROPERTIES)
        listed = (list(value) if isinstance(value, tuple) else value for value in values)
        yield *listed, asset.group, [test.name for test in asset.tests], catalog.git_commit


def _columns(catalog: Catalog) -> Iterator[Row]:
    for asset in catalog.assets.values():
        for ordinal, column in enumerate(asset.columns, 1):
            described = (column.description, full_name(column.described_by) if column.described_by else None)
            made = (column.status, column.cause, column.calculation or None)
            labels = (column.attribute, list(column.tags), list(column.lifted), list(column.licenses))
            yield asset.name, column.name, ordinal, column.type, *described, *made, *labels


def _lineage(catalog: Catalog) -> Iterator[Row]:
    """An indirect edge has no column_name: it chooses the rows of the whole asset."""
    for asset in catalog.assets.values():
        job = (asset.node_id, asset.run_id)
        for column in asset.columns:
            for edge in column.edges:
                how = (edge.kind, edge.function, column.calculation or None, edge.declared)
                yield asset.name, column.name, *edge.origin, True, *how, *job
        for origin, role in asset.filters:
            yield asset.name, None, *origin, False, role, None, None, False, *job
