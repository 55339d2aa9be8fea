"""Shows assets in an empty database under their own names: tables over their files, and views over those."""

from collections.abc import Iterable, Mapping

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.relations import attach, create_view, select_all, without_columns
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of
from onetruth.state.records import Asset


def mount(lake: Lake, database: Database, assets: Mapping[str, Asset], names: Iterable[str]) -> None:
    """Mounts `names`, and the assets under those that are views."""
    mounted: set[str] = set()

    def visit(asset: Asset) -> None:
        if asset.name in mounted:
            return
        mounted.add(asset.name)
        for relation, name in asset.bindings:
            visit(assets[name])
            attach(database, relation[0])
            create_view(database, relation, as_dbt_reads(assets[name], select_all(mounted_name(name))))
        create_view(database, mounted_name(asset.name), query_of(lake, asset))

    for name in names:
        visit(assets[name])


def query_of(lake: Lake, asset: Asset) -> str:
    return rows_of(lake, asset.table) if asset.table else asset.sql or ""


def as_dbt_reads(asset: Asset, rows: str) -> str:
    """`rows` is a query for the asset's."""
    return without_columns(rows, asset.unseen) if asset.unseen else rows


def mounted_name(asset: str) -> tuple[str, str, str]:
    layer, _, name = asset.partition(".")
    return ("memory", layer, name)
