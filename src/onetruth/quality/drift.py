"""Records how a delivery's columns differ from the one before, and a release's from its parent's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from onetruth.catalog.impact import impact
from onetruth.catalog.model import Catalog
from onetruth.config.sources import Source
from onetruth.errors import UsageError
from onetruth.lake.dead_letters import RunStamp
from onetruth.lake.observation_tables import SCHEMA_DRIFT_EVENTS
from onetruth.lake.observations import observe_all
from onetruth.lake.store import Lake
from onetruth.quality.schemas import Change, Schema, changes
from onetruth.state.records import Asset, Batch

_ALIKE = 0.6


@dataclass(frozen=True)
class Drift:
    asset: str
    change: Change
    consumers: tuple[str, ...]
    """The models with an enforced contract that lineage leads to."""
    batch_id: int | None = None


def schema_of_batch(batch: Batch) -> Schema:
    """Only Parquet declares types."""
    return {c["name"]: (c.get("stored_as") or "varchar").upper() for c in batch.layout.get("columns", ())}


def schema_of_asset(asset: Asset) -> Schema:
    return {column.name: column.type for column in asset.columns}


def drift_of_batch(
    source: Source, before: Batch, batch: Batch, feeds: Sequence[Mapping[str, str]], catalog: Catalog | None
) -> Iterator[Drift]:
    """`feeds` gives, for each of the two, the contract's column that a column of the file is read into."""
    old, new = schema_of_batch(before), schema_of_batch(batch)
    places = [{name: place for place, name in enumerate(schema)} for schema in (old, new)]

    def is_same(gone: str, come: str) -> bool:
        if gone in feeds[0] and feeds[0][gone] == feeds[1].get(come):
            return True
        return places[0][gone] == places[1][come] and SequenceMatcher(None, gone, come).ratio() >= _ALIKE

    # With no column in common, its "header" may be a row of values, which must not get into an event.
    is_foreign = old.keys().isdisjoint(new) and not feeds[1]
    for change in changes(old, {} if is_foreign else new, is_same):
        fed = feeds[0].get(change.previous_name or change.column or "") or feeds[1].get(change.column or "")
        yield Drift(source.bronze, change, _consumers(catalog, source.silver, fed) if fed else (), batch.id)


def drift_of_release(
    before: Mapping[str, Asset],
    after: Mapping[str, Asset],
    catalogs: tuple[Catalog, Catalog],
    renamed: Mapping[str, str],
) -> Iterator[Drift]:
    """`renamed` gives the new name of each `asset.column` that has been declared a previous one."""
    for name, asset in before.items():
        if asset.kind == "bronze":
            continue  # its deliveries have their own events
        if name not in after:
            yield Drift(name, Change("dropped", None), _consumers(catalogs[0], name, None))
        elif asset.columns != after[name].columns:
            yield from _drift_of_asset(asset, after[name], catalogs, renamed)


def record_drift(lake: Lake, run: RunStamp, found: Iterable[Drift]) -> None:
    rows = (
        {
            "detected_at": run.at,
            "run_id": run.run_id,
            "environment": run.environment,
            "asset": drift.asset,
            "batch_id": drift.batch_id,
            "column_name": drift.change.column,
            "change": drift.change.kind,
            "previous_name": drift.change.previous_name,
            "old_type": drift.change.old_type,
            "new_type": drift.change.new_type,
            "severity": drift.change.severity(bool(drift.consumers)),
            "consumers": drift.consumers,
        }
        for drift in found
    )
    observe_all(lake, SCHEMA_DRIFT_EVENTS, rows)


def _drift_of_asset(
    old: Asset, new: Asset, catalogs: tuple[Catalog, Catalog], renamed: Mapping[str, str]
) -> Iterator[Drift]:
    def origin(catalog: Catalog, column: str) -> object:
        described = catalog.assets[new.name].columns if new.name in catalog.assets else ()
        return next(((c.edges, c.calculation) for c in described if c.name.lower() == column.lower() and c.edges), None)

    def is_same(gone: str, come: str) -> bool:
        declared = renamed.get(f"{new.name}.{gone}".lower()) == come.lower() or gone.lower() == come.lower()
        return declared or (origin(catalogs[0], gone) or object()) == origin(catalogs[1], come)

    for change in changes(schema_of_asset(old), schema_of_asset(new), is_same):
        catalog = catalogs[change.kind == "added"]
        yield Drift(new.name, change, _consumers(catalog, new.name, change.previous_name or change.column))


def _consumers(catalog: Catalog | None, asset: str, column: str | None) -> tuple[str, ...]:
    if catalog is None:
        return ()
    try:
        reached = impact(catalog, f"{asset}.{column}" if column else asset).assets
    except UsageError:
        return ()  # it is newer than the Catalog
    return tuple(name for name in reached if catalog.assets[name].contract and catalog.assets[name].kind != "source")
