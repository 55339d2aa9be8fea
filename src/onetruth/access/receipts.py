"""Says where an answer came from, and what was hidden in it."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from onetruth.access.health import Health, health_of
from onetruth.access.log import Read
from onetruth.access.results import Receipt, ReceiptAsset, ReceiptBatch
from onetruth.access.stage import Shelf
from onetruth.config.engines import Engine
from onetruth.lake.packs import unpacked
from onetruth.lake.store import Lake
from onetruth.state import batches
from onetruth.state.records import Asset, Batch
from onetruth.words import some

if TYPE_CHECKING:
    from onetruth.catalog.policy.sight import Sight


class Shown(Protocol):
    """The assets that a reader was given, and what was hidden in each."""

    @property
    def assets(self) -> Mapping[str, Asset]: ...

    @property
    def sights(self) -> Mapping[str, "Sight"]: ...


def batches_behind(lake: Lake, shelf: Shelf, stage: Shown, names: Collection[str]) -> list[Batch]:
    released = (stage.assets[name] for name in names if name in stage.assets)
    behind = batches.batches_by_id(lake.state, (number for asset in released for number in asset.batches))
    landed = (shelf.live[name] for name in names if name.startswith("bronze.") and name in shelf.live)
    if files := {file for table in landed for file in unpacked(lake, table.files)}:
        behind += [batch for batch in batches.ledger(lake.state) if batch.file in files]
    return behind


def receipt(
    lake: Lake,
    shelf: Shelf,
    stage: Shown,
    read: Read,
    behind: Sequence[Batch],
    warnings: list[str],
    engine: Engine | None = None,
) -> Receipt:
    assets = {name: stage.assets[name] for name in read.assets if name in stage.assets}
    health = health_of(lake, shelf.release, assets) if shelf.release else Health()
    hidden = {f"{name}.{c}": each for name, sight in stage.sights.items() for c, each in sight.hidden.items()}
    lapsed: dict[str, list[str]] = {}
    for name in (name for name in read.masked if hidden[name].has_lapsed):
        lapsed.setdefault(hidden[name].cause, []).append(name)
    ended = [f"Masked for every user, since {cause}: {some(names)}." for cause, names in lapsed.items()]
    return Receipt(
        release=read.release,
        released_at=shelf.release.created_at if shelf.release else None,
        environment=shelf.environment,
        engine=engine,
        assets=read.assets,
        details=[_detail(asset, behind) for asset in assets.values()],
        stale=[name for name, asset in assets.items() if asset.stale],
        overdue=list(health.overdue),
        incidents=list(health.incidents),
        user=read.user_name,
        masked=read.masked,
        masks={name: hidden[name].mask for name in read.masked},
        row_policies=read.row_policies,
        batches=[ReceiptBatch(id=b.id, source=b.source, file=b.path, loaded_at=b.loaded_at) for b in behind],
        warnings=[*warnings, *ended],
    )


def _detail(asset: Asset, behind: Sequence[Batch]) -> ReceiptAsset:
    own = set(asset.batches)
    newest = max((batch.loaded_at for batch in behind if batch.id in own), default=None)
    return ReceiptAsset(name=asset.name, owner=asset.owner, tier=asset.tier, built_at=asset.built_at, loaded_at=newest)
