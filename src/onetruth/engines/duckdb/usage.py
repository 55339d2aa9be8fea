"""Adds up the access log and the build log."""

from dataclasses import dataclass
from datetime import UTC, datetime

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.periods import moment
from onetruth.engines.duckdb.quoting import identifier, literal


@dataclass(frozen=True)
class Use:
    """A month's builds or queries that have the same tags."""

    month: str
    asset: str | None
    workload: str | None
    team: str | None
    products: tuple[str, ...]
    count: int = 0
    seconds: float = 0
    rows: int = 0
    gb_months: float = 0


def seconds_of_workload(database: Database, log: str, time: str, workload: str, month: str) -> float:
    own = f"lower(workload) = lower(?) and strftime({identifier(time)}, '%Y-%m') = ?"
    return float(database.value(f"select coalesce(sum(seconds), 0) from ({log}) where {own}", [workload, month]))


def queries(database: Database, log: str) -> list[Use]:
    return _uses(database, log, "read_at", "null", "true")


def builds(database: Database, log: str) -> list[Use]:
    return _uses(database, log, "built_at", "asset", "seconds is not null")


def storage(database: Database, log: str, environment: str, now: datetime) -> list[Use]:
    """Each version of an asset takes its bytes from when it is published until the next one is."""
    ends = f"coalesce(lead(built_at) over (partition by asset order by built_at), {moment(now)})"
    held = f"select *, {ends} as ends from ({log}) where published and environment = {literal(environment)}"
    months = "unnest(generate_series(date_trunc('month', built_at), ends, interval 1 month))"
    following = "(month + interval 1 month)"
    share = (
        f"(epoch(least(ends, {following})) - epoch(greatest(built_at, month))) / (epoch({following}) - epoch(month))"
    )
    found = database.run(
        f"select strftime(month, '%Y-%m'), asset, workload, team, products, sum(bytes / 1e9 * {share}) "
        f"from (select *, {months} as month from ({held}) where bytes > 0 and ends > built_at) group by all"
    )
    return [
        Use(month, asset, load, team, tuple(tags or ()), gb_months=gb) for month, asset, load, team, tags, gb in found
    ]


def last_reads(database: Database, log: str) -> dict[str, datetime]:
    """A query that was refused, or that failed, has no rows, and read nothing."""
    each = f"select unnest(assets) as asset, read_at from ({log}) where rows is not null"
    found = database.run(f"select asset, epoch(max(read_at)) from ({each}) group by asset")
    return {asset: datetime.fromtimestamp(seconds, UTC) for asset, seconds in found}


def _uses(database: Database, log: str, time: str, asset: str, where: str) -> list[Use]:
    found = database.run(
        f"select strftime({time}, '%Y-%m'), {asset}, workload, team, products, count(*), "
        f"coalesce(sum(seconds), 0), coalesce(sum(rows), 0) from ({log}) where {where} group by all"
    )
    return [Use(month, name, load, team, tuple(tags or ()), *sums) for month, name, load, team, tags, *sums in found]
