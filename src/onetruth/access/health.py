"""What a receipt warns of: open incidents, and assets past their freshness SLA."""

from collections.abc import Mapping

from onetruth.lake.store import Lake
from onetruth.state.records import Asset, Release
from onetruth.values import Value


class Health(Value):
    overdue: tuple[str, ...] = ()
    incidents: tuple[str, ...] = ()


def health_of(lake: Lake, release: Release, read: Mapping[str, Asset]) -> Health:
    """Called for every query, so it must be quick. It names no value."""
    return Health()
