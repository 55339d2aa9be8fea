"""Holds a workload, in queries and builds alike, to its budget."""

from datetime import UTC, datetime

from onetruth.config.access import Workload
from onetruth.config.monitoring import Rates
from onetruth.engines.duckdb.usage import seconds_of_workload
from onetruth.errors import Refusal
from onetruth.lake.observation_tables import ACCESS_LOG, BUILD_LOG
from onetruth.lake.observations import reading
from onetruth.lake.store import Lake
from onetruth.state import spend


def require_budget(lake: Lake, rates: Rates, workload: Workload, now: datetime | None = None) -> list[str]:
    """Gives warnings, or refuses."""
    if not (budget := workload.budget):
        return []
    if not rates.engine_hour:
        return [f"The budget of the workload {workload.name} is not held, since rates.engine_hour is not set."]
    month = _month(now)
    seconds = spend.seconds_spent(lake.state, workload.name, month)
    if seconds is None:
        # A budget that is set in the middle of a month counts what went before.
        seconds = _logged_seconds(lake, workload, month)
        spend.start_total(lake.state, workload.name, month, seconds)
    spent = seconds / 3_600 * rates.engine_hour
    state = (
        f"The workload {workload.name} has spent {spent:,.2f} of its {budget.monthly:,.2f} {rates.currency} for {month}"
    )
    if spent >= budget.monthly:
        raise Refusal(f"{state}. Raise its budget under workloads, or wait for the next month.")
    return [f"{state}."] if spent >= budget.monthly * budget.warn_at else []


def charge(lake: Lake, workload: Workload, seconds: float, now: datetime | None = None) -> None:
    if workload.budget:
        spend.add_seconds(lake.state, workload.name, _month(now), seconds)


def _logged_seconds(lake: Lake, workload: Workload, month: str) -> float:
    with reading(lake) as reader:
        logs = (ACCESS_LOG, BUILD_LOG)
        return sum(seconds_of_workload(reader.database, reader.rows(t), t.time, workload.name, month) for t in logs)


def _month(now: datetime | None) -> str:
    return f"{now or datetime.now(UTC):%Y-%m}"
