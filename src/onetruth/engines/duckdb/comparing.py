"""Compares two versions of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import identifier, identifiers

Pair = tuple[Column, Column]
"""A column before, and the same one after."""

NOISE = 1e-9
"""Floating-point sums differ in their last digits from one build to the next."""
_EXACT = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+,\d+\)")
_FLOATING = ("FLOAT", "DOUBLE")
_MATCHED = "a.held and b.held"


def are_numbers(pair: Pair) -> bool:
    return all(column.type in _FLOATING or _EXACT.fullmatch(column.type) for column in pair)


def are_floats(pair: Pair) -> bool:
    return are_numbers(pair) and any(column.type in _FLOATING for column in pair)


@dataclass(frozen=True)
class Versions:
    database: Database
    before: str
    after: str
    """Queries for their rows."""

    def is_key(self, key: Sequence[Pair]) -> bool:
        names = (identifiers(pair[side].name for pair in key) for side in (0, 1))
        return not any(
            self.database.run(f"select 1 from ({query}) group by {listed} having count(*) > 1 limit 1")
            for query, listed in zip((self.before, self.after), names, strict=True)
        )

    def totals(self, pairs: Sequence[Pair]) -> list[tuple[str | None, str | None]]:
        def of(side: int, query: str) -> tuple[str | None, ...]:
            sums = ", ".join(f"cast(sum({identifier(pair[side].name)}) as varchar)" for pair in pairs)
            return self.database.run(f"select {sums} from ({query})")[0] if pairs else ()

        return list(zip(of(0, self.before), of(1, self.after), strict=True))

    def by_key(self, key: Sequence[Pair], others: Sequence[Pair]) -> tuple[dict[str, int], list[int]]:
        """How many rows are added, removed and changed, and in how many each other column is."""
        kinds = _conditions(key, others)
        each = (f"{_MATCHED} and {_differs(n, pair)}" for n, pair in enumerate(others, len(key)))
        counts = ", ".join(f"count(*) filter ({condition})" for condition in (*kinds.values(), *each))
        (row,) = self.database.run(f"select {counts} from {self._joined(key, others)}")
        return dict(zip(kinds, row, strict=False)), list(row[len(kinds) :])

    def first_keys(self, key: Sequence[Pair], others: Sequence[Pair], kind: str, most: int) -> tuple[str, ...]:
        parts = [f"coalesce(a.c{n}, b.c{n})" for n in range(len(key))]
        said = ", ".join(f"coalesce(cast({part} as varchar), 'NULL')" for part in parts)
        rows = self.database.run(
            f"select concat_ws(', ', {said}) from {self._joined(key, others)} "
            f"where {_conditions(key, others)[kind]} order by {', '.join(parts)} limit {most}"
        )
        return tuple(text for (text,) in rows)

    def by_whole_row(self, pairs: Sequence[Pair]) -> dict[str, int]:
        old, new = (f"select {_values(pairs, n, rounded=True)} from ({q})" for n, q in enumerate(self._queries))
        sides = {"added": f"{new} except all {old}", "removed": f"{old} except all {new}"}
        return {kind: self.database.value(f"select count(*) from ({rows})") for kind, rows in sides.items()}

    @property
    def _queries(self) -> tuple[str, str]:
        return self.before, self.after

    def _joined(self, key: Sequence[Pair], others: Sequence[Pair]) -> str:
        pairs = [*key, *others]
        old, new = (f"(select true as held, {_values(pairs, n)} from ({q}))" for n, q in enumerate(self._queries))
        same = " and ".join(f"a.c{n} is not distinct from b.c{n}" for n in range(len(key)))
        return f"{old} as b full join {new} as a on {same}"


def _conditions(key: Sequence[Pair], others: Sequence[Pair]) -> dict[str, str]:
    differs = " or ".join(_differs(n, pair) for n, pair in enumerate(others, len(key))) or "false"
    return {"added": "b.held is null", "removed": "a.held is null", "changed": f"{_MATCHED} and ({differs})"}


def _differs(n: int, pair: Pair) -> str:
    differs, gap = f"a.c{n} is distinct from b.c{n}", f"abs(a.c{n} - b.c{n})"
    noise = f"coalesce(isfinite({gap}) and {gap} <= {NOISE} * abs(b.c{n}), false)"
    return f"({differs} and not {noise})" if are_floats(pair) else f"({differs})"


def _values(pairs: Sequence[Pair], side: int, rounded: bool = False) -> str:
    def value(pair: Pair) -> str:
        name = identifier(pair[side].name)
        if are_floats(pair):
            return f"format('{{:.9e}}', cast({name} as double) + 0)" if rounded else f"cast({name} as double)"
        # Numbers compare by value, so 1.50 is 1.5. Other types that differ compare as text, which never fails.
        return name if pair[0].type == pair[1].type or are_numbers(pair) else f"cast({name} as varchar)"

    return ", ".join(f"{value(pair)} as c{n}" for n, pair in enumerate(pairs))
