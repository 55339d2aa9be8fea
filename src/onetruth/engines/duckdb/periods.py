"""Cuts a table of observations by time."""

from datetime import UTC, datetime

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import identifier, literal


def moment(at: datetime) -> str:
    return f"cast({literal(at.isoformat())} as timestamptz)"


def since(rows: str, time: str, start: datetime) -> str:
    return f"select * from ({rows}) where {identifier(time)} >= {moment(start)}"


def until(rows: str, time: str, end: datetime, run_id: str | None) -> str:
    """With the rows of the run `run_id`, whenever it wrote them."""
    own = f" or run_id = {literal(run_id)}" if run_id else ""
    return f"select * from ({rows}) where {identifier(time)} <= {moment(end)}{own}"


def earliest(database: Database, rows: str, time: str) -> datetime | None:
    seconds = database.value(f"select epoch(min({identifier(time)})) from ({rows})")
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
