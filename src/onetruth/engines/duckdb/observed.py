"""What the monitor and the quality report ask of the observation tables."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.periods import moment
from onetruth.engines.duckdb.quoting import identifier, identifiers
from onetruth.values import Value

_METRICS = ("row_count", "null_rate", "mean", "stddev", "distinct_count")


class ProfileRow(NamedTuple):
    """The last profile of a table on a day, or of a batch, or of a partition."""

    batch: int | None
    is_partition: bool
    day: date | None
    column: str | None
    rows: float | None
    null_rate: float | None
    mean: float | None
    stddev: float | None
    distinct: float | None


class LatestResult(Value):
    asset: str | None
    check: str
    stage: str | None
    dimension: str
    status: str
    score: float | None
    failed: int | None
    query: str | None
    """For the rows that fail."""


class DriftEvent(NamedTuple):
    at: datetime
    asset: str
    column: str | None
    change: str
    previous_name: str | None
    old_type: str | None
    new_type: str | None
    severity: str


def profiles_by_asset(
    database: Database, metrics: str, environment: str, first: datetime
) -> dict[str, list[ProfileRow]]:
    day = "case when batch_id is null then coalesce(partition_day, cast(measured_at as date)) end"
    figures = ", ".join(f"arg_max(value, measured_at) filter (metric = '{name}')" for name in _METRICS)
    found: dict[str, list[ProfileRow]] = {}
    for asset, *row in database.run(
        f"select asset, batch_id, partition_day is not null, {day}, column_name, {figures} from ({metrics}) "
        f"where environment = ? and layer <> 'bronze' and measured_at >= {moment(first)} group by all",
        [environment],
    ):
        found.setdefault(asset, []).append(ProfileRow(*row))
    return found


def latest_results(
    database: Database, results: str, inputs: Collection[str], blocked_run: str | None
) -> list[LatestResult]:
    """Of each check: its result on one of `inputs`, unless it has failed since in `blocked_run`."""
    counts = (
        "(inputs_hash in (select unnest(?::varchar[])) and status <> 'failed') "
        "or (run_id = ? and kind <> 'delivery' and status in ('failed', 'error'))"
    )
    found = database.run(
        f"select asset, check_name, stage, dimension, status, score, failed, query from ({results}) where {counts} "
        "qualify row_number() over (partition by asset, check_name order by checked_at desc) = 1 order by 1, 2",
        [list(inputs), blocked_run],
    )
    return [LatestResult(**dict(zip(LatestResult.model_fields, row, strict=True))) for row in found]


def drift_events(database: Database, events: str, environment: str, first: datetime) -> list[DriftEvent]:
    """Oldest first."""
    found: list[Any] = database.run(
        "select epoch(detected_at), asset, column_name, change, previous_name, old_type, new_type, severity "
        f"from ({events}) where environment = ? and detected_at >= {moment(first)} order by detected_at, batch_id",
        [environment],
    )
    return [DriftEvent(datetime.fromtimestamp(at, UTC), *rest) for at, *rest in found]


def rows_by_batch(database: Database, rows: str) -> dict[int, int]:
    return dict(database.run(f"select _batch_id, count(*) from ({rows}) group by all"))


def rows_reaching(database: Database, rows: str, key: Sequence[str], other: str, theirs: Sequence[str]) -> int:
    """How many of `rows` have their key in `other`."""
    same = " and ".join(f"a.{identifier(a)} = b.{identifier(b)}" for a, b in zip(key, theirs, strict=True))
    keys = f"select {identifiers(theirs)} from ({other})"
    return int(database.value(f"select count(*) from ({rows}) as a semi join ({keys}) as b on {same}"))
