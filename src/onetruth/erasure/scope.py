"""Everything that an erasure must look through: each environment's release, and each source that ever landed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from onetruth.catalog.model import Catalog, ColumnId
from onetruth.catalog.policy.patterns import fits
from onetruth.catalog.policy.today import as_of_today
from onetruth.catalog.stored import load_catalog
from onetruth.config.governance import Decisions
from onetruth.config.meaning import License
from onetruth.config.sources import ContractColumn, Source
from onetruth.erasure.ancestry import Ancestry
from onetruth.ingest.keeping_out.subject import mapped
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.store import Lake
from onetruth.state import batches, releases
from onetruth.state.records import PRODUCTION, Contents, Release


@dataclass(frozen=True)
class Current:
    release: Release
    contents: Contents
    stored: Catalog
    ancestry: Ancestry
    """Of the stored Catalog with today's decisions on it."""


class Scope:
    def __init__(self, lake: Lake, decisions: Decisions) -> None:
        self.decisions = decisions
        self.ledger = batches.ledger(lake.state)
        self.currents: list[Current] = []
        for release in sorted(releases.all_current(lake.state), key=lambda each: each.environment != PRODUCTION):
            stored = load_catalog(read_catalog(lake, release.catalog))
            ancestry = Ancestry(as_of_today(stored, [stored], decisions))
            self.currents.append(Current(release, releases.contents(lake.state, release), stored, ancestry))
        self.attributes: dict[ColumnId, str] = {}
        """The attribute of each column that has one, and that is no copy of another."""
        for current in reversed(self.currents):
            self.attributes |= current.ancestry.attributes()
        self.encodings = sorted({source.read.encoding for source in decisions.sources if source.read.encoding})
        declared = {source.name: source for source in decisions.sources}
        names = dict.fromkeys((*declared, *(batch.source for batch in self.ledger)))
        self.sources = {name: self._source(declared.get(name) or _undeclared(name)) for name in names}
        for source in self.sources.values():
            self.attributes |= {(source.silver, c.name): c.attribute for c in source.columns if c.attribute}

    def licensed(self, terms: License) -> dict[str, frozenset[str]]:
        """The columns of each source that a licence covers."""
        found: dict[str, set[str]] = defaultdict(set)
        catalogs = [current.ancestry.catalog.columns_by_id() for current in self.currents]
        attributes = set(map(str.lower, terms.attributes))
        for source in self.sources.values():
            for column in source.columns:
                name = (source.silver, column.name)
                # A source may have landed without ever being published.
                named = any(
                    fits(text, [source.silver, source.bronze]) or text.lower() in (source.name.lower(), ".".join(name))
                    for text in terms.covers
                )
                carried = any(terms.name in catalog[name].licenses for catalog in catalogs if name in catalog)
                if named or carried or column.attribute in attributes:
                    found[source.name].add(column.name)
        return {name: frozenset(columns) for name, columns in found.items()}

    def _source(self, source: Source) -> Source:
        """With the columns and the key that a release still has, though the contract has lost them."""
        columns = {column.name: column for column in source.columns}
        for column in self._released_columns(source):
            columns.setdefault(column.name, column)
        keys = (c.stored.assets[source.silver].key for c in self.currents if source.silver in c.stored.assets)
        key = source.key if source.path or source.is_live else next(keys, ())
        whole = source.model_copy(update={"columns": tuple(columns.values()), "key": key})
        return mapped(
            whole, {name: found for (asset, name), found in self.attributes.items() if asset == source.silver}
        )

    def _released_columns(self, source: Source) -> Iterator[ContractColumn]:
        for current in self.currents:
            silver = current.stored.assets.get(source.silver)
            landed = (batch for batch in current.stored.batches if batch.source == source.name)
            headers = {name: header for batch in landed for name, header in batch.headers.items()}
            for column in silver.columns if silver else ():
                if not column.name.startswith("_"):
                    kind, header = column.type or "varchar", headers.get(column.name)
                    yield ContractColumn(name=column.name, type=kind, header=header, optional=True)


def _undeclared(name: str) -> Source:
    """A source that has left the governance files. Its batches are still in the lake."""
    return Source.model_construct(name=name, path="", columns=())
