"""How old the newest data of an asset is."""

from datetime import datetime, timedelta

from onetruth.config.units import length_of
from onetruth.state.batches import batches_by_id
from onetruth.state.database import State
from onetruth.state.records import Asset


def newest_data(state: State, asset: Asset) -> datetime:
    """When the newest delivery behind it landed. Building again makes no data newer, unless it has no delivery."""
    if not asset.batches:
        return asset.built_at
    (last,) = batches_by_id(state, [max(asset.batches)])
    if last.sequence == last.id:
        return last.loaded_at
    # A delivery that was read again is a new batch, whose place in the sequence is the ID of its first reading.
    first = max(batch.sequence for batch in batches_by_id(state, asset.batches))
    return batches_by_id(state, [first])[0].loaded_at


def age_if_overdue(state: State, asset: Asset, now: datetime) -> timedelta | None:
    if asset.freshness and (age := now - newest_data(state, asset)) > length_of(asset.freshness):
        return age
    return None
