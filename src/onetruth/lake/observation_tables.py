"""The shape of each observation table, and which of its columns can give away values."""

from dataclasses import dataclass

from onetruth.engines.columns import Column

MOMENT = "TIMESTAMP WITH TIME ZONE"


@dataclass(frozen=True)
class ObservationTable:
    name: str
    columns: tuple[Column, ...]
    asset: str | None = None
    """The column that names the asset a row describes. A user sees the row only if they see all that asset's rows."""
    column: str | None = None
    """The column that names the column a row describes. It is NULL in a row about the whole asset."""
    values: tuple[str, ...] = ()
    """Statistics and samples. Each is masked where the column that the row describes is."""
    samples: tuple[str, ...] = ()
    """Those that may show any column of the asset. Each is masked where any of its columns is."""
    operator_only: tuple[str, ...] = ()
    """Compiled SQL and errors of a build."""


def _columns(**types: str) -> tuple[Column, ...]:
    return tuple(Column(name=n, type=kind, stored="VARCHAR" if kind == "JSON" else None) for n, kind in types.items())


LINEAGE_EVENTS = ObservationTable(
    "governance.lineage_events",
    _columns(event_time=MOMENT, event_type="VARCHAR", run_id="VARCHAR", environment="VARCHAR", event="JSON"),
    operator_only=("event",),
)

ACCESS_LOG = ObservationTable(
    "governance.access_log",
    _columns(
        read_at=MOMENT,
        user_name="VARCHAR",
        route="VARCHAR",
        outcome="VARCHAR",
        reason="VARCHAR",
        environment="VARCHAR",
        release="BIGINT",
        query="VARCHAR",
        assets="VARCHAR[]",
        columns_read="VARCHAR[]",
        masked="VARCHAR[]",
        row_policies="VARCHAR[]",
        rows="BIGINT",
        seconds="DOUBLE",
        workload="VARCHAR",
        team="VARCHAR",
        products="VARCHAR[]",
        tags="JSON",
    ),
)

TABLES = {table.name: table for table in (LINEAGE_EVENTS, ACCESS_LOG)}
