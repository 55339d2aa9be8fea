"""Sets a stored table beside what its SQL gives with someone in the inputs, and without them."""

import math
from collections.abc import Collection, Sequence

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing.conditions import NEVER, NULL
from onetruth.engines.duckdb.erasing.rewrites import converted
from onetruth.engines.duckdb.quoting import identifier
from onetruth.engines.duckdb.relations import Name, attach, count_rows, union_all


class Comparison:
    """`rows` is the stored table, with what the conditions need."""

    order = "_erasing_order"
    is_absent = "(_erasing_twins is null)"
    """No clean row has this key."""
    has_vanished = "(_erasing_lost is not null and _erasing_twins is null)"
    """A row has this key with them, and none without."""
    has_twin = "coalesce(_erasing_twins = 1, false)"

    def __init__(self, stored: str, dirty: Sequence[str], clean: str, columns: Sequence[Column], key: Collection[str]):
        """`columns` are those that the SQL gives, among them all of `key`."""
        self._numbers = {column.name: number for number, column in enumerate(columns)}
        keyed = f"cast(to_json([{', '.join(map(_text, sorted(key)))}]) as varchar)"
        cells = f"select {keyed} as k, unnest([{', '.join(map(self._cell, self._numbers))}]) as cell"
        theirs = f"({union_all(*dirty)}) except ({clean})"
        near = f"select * from ({clean}) where {keyed} in (select {keyed} from theirs)"
        lost = f"with theirs as materialized ({theirs}) ({cells} from theirs) except ({cells} from ({near}))"
        twins = "".join(f", first({identifier(name)}) as _erasing_clean_{n}" for name, n in self._numbers.items())
        self.rows = (
            f"select * from (select *, row_number() over () as {self.order}, {keyed} as _erasing_key from ({stored})) "
            f"left join (select k as _erasing_key, list(cell) as _erasing_lost from ({lost}) group by k) "
            "using (_erasing_key) "
            f"left join (select {keyed} as _erasing_key, count(*) as _erasing_twins{twins} from ({clean}) group by 1) "
            "using (_erasing_key)"
        )

    def is_lost(self, name: str) -> str:
        """The SQL gives this cell's value with them, and not without."""
        if name not in self._numbers:
            return NEVER
        return f"coalesce(list_contains(_erasing_lost, {self._cell(name)}), false)"

    def clean_value(self, name: str) -> str:
        if name not in self._numbers:
            return NULL
        return f"(case when _erasing_twins = 1 then _erasing_clean_{self._numbers[name]} end)"

    def _cell(self, name: str) -> str:
        return f"concat('{self._numbers[name]}', ':' || {_text(name)})"


def look_alike(database: Database, one: str, other: str, columns: Sequence[Column], unordered: Collection[str]) -> bool:
    """Whether two results have the same values in each column, but for rounding and the order within `unordered`."""
    measures = ["count(*)"]
    for column in columns:
        name = identifier(column.name)
        if column.type in ("DOUBLE", "FLOAT"):
            measures.append(f"sum(abs(cast({name} as double))) filter (isfinite({name}))")
        else:
            measures.append(f"sum({'length' if column.name in unordered else 'hash'}({_text(column.name)}))")
    first, second = (database.run(f"select {', '.join(measures)} from ({rows})")[0] for rows in (one, other))
    return all(
        math.isclose(a, b, rel_tol=1e-9) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(first, second, strict=True)
    )


def count_missing(database: Database, rows: str, among: str, columns: Sequence[Column]) -> int:
    """How many of `rows` are not `among` the others."""
    if not columns:
        return 0
    return count_rows(database, f"({converted(rows, columns)}) except all ({converted(among, columns)})")


def count_empty(database: Database, rows: str, column: str) -> int:
    return count_rows(database, f"select 1 from ({rows}) where {identifier(column)} is null")


def count_orphans(database: Database, rows: str, column: str, parents: str, field: str) -> int:
    own, same = f"child.{identifier(column)}", f"parent.{identifier(field)}"
    joined = f"({rows}) as child anti join ({parents}) as parent on {own} = {same}"
    return count_rows(database, f"select 1 from {joined} where {own} is not null")


def put_view(database: Database, relation: Name, query: str) -> None:
    attach(database, relation[0])
    database.run(f"create schema if not exists {identifier(*relation[:2])}")
    database.run(f"create or replace view {identifier(*relation)} as (\n{query}\n)")


def work_in(database: Database, name: str) -> None:
    """Makes a table's short name mean what it does in a build."""
    attach(database, name)
    database.run(f"use {identifier(name)}")


def _text(name: str) -> str:
    return f"cast({identifier(name)} as varchar)"
