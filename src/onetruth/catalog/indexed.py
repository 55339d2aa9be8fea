"""What a project asks to have searched: its sources of documents, and the assets under `indexed_records`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import Asset, Exposure
from onetruth.config.governance import FOLDER, Governance
from onetruth.config.search import ELEMENT_COLUMNS, IndexedRecords, columns_in
from onetruth.errors import ConfigError, UsageError, suggest

INDEX = "search_index"


@dataclass(frozen=True)
class IndexedAsset:
    name: str
    worded: tuple[str, ...]
    """The columns that its text is made from."""
    key: tuple[str, ...] = ()
    records: IndexedRecords | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.worded, *self.key)))


def asked_for(assets: Mapping[str, Asset], governance: Governance) -> Iterator[IndexedAsset]:
    decisions, seen = governance.decisions, set[str]()
    for source in decisions.sources:
        if source.kind == "documents" and source.silver in assets:
            seen.add(source.silver)
            yield IndexedAsset(source.silver, tuple(column["name"] for column in ELEMENT_COLUMNS))
    lookup = Lookup({name: asset.alias for name, asset in assets.items()}, lambda name: ())
    for records in decisions.indexed_records:
        try:
            asset = assets[lookup.asset(records.name)]
            if asset.name in seen:
                raise UsageError(f"{asset.name} is in the search index already.")
            seen.add(asset.name)
            if asset.complete:
                yield _records(asset, records)
        except UsageError as error:
            raise ConfigError(f"{governance.places.get(('indexed_records', records.name), FOLDER)}: {error}") from None


def shortfall(asset: Asset) -> str | None:
    """Why an asset may not be searched, by anyone."""
    if asset.layer not in ("silver", "gold"):
        return "it is not Silver or Gold"
    if asset.tier == 3:
        return "it is Tier 3"
    if asset.tier == 2 and not asset.certified:
        return "it is Tier 2, and not certified"
    return None if asset.owner else "it has no owner"


def index_exposure(assets: Mapping[str, Asset], governance: Governance) -> Iterator[Exposure]:
    """The index as a node of lineage, if anything goes into it."""
    columns = []
    for asked in asked_for(assets, governance):
        if not shortfall(assets[asked.name]):
            columns += [(asked.name, column) for column in asked.columns]
    if columns:
        description = "The chunks that onetruth search finds."
        yield Exposure(name=INDEX, kind="index", description=description, columns=tuple(sorted(columns)))


def _records(asset: Asset, records: IndexedRecords) -> IndexedAsset:
    known = {column.name.lower(): column.name for column in asset.columns}
    worded = [*columns_in(records.template), *columns_in(records.title)]
    key = records.key or (asset.key if known.keys() >= set(map(str.lower, asset.key)) else ())
    if unknown := next((name for name in (*worded, *key) if name.lower() not in known), None):
        raise UsageError(f'{asset.name} has no column "{unknown}".{suggest(unknown, known)}')
    spelt = [tuple(dict.fromkeys(known[name.lower()] for name in names)) for names in (worded, key)]
    return IndexedAsset(asset.name, spelt[0], spelt[1], records)
