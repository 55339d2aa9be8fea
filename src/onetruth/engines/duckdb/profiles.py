"""A table's statistics, in one scan."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import identifier, literal

EXACT_ROWS = 100_000
_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+, ?\d+\)|FLOAT|DOUBLE")
_MOST_BITS, _BITS_IN_ALL = 2**27, 2**31


@dataclass(frozen=True)
class Statistic:
    day: date | None
    column: str | None
    metric: str
    value: float


def profile(database: Database, rows: str, columns: Sequence[Column], about: int) -> Iterator[Statistic]:
    """`about` is roughly the number of rows. Above EXACT_ROWS, distinct values are counted by their hashes."""
    bits = 0
    if about > EXACT_ROWS:
        bits = min(2 ** about.bit_length(), _MOST_BITS, 2 ** int(math.log2(_BITS_IN_ALL // max(len(columns), 1))))
    (found,) = database.run(f"select {_aggregates(columns, bits)} from ({rows})")
    return _statistics(None, found, columns, bits)


def profile_days(database: Database, rows: str, columns: Sequence[Column], by: str, first: date) -> Iterator[Statistic]:
    day = f"cast({identifier(by)} as date)"
    recent = f"{day} between cast({literal(first.isoformat())} as date) and current_date"
    for at, *found in database.run(f"select {day}, {_aggregates(columns, 0)} from ({rows}) where {recent} group by 1"):
        yield from _statistics(at, found, columns, 0)


def of_batch(rows: str, batch: int) -> str:
    return f"select * from ({rows}) where _batch_id = {batch}"


def _aggregates(columns: Sequence[Column], bits: int) -> str:
    parts = ["count(*)"]
    for column in columns:
        name = identifier(column.name)
        # DuckDB's approx_count_distinct is often a tenth off, which would hide a real change or make one up.
        slot = f"case when {name} is not null then cast(hash({name}) & {bits - 1} as integer) end"
        parts += [
            f"count({name})",
            f"bit_count(bitstring_agg({slot}, 0, {bits - 1}))" if bits else f"count(distinct {name})",
        ]
        if _NUMERIC.fullmatch(column.type):
            number = f"cast({name} as double)"
            if column.type in ("FLOAT", "DOUBLE"):
                number = f"case when abs({number}) < 1e140 then {number} end"  # else a square could overflow
            parts += [f"avg({number})", f"stddev_samp({number})"]
    return ", ".join(parts)


def _statistics(day: date | None, found: Sequence[float], columns: Sequence[Column], bits: int) -> Iterator[Statistic]:
    figures = iter(found)
    total = next(figures)
    yield Statistic(day, None, "row_count", total)
    for column in columns:
        present, distinct = next(figures), next(figures) or 0
        if bits:
            # Linear counting: hashes that share a slot are made up for by how full the slots are.
            distinct = min(present, round(-bits * math.log(max(1 - distinct / bits, 1 / bits))))
        metrics = {"null_rate": (total - present) / total if total else None, "distinct_count": distinct}
        if _NUMERIC.fullmatch(column.type):
            metrics |= {"mean": next(figures), "stddev": next(figures)}
        yield from (Statistic(day, column.name, name, value) for name, value in metrics.items() if value is not None)
