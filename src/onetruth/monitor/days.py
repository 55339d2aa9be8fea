"""Sorts profiles and deliveries into days, in UTC."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from statistics import median
from typing import TypeVar

from onetruth.engines.duckdb.observed import ProfileRow
from onetruth.monitor.series import Day, Figures, pooled
from onetruth.state.records import Batch

Part = TypeVar("Part", int, date)
Profile = tuple[float, dict[str, Figures]]


def days_of_table(profiles: Sequence[ProfileRow]) -> list[Day]:
    whole = _grouped((row.day, row) for row in profiles if row.day and not row.is_partition)
    return [Day(day, *whole[day]) for day in sorted(whole)]


def days_of_partitions(profiles: Sequence[ProfileRow]) -> list[Day]:
    """Data may lag, so the series ends with the newest partition, which may still be filling."""
    found = _grouped((row.day, row) for row in profiles if row.day and row.is_partition)
    days = _every_day(min(found), max(found)) if found else []
    return [Day(day, *found.get(day, (0, {})), is_whole=day < days[-1]) for day in days]


def days_of_deliveries(
    current: Sequence[Batch], ledger: Sequence[Batch], profiles: Sequence[ProfileRow], first: date, today: date
) -> list[Day]:
    """A corrected delivery counts on the day of the one that it corrects. The first day, a backfill, is left out."""
    arrived = {batch.path: batch.loaded_at.date() for batch in reversed(ledger)}
    by_day: dict[date, list[Batch]] = defaultdict(list)
    for batch in current:
        by_day[arrived[batch.path]].append(batch)
    if not by_day:
        return []
    found = _grouped((row.batch, row) for row in profiles if row.batch)
    usual = median([len(own) for day, own in by_day.items() if today - timedelta(days=28) <= day < today] or [1])

    def summed(day: date) -> Day:
        own, columns = by_day.get(day, []), defaultdict(list)
        for batch in own:
            for name, figures in found.get(batch.id, (0, {}))[1].items():
                columns[name].append(figures)
        rows = sum(batch.rows + batch.erased for batch in own)
        # Of several deliveries a day, one more may always come.
        is_whole = day < today or (usual == 1 and bool(own))
        return Day(day, rows, {name: pooled(parts) for name, parts in columns.items()}, is_whole)

    return [summed(day) for day in _every_day(max(min(by_day) + timedelta(days=1), first), today)]


def _grouped(rows: Iterable[tuple[Part, ProfileRow]]) -> Mapping[Part, Profile]:
    listed = list(rows)
    found: dict[Part, Profile] = {part: (row.rows, {}) for part, row in listed if row.rows is not None}
    for part, row in listed:
        total, columns = found.get(part, (0, {}))
        if total and row.column is not None and row.null_rate is not None:
            distinct, present = row.distinct or 0, total * (1 - row.null_rate)
            uniqueness = distinct / present if present else 0
            columns[row.column] = Figures(total, row.null_rate, distinct, uniqueness, row.mean, row.stddev)
    return found


def _every_day(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
