"""Counts a stream's rows, and its dead letters, by the minute that they belong to."""

from datetime import UTC, datetime
from typing import NamedTuple

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import identifier


class Window(NamedTuple):
    start: datetime
    rows: int
    rejected: int
    first_ids: tuple[str, ...]


def earliest_window(database: Database, bronze: str, time: str) -> datetime | None:
    seconds = database.value(f"select min({_start(time)}) from ({bronze})")
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def windows(database: Database, bronze: str, letters: str, time: str, new: str, most_ids: int) -> list[Window]:
    """Each whole window of `bronze` in which `new` has a row."""
    rows = f"select {_start(time)} as start, _batch_id as batch_id, _line as line from ({bronze})"
    found = database.run(
        f"select start, count(*), count(id), min(id, {most_ids}) from ({rows}) "
        f"left join (select batch_id, line, id from ({letters})) using (batch_id, line) "
        f"where start in (select {_start(time)} from ({new})) group by start order by start"
    )
    return [Window(datetime.fromtimestamp(at, UTC), rows, bad, tuple(ids or ())) for at, rows, bad, ids in found]


def _start(time: str) -> str:
    return f"epoch_ms(coalesce({identifier(time)}, _loaded_at)) // 60000 * 60"
