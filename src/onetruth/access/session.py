"""A reader's view of one release."""

import json
import tempfile
import uuid
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from onetruth.access.names import Names
from onetruth.access.results import QueryResult, Receipt, ReceiptBatch
from onetruth.config.settings import Settings
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.answers import Answer, require_one_query
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.relations import confine, create_view, load_rows, select_all, union_all
from onetruth.engines.duckdb.syntax import analyse
from onetruth.errors import Refusal
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.history import When, find_release
from onetruth.lake.leases import Lease
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.observation_tables import TABLES
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of
from onetruth.state import batches, pointers, releases
from onetruth.state.records import Asset, Release, Table

_CATALOG_TABLES = ("governance.assets", "governance.columns", "governance.lineage")


class Session:
    def __init__(self, lake: Lake, settings: Settings, user: str | None, environment: str, when: When | None) -> None:
        if user is not None:
            raise Refusal(f'Only the operator can read: roles and masks are not enforced yet, so "{user}" is refused.')
        self._lake, self._settings, self._environment, self._when = lake, settings, environment, when

    def query(self, sql: str) -> QueryResult:
        state = self._lake.state
        spill = Path(tempfile.gettempdir(), f"onetruth-{uuid.uuid4().hex}")
        database = Database(spill, memory_limit=self._settings.memory_limit)
        require_one_query(database, sql)
        syntax = analyse(database, sql)
        with closing(Lease(self._lake)) as lease:
            release = find_release(state, self._environment, self._when)
            environment = release.environment if release else self._environment
            released = releases.asset_names(state, release) if release else {}
            live = self._live_tables(environment, released)
            others = (*live, *TABLES, *(_CATALOG_TABLES if release else ()))
            place = f"in release {release.id}" if release else "yet: nothing has been published"
            names = Names({name: name for name in others} | released, place)
            read = names.read_by(syntax)
            shown = names.everything() | read if syntax.lists_tables else read

            assets = self._with_inputs(release, set(shown.values()) & released.keys())
            mount(self._lake, database, assets, assets)
            tables = [asset.table for asset in assets.values() if asset.table]
            for name in set(shown.values()) - released.keys():
                tables += self._mount_other(database, name, release, live)
            for spelling, name in shown.items():
                create_view(database, ("memory", *("main", *spelling)[-2:]), select_all(mounted_name(name)))
            lease.hold(file for table in tables for file in table.files)
            confine(database, (path for table in tables for path in self._lake.paths(table)))
            answer = Answer(database, sql)
        return QueryResult(answer, self._receipt(release, environment, set(read.values()), assets, live))

    def _live_tables(self, environment: str, released: Collection[str]) -> dict[str, Table]:
        """Dead letters, and the Bronze of a source that has landed but is in no release yet."""
        tables = pointers.live(self._lake.state, environment).items()
        return {
            name: table
            for name, table in tables
            if name not in released and (name.startswith("governance.") or self._when is None)
        }

    def _with_inputs(self, release: Release | None, wanted: set[str]) -> dict[str, Asset]:
        assets: dict[str, Asset] = {}
        while release and wanted:
            found = releases.assets_named(self._lake.state, release, wanted)
            assets |= {asset.name: asset for asset in found}
            wanted = {name for asset in found for _, name in asset.bindings} - assets.keys()
        return assets

    def _mount_other(
        self, database: Database, name: str, release: Release | None, live: Mapping[str, Table]
    ) -> list[Table]:
        """Mounts what is no asset of the release, and returns the Iceberg table that it reads, if any."""
        table, parts = live.get(name), []
        if name in TABLES:
            table, spooled = pointers.observed(self._lake.state, name)
            parts.append(load_rows(database, name, TABLES[name].columns, spooled.values()))
        elif release and name in _CATALOG_TABLES:
            from onetruth.catalog.stored import load_catalog
            from onetruth.catalog.tables import catalog_tables

            catalog = load_catalog(read_catalog(self._lake, release.catalog))
            (listed,) = (each for each in catalog_tables(catalog) if each.name == name)
            columns = [Column(name=column, type=kind) for column, kind in listed.columns]
            parts.append(load_rows(database, name, columns, (json.dumps(row, default=str) for row in listed.rows)))
        stored = [table] if table else []
        create_view(database, mounted_name(name), union_all(*(rows_of(self._lake, each) for each in stored), *parts))
        return stored

    def _receipt(
        self,
        release: Release | None,
        environment: str,
        read: set[str],
        assets: Mapping[str, Asset],
        live: Mapping[str, Table],
    ) -> Receipt:
        state = self._lake.state
        behind = batches.batches_by_id(state, (n for name in read if name in assets for n in assets[name].batches))
        if unreleased := {
            file for name in read if name.startswith("bronze.") and name in live for file in live[name].files
        }:
            behind += [batch for batch in batches.ledger(state) if batch.file in unreleased]
        return Receipt(
            release=release.id if release else None,
            released_at=release.created_at if release else None,
            environment=environment,
            assets=sorted(read),
            stale=sorted(name for name in read if name in assets and assets[name].stale),
            masked=[],
            row_policies=[],
            batches=[ReceiptBatch(id=b.id, source=b.source, file=b.path, loaded_at=b.loaded_at) for b in behind],
        )
