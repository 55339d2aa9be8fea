"""The Catalog of a release, from the SQL that really ran."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from onetruth.artifacts.manifest import read_manifest
from onetruth.catalog.compiling.facts import Facts, Table, TableColumn
from onetruth.catalog.compiling.passes import compile_catalog
from onetruth.catalog.model import Catalog, LandedBatch
from onetruth.catalog.stored import collector_paused
from onetruth.cataloging.tracer import CachedTracer
from onetruth.cataloging.versions import git_commit
from onetruth.config.governance import Governance
from onetruth.config.settings import Settings
from onetruth.engines.columns import Column
from onetruth.values import Value

__all__ = ["BuiltAsset", "LandedBatch", "compile_release_catalog"]


class BuiltAsset(Value):
    """An asset of the release, whether this run built it or an earlier one did."""

    name: str
    node_id: str | None = None
    """dbt's unique_id. None for the Bronze and Silver tables of a loaded source."""
    relation: tuple[str, ...] = ()
    columns: tuple[Column, ...]
    sql: str | None = None
    """The compiled SQL that made this version of it, with ephemeral models inlined. None for seeds and Python."""
    full_sql: str | None = None
    """For an incremental model, the SQL of its last full build."""
    appended: bool = False
    """Whether this version kept rows of the one before. Taken as true where `sql` and `full_sql` differ."""
    run_id: str
    built_at: datetime
    batches: tuple[int, ...] = ()
    stale: bool = False
    unseen: tuple[str, ...] = ()


def compile_release_catalog(
    root: Path,
    cache: Path,
    manifest_file: Path,
    built: Sequence[BuiltAsset],
    batches: Sequence[LandedBatch],
    governance: Governance,
    settings: Settings,
    previous: Catalog | None,
) -> Catalog:
    tracer = CachedTracer(cache)
    with collector_paused():
        manifest = read_manifest(manifest_file)
    catalog = compile_catalog(
        Facts(
            manifest=manifest,
            tables=[_table(asset) for asset in built],
            governance=governance,
            settings=settings,
            tracer=tracer,
            batches=batches,
            previous=previous,
            git_commit=git_commit(root),
        )
    )
    tracer.trim()
    return catalog


def _table(asset: BuiltAsset) -> Table:
    queries = tuple(dict.fromkeys(filter(None, (asset.sql, asset.full_sql))))
    return Table(
        name=asset.name,
        node_id=asset.node_id,
        relation=asset.relation,
        columns=tuple(TableColumn(column.name, column.type) for column in asset.columns),
        queries=queries,
        appended=asset.appended or len(queries) > 1,
        run_id=asset.run_id,
        built_at=asset.built_at,
        batches=asset.batches,
        stale=asset.stale,
        unseen=asset.unseen,
    )
