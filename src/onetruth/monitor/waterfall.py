"""Follows each source's records from Bronze to Gold, and finds the stage at which they start to go missing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from onetruth.catalog.model import Catalog, ColumnId
from onetruth.config.sources import Source
from onetruth.engines.duckdb.observed import rows_by_batch, rows_reaching
from onetruth.engines.duckdb.relations import count_rows, select_all
from onetruth.ingest.arrivals import current_batches
from onetruth.lake.mounting import mount, mounted_name
from onetruth.monitor.scene import Scene
from onetruth.state import batches
from onetruth.state.records import Asset, Batch
from onetruth.values import Value

DROP = 0.01
"""The share of a stage's records whose loss is a drop."""


class Stage(Value):
    stage: str
    asset: str
    records: int
    pass_rate: float
    """The share of Bronze's records that have come this far."""
    lost: int
    loss_rate: float
    """The share of the stage before's records that this one lost."""


class Divergence(Value):
    day: date
    bronze: int
    silver: int
    missing: int
    rate: float


class Unpublished(Value):
    batch: int
    file: str
    rows: int
    rejected: int | None
    """None if it was refused as a whole."""


class Waterfall(Value):
    source: str
    owner: str | None
    stages: list[Stage]
    """Of the release. There is no Gold stage if no Gold table keeps the source's records apart."""
    drop_starts_at: str | None
    divergence: list[Divergence]
    """By the day of landing, with the deliveries that are not published."""
    unpublished: list[Unpublished]


def waterfall(scene: Scene, source: Source) -> Waterfall:
    state, silver = scene.lake.state, scene.contents.assets.get(source.silver)
    stages, in_silver = [], {}
    if silver and silver.table:
        stages = _stages(list(_counts(scene, source, silver, silver.table.rows)))
        in_silver = rows_by_batch(scene.reader.database, _rows(scene, silver.name))
    current = current_batches(source, batches.ledger(state, source.name))
    made = batches.derivations_under(state, source.contract_key, scene.environment)
    return Waterfall(
        source=source.name,
        owner=source.owner,
        stages=stages,
        drop_starts_at=next((stage.stage for stage in stages if stage.loss_rate >= DROP), None),
        divergence=_divergence(current, in_silver),
        unpublished=[
            Unpublished(batch=b.id, file=b.path, rows=b.rows, rejected=made[b.id].rejected if b.id in made else None)
            for b in current
            if not silver or b.id not in silver.batches
        ],
    )


def _counts(scene: Scene, source: Source, silver: Asset, rows: int) -> Iterator[tuple[str, str, int]]:
    state = scene.lake.state
    made = batches.derivations_under(state, silver.recipe.code, scene.environment)
    yield "bronze", source.bronze, sum(batch.rows for batch in batches.batches_by_id(state, silver.batches))
    yield "contract", silver.name, sum(made[number].accepted for number in silver.batches if number in made)
    yield "deduplication", silver.name, rows + (silver.quarantine.rows if silver.quarantine else 0)
    if silver.quarantine:
        yield "quarantine", silver.name, rows
    if scene.catalog and (reached := list(_in_gold(scene, scene.catalog, silver.name, rows))):
        yield "gold", *max(reached, key=lambda found: found[1])


def _in_gold(scene: Scene, catalog: Catalog, silver: str, rows: int) -> Iterator[tuple[str, int]]:
    """How many of the source's records each Gold table has: by their key, or else where it has a row for each."""
    key, copies = catalog.assets[silver].key, _Copies(catalog, silver)
    gold = sorted((a for a in catalog.assets.values() if a.layer == "gold"), key=lambda asset: (asset.tier, asset.name))
    gold = [asset for asset in gold if asset.name in scene.contents.assets]
    keyed = {asset.name: theirs for asset in gold if key and (theirs := copies.of_key(asset.name, key))}
    for name, theirs in keyed.items():
        yield name, rows_reaching(scene.reader.database, _rows(scene, silver), key, _rows(scene, name), theirs)
    for asset in () if keyed else gold:
        if copies.is_row_for_row(asset.name):
            yield asset.name, min(rows, count_rows(scene.reader.database, _rows(scene, asset.name)))


class _Copies:
    """What lineage shows to be a plain copy of a source."""

    def __init__(self, catalog: Catalog, silver: str) -> None:
        self._assets, self._columns, self._silver = catalog.assets, catalog.columns_by_id(), silver

    def of_key(self, asset: str, key: Sequence[str]) -> list[str] | None:
        origins = {self._origin((asset, column.name)): column.name for column in self._assets[asset].columns}
        found = [origins.get((self._silver, name.lower()), "") for name in key]
        return found if all(found) else None

    def is_row_for_row(self, name: str) -> bool:
        asset = self._assets[name]
        summarises = any(edge.kind == "aggregate" for column in asset.columns for edge in column.edges)
        if summarises or asset.kind != "model" or any(role == "group" for _, role in asset.filters):
            return False
        return len(asset.parents) == 1 and (asset.parents[0] == self._silver or self.is_row_for_row(asset.parents[0]))

    def _origin(self, column: ColumnId) -> ColumnId:
        seen = {column}
        while column[0] != self._silver and column in self._columns:
            edges = {(edge.origin, edge.kind) for edge in self._columns[column].edges if edge.origin[0] != column[0]}
            if len(edges) != 1 or (found := edges.pop())[1] != "copy" or found[0] in seen:
                break
            seen.add(column := found[0])
        return column[0], column[1].lower()


def _stages(counts: Sequence[tuple[str, str, int]]) -> list[Stage]:
    landed = counts[0][2]
    return [
        Stage(
            stage=stage,
            asset=asset,
            records=records,
            pass_rate=records / landed if landed else 1,
            lost=before - records,
            loss_rate=(before - records) / before if before else 0,
        )
        for (_, _, before), (stage, asset, records) in pairwise([counts[0], *counts])
    ]


def _divergence(current: Sequence[Batch], in_silver: dict[int, int]) -> list[Divergence]:
    bronze, silver = Counter[date](), Counter[date]()
    for batch in current:
        bronze[batch.loaded_at.date()] += batch.rows
        silver[batch.loaded_at.date()] += in_silver.get(batch.id, 0)
    return [
        Divergence(day=day, bronze=rows, silver=silver[day], missing=missing, rate=missing / rows if rows else 0)
        for day, rows in sorted(bronze.items())
        for missing in [rows - silver[day]]
    ]


def _rows(scene: Scene, name: str) -> str:
    mount(scene.lake, scene.reader.database, scene.contents.assets, [name])
    return select_all(mounted_name(name))
