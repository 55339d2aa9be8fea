"""A database that holds what one query names and nothing else, as one reader may see it."""

import json
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.masks import create_secure_view
from onetruth.engines.duckdb.relations import attach, confine, create_view, load_rows, select_all
from onetruth.engines.duckdb.tree import Name
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.observation_tables import TABLES
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of
from onetruth.state import releases
from onetruth.state.records import Asset, Release, Table

if TYPE_CHECKING:
    from onetruth.access.guards import Guard
    from onetruth.catalog.policy.sight import Sight

CATALOG_TABLES = ("governance.assets", "governance.columns", "governance.lineage")
# A user's names lead here, and the unguarded tables are in another database.
_GUARDED = "onetruth_reader"


@dataclass(frozen=True)
class Shelf:
    """All that there is to read at one moment."""

    release: Release | None
    is_current: bool
    """False if the release was asked for by its ID or time."""
    environment: str
    released: Mapping[str, str]
    """Each name that the release answers to, with its asset."""
    live: Mapping[str, Table]
    """Dead letters, and the Bronze of a source that has landed but is in no release yet."""

    @property
    def names(self) -> dict[str, str]:
        others = (*self.live, *TABLES, *(CATALOG_TABLES if self.release else ()))
        return {name: name for name in others} | dict(self.released)


def empty_database(memory_limit: str | None = None) -> Database:
    return Database(Path(tempfile.gettempdir(), f"onetruth-{uuid.uuid4().hex}"), memory_limit=memory_limit)


class Stage:
    def __init__(
        self, lake: Lake, shelf: Shelf, shown: Mapping[Name, str], guard: "Guard | None", memory_limit: str | None
    ) -> None:
        """`shown` has the asset behind each name. Without a guard, it is for the operator."""
        self._lake, self._shelf = lake, shelf
        self._database = empty_database(memory_limit)
        self._home = _GUARDED if guard else "memory"
        names = set(shown.values())
        self.assets = self._with_inputs(names & shelf.released.keys())
        self.tables = [asset.table for asset in self.assets.values() if asset.table]
        mount(lake, self._database, self.assets, self.assets)
        self.columns = {
            name: self.assets[name].columns if name in self.assets else self._mount_other(name) for name in names
        }
        self.sights: dict[str, Sight] = {}
        if guard:
            attach(self._database, _GUARDED)
        for spelling, name in shown.items():
            view = (self._home, *("main", *spelling)[-2:])
            if guard:
                query, self.sights[name] = guard.view(name, self.columns[name])
                create_secure_view(self._database, view, query)
            else:
                create_view(self._database, view, select_all(mounted_name(name)))
        confine(self._database, (path for table in self.tables for path in lake.paths(table)))

    def connect(self) -> Database:
        if self.is_reusable:
            return self._database.branch(self._home)
        self._database.use(self._home)  # spooled rows are in temporary tables, which only this connection sees
        return self._database

    @property
    def is_reusable(self) -> bool:
        """Whether it holds only what a release pins."""
        return self.columns.keys() <= self.assets.keys()

    def _with_inputs(self, wanted: set[str]) -> dict[str, Asset]:
        assets: dict[str, Asset] = {}
        while self._shelf.release and wanted:
            found = releases.assets_named(self._lake.state, self._shelf.release, wanted)
            assets |= {asset.name: asset for asset in found}
            wanted = {name for asset in found for _, name in asset.bindings} - assets.keys()
        return assets

    def _mount_other(self, name: str) -> tuple[Column, ...]:
        """Mounts what is no asset of the release."""
        lake, database, release = self._lake, self._database, self._shelf.release
        table = self._shelf.live.get(name)
        if name in TABLES:
            from onetruth.lake.observations import observed

            found = observed(lake, name)
            table, query = found.table, found.query(lake, database, None if self._shelf.is_current else release)
        elif table:
            query = rows_of(lake, table)
        else:
            assert release
            from onetruth.access.written import worded
            from onetruth.catalog.stored import load_catalog
            from onetruth.catalog.tables import catalog_tables

            catalog = worded(lake.state, load_catalog(read_catalog(lake, release.catalog)))
            (listed,) = (each for each in catalog_tables(catalog) if each.name == name)
            columns = [Column(name=column, type=kind) for column, kind in listed.columns]
            query = load_rows(database, name, columns, (json.dumps(row, default=str) for row in listed.rows))
        self.tables += [table] if table else []
        create_view(database, mounted_name(name), query)
        return database.describe(select_all(mounted_name(name)))
