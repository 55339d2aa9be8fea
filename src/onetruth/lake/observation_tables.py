"""The shape of each observation table, and which of its columns can give away values."""

from dataclasses import dataclass
from typing import Literal

from onetruth.engines.columns import Column

MOMENT = "TIMESTAMP WITH TIME ZONE"


@dataclass(frozen=True)
class ObservationTable:
    name: str
    columns: tuple[Column, ...]
    """The first is the time that a row is about."""
    asset: str | None = None
    """The column that names the asset a row describes. A user sees the row only if they see all that asset's rows."""
    column: str | None = None
    """The column that names the column a row describes. It is NULL in a row about the whole asset."""
    values: tuple[str, ...] = ()
    """Statistics and samples. Each is masked where the column that the row describes is."""
    labels: str | None = None
    """The column with the labels that the described column had then. They mask `values` as well."""
    samples: tuple[str, ...] = ()
    """Those that may show any column of the asset. Each is masked where any of its columns is."""
    operator_only: tuple[str, ...] = ()
    """Compiled SQL and errors of a build."""
    keep: Literal["observations", "drift", "builds", "access_log"] = "observations"
    """The key of `monitoring.keep` that says how long its rows last."""

    @property
    def time(self) -> str:
        return self.columns[0].name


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
    keep="access_log",
)

_RUN = {"run_id": "VARCHAR", "environment": "VARCHAR"}

QUALITY_RESULTS = ObservationTable(
    "governance.quality_results",
    _columns(
        checked_at=MOMENT,
        **_RUN,
        asset="VARCHAR",
        stage="VARCHAR",
        check_name="VARCHAR",
        kind="VARCHAR",
        dimension="VARCHAR",
        on_failure="VARCHAR",
        status="VARCHAR",
        score="DOUBLE",
        threshold="DOUBLE",
        checked="BIGINT",
        failed="BIGINT",
        batch_id="BIGINT",
        failing_row_ids="VARCHAR[]",
        query="VARCHAR",
        inputs_hash="VARCHAR",
        window_start=MOMENT,
    ),
    asset="asset",
    # How many rows lie in a range says something of the values.
    samples=("score", "failed", "failing_row_ids"),
    operator_only=("query", "inputs_hash"),
)

OBSERVABILITY_METRICS = ObservationTable(
    "governance.observability_metrics",
    _columns(
        measured_at=MOMENT,
        **_RUN,
        asset="VARCHAR",
        layer="VARCHAR",
        batch_id="BIGINT",
        partition_day="DATE",
        column_name="VARCHAR",
        metric="VARCHAR",
        value="DOUBLE",
        labels="VARCHAR[]",
    ),
    asset="asset",
    column="column_name",
    values=("value",),
    labels="labels",
    samples=("partition_day",),
)

SCHEMA_DRIFT_EVENTS = ObservationTable(
    "governance.schema_drift_events",
    _columns(
        detected_at=MOMENT,
        **_RUN,
        asset="VARCHAR",
        batch_id="BIGINT",
        column_name="VARCHAR",
        change="VARCHAR",
        previous_name="VARCHAR",
        old_type="VARCHAR",
        new_type="VARCHAR",
        severity="VARCHAR",
        consumers="VARCHAR[]",
    ),
    asset="asset",
    # They are other assets, which the reader may have no right to know of.
    operator_only=("consumers",),
    keep="drift",
)

INCIDENT_EVENTS = ObservationTable(
    "governance.incident_events",
    _columns(
        event_time=MOMENT,
        incident="BIGINT",
        event="VARCHAR",
        kind="VARCHAR",
        asset="VARCHAR",
        owner="VARCHAR",
        tier="INTEGER",
        findings="VARCHAR[]",
        affected="VARCHAR[]",
    ),
    asset="asset",
    samples=("findings",),
    operator_only=("affected",),
    keep="drift",
)

BUILD_LOG = ObservationTable(
    "governance.build_log",
    _columns(
        built_at=MOMENT,
        **_RUN,
        asset="VARCHAR",
        published="BOOLEAN",
        workload="VARCHAR",
        team="VARCHAR",
        products="VARCHAR[]",
        seconds="DOUBLE",
        rows="BIGINT",
        bytes="BIGINT",
    ),
    asset="asset",
    keep="builds",
)

TABLES = {
    table.name: table
    for table in (
        LINEAGE_EVENTS,
        ACCESS_LOG,
        QUALITY_RESULTS,
        OBSERVABILITY_METRICS,
        SCHEMA_DRIFT_EVENTS,
        INCIDENT_EVENTS,
        BUILD_LOG,
    )
}
