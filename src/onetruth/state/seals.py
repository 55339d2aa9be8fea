"""Seals: the tables that rules exported to Trino depend on, one for each published table.

A seal goes in the transaction that changes what its table must hide. Rules that no longer fit then deny the table.
"""

from collections.abc import Collection, Iterable

from onetruth.state.connection import Connection
from onetruth.state.database import State
from onetruth.state.iceberg_rows import add_tables
from onetruth.state.records import Asset
from onetruth.values import digest

SEALS = "onetruth_rules"
_CATALOG = "onetruth"
_ROWS = f"iceberg_tables where catalog_name = '{_CATALOG}' and table_namespace = '{SEALS}'"


def seal_of(asset: Asset) -> str:
    """Trino's error names a seal that is gone, so the name says what to do."""
    return _start(asset.name) + digest(asset.protection, sorted(columns_in_paths(asset)))[:16]


def columns_in_paths(asset: Asset) -> set[str]:
    """Trino names folders after partitions' values, and the details of a query show its user the files' paths."""
    keys = asset.table.layout.partition_by if asset.table and asset.engine == "trino" else ()
    return {key.column for key in keys if key.transform != "bucket"}


def seals(state: State) -> set[str]:
    with state.reading() as connection:
        return set(connection.column(f"select table_name from {_ROWS}"))


def set_seals(state: State, names: Collection[str], location: str) -> None:
    """All of them are names for one metadata file."""
    with state.writing() as connection:
        break_seals(connection)
        add_tables(connection, _CATALOG, {(SEALS, name): location for name in names})


def break_seals(connection: Connection, but: Iterable[Asset] = ()) -> None:
    kept = [seal_of(asset) for asset in but if asset.protection]
    connection.run(f"delete from {_ROWS} and table_name not in ?", kept)


def break_seal(connection: Connection, asset: str) -> None:
    start = _start(asset)
    connection.run(f"delete from {_ROWS} and substr(table_name, 1, ?) = ?", len(start), start)


def _start(asset: str) -> str:
    return f"run_onetruth_export_trino_{digest(asset)[:12]}_"
