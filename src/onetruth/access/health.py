"""What a receipt warns of: open incidents, and assets past their freshness SLA."""

from collections.abc import Mapping
from datetime import UTC, datetime

from onetruth.lake.freshness import age_if_overdue
from onetruth.lake.store import Lake
from onetruth.state.incidents import incidents
from onetruth.state.records import PRODUCTION, Asset, Release
from onetruth.values import Value


class Health(Value):
    overdue: tuple[str, ...] = ()
    incidents: tuple[str, ...] = ()


def health_of(lake: Lake, release: Release, read: Mapping[str, Asset]) -> Health:
    """Called for every query, so it must be quick. It names no value, and no asset but those that were read."""
    now = datetime.now(UTC)
    standing = incidents(lake.state).all().values() if read and release.environment == PRODUCTION else ()
    return Health(
        overdue=tuple(sorted(name for name, asset in read.items() if age_if_overdue(lake.state, asset, now))),
        incidents=tuple(
            f"{name} {'has' if name == each.asset else 'is downstream of'} open incident {each.id} ({each.kind})."
            for name in sorted(read)
            for each in standing
            if each.status == "open" and (name == each.asset or name in each.affected)
        ),
    )
