"""Whether every file that the state names is there, whole, and has the rows that were recorded."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from onetruth.errors import StorageError
from onetruth.indexing.manifest import read_manifest
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.inventory import Inventory, Version, take_inventory
from onetruth.lake.layout import catalog_file, original_file
from onetruth.lake.store import Lake, Progress
from onetruth.lake.verifying import Damaged, Measure, listed_by_iceberg, measure, require_hash, require_sizes
from onetruth.words import counted

_READERS = 8

Kind = Literal["data", "metadata", "catalog", "index", "original"]


@dataclass(frozen=True)
class Damage:
    kind: Kind
    file: str
    holder: str
    problem: str


class Survey:
    """It takes no lock, so it holds up no run. What is deleted meanwhile is no longer named, and so no damage."""

    def __init__(self, lake: Lake, full: bool, progress: Progress) -> None:
        self._lake, self._full = lake, full
        self._found: list[Damage] = []
        self.inventory = before = take_inventory(lake)
        progress(f"Reading {counted(len(before.holders), 'data file')}")
        with ThreadPoolExecutor(1 if full else _READERS) as pool:
            self._measures = dict(zip(before.holders, pool.map(self._data_file, before.holders), strict=True))
        progress(f"Reading the metadata of {counted(len(before.versions), 'table version')}")
        for version in before.versions:
            self._table(version)
        self._releases()
        self._originals()
        self.inventory = take_inventory(lake) if self._found else before
        named = _named(self.inventory)
        self.damage = sorted({each for each in self._found if each.file in named}, key=lambda each: each.file)

    def _data_file(self, file: str) -> Measure | None:
        with self._noting("data", file, self.inventory.holders[file]):
            found = measure(self._lake.store, file, self._full)
            if (recorded := self.inventory.rows.get(file, found.rows)) != found.rows:
                raise Damaged(f"has {counted(found.rows, 'row')}, and {recorded:,} were recorded")
            return found
        return None

    def _table(self, version: Version) -> None:
        table = version.table
        measures = {file: found for file in table.files if (found := self._measures[file])}
        listed: dict[str, Measure] = {}
        if not self._lake.has_moved:  # which is told by itself
            with self._noting("metadata", table.metadata, version.name):
                listed = listed_by_iceberg(self._lake.store, table)
        changed = [file for file, found in measures.items() if listed.get(file, found) != found]
        self._found += [Damage("data", file, version.name, "is not the file that was written") for file in changed]
        rows = sum(measures[file].rows for file in table.files if file in measures)
        if rows != table.rows and len(measures) == len(set(table.files)) and not changed:
            problem = f"and the table's other files have {counted(rows, 'row')}, and {table.rows:,} were recorded"
            self._found.append(Damage("data", (*table.files, table.metadata)[0], version.name, problem))

    def _releases(self) -> None:
        kept = self.inventory.releases
        for file in {release.catalog for release in kept}:
            with self._noting("catalog", file, "a Catalog"):
                try:
                    text = read_catalog(self._lake, file)
                except StorageError:
                    raise Damaged("is damaged" if self._lake.store.exists(file) else "is missing") from None
                if catalog_file(hashlib.sha256(text).hexdigest()) != file:
                    raise Damaged("has changed since it was stored")
        for index in {release.index for release in kept if release.index}:
            with self._noting("index", index, "a search index"):
                try:
                    sizes = read_manifest(self._lake, index).files
                except StorageError:
                    raise Damaged("is damaged, or of another version") from None
                require_sizes(self._lake.store, index, sizes)

    def _originals(self) -> None:
        """Garbage collection and erasure delete them, so one that is absent is no fault."""
        stored = self._lake.store.listing(original_file("").rstrip("/")) if self._full else {}
        for batch in self.inventory.ledger:
            if (file := original_file(batch.content_hash)) in stored:
                with self._noting("original", file, f"the bytes of batch {batch.id}"):
                    require_hash(self._lake.store, file, batch.content_hash)

    @contextmanager
    def _noting(self, kind: Kind, file: str, holder: str) -> Iterator[None]:
        try:
            yield
        except Damaged as problem:
            self._found.append(Damage(kind, file, holder, str(problem)))


def _named(inventory: Inventory) -> set[str]:
    return {
        *inventory.holders,
        *(each.table.metadata for each in inventory.versions),
        *(file for release in inventory.releases for file in (release.catalog, release.index) if file),
        *(original_file(batch.content_hash) for batch in inventory.ledger),
    }
