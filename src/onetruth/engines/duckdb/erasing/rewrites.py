"""Deletes some of a table's rows and replaces some of its cells, in one pass that keeps their order."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing.conditions import NEVER, NULL, Finder, all_of, any_of, negated
from onetruth.engines.duckdb.quoting import File, file_list, identifier, literal


@dataclass
class Rewrite:
    columns: Sequence[Column]
    rows: str
    """A query that gives `columns`, and whatever else the conditions name."""
    deletions: list[str] = field(default_factory=list)
    cells: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """For a column, conditions with the value that each gives. The first that holds wins."""
    order: str | None = None

    def replace(self, name: str, condition: str, value: str = NULL) -> None:
        if condition != NEVER:
            self.cells.setdefault(name, []).append((condition, value))

    def blank_mentions(self, finder: Finder) -> None:
        for column in self.columns:
            self.replace(column.name, finder.in_column(column), finder.blanked(column))

    def in_order(self) -> "Rewrite":
        """The same, with its rows numbered. DuckDB makes joins of the conditions, and those lose the order."""
        numbered = with_values(self.rows, {"_erasing_place": "row_number() over ()"})
        return self if self.order else replace(self, rows=numbered, order="_erasing_place")

    def changes(self, name: str) -> str:
        return f"({self._value(name)} is distinct from {identifier(name)})" if name in self.cells else NEVER

    def empties(self, name: str) -> str:
        return all_of(self.changes(name), f"{self._value(name)} is null")

    @property
    def deleted(self) -> str:
        return any_of(self.deletions)

    @property
    def changed(self) -> str:
        return all_of(self._touched, negated(self.deleted))

    def verdicts(self, *beside: str) -> str:
        """A query for whether each row is `deleted` or `changed`. It has each condition once, since they are long."""
        flags = ", ".join((*beside, f"{self.deleted} as _is_deleted", f"{self._touched} as _is_touched"))
        both = "_is_deleted as deleted, _is_touched and not _is_deleted as changed"
        return f"select *, {both} from (select {flags} from (\n{self.rows}\n))"

    def count(self, database: Database) -> tuple[int, int]:
        """The rows that it deletes, and those that it changes."""
        if self.deleted == self.changed == NEVER:
            return 0, 0
        counts = "count(*) filter (deleted), count(*) filter (changed)"
        deleted, changed = database.run(f"select {counts} from ({self.verdicts()})")[0]
        return deleted, changed

    @property
    def query(self) -> str:
        values = ", ".join(f"{self._value(column.name)} as {identifier(column.name)}" for column in self.columns)
        ordered = self.in_order()
        kept = f"select * from (\n{ordered.rows}\n) where {negated(self.deleted)}"
        return f"select {values} from ({kept}) order by {ordered.order}"

    @property
    def _touched(self) -> str:
        return any_of(map(self.changes, self.cells))

    def _value(self, name: str) -> str:
        cases = " ".join(f"when {condition} then {value}" for condition, value in self.cells.get(name, ()))
        return f"(case {cases} else {identifier(name)} end)" if cases else identifier(name)


def columns_in(database: Database, file: File) -> tuple[Column, ...]:
    """A data file's own columns, in their stored types."""
    return database.describe(f"select * from read_parquet({file_list([file])}, hive_partitioning = false)")


def set_aside(database: Database, query: str) -> str:
    """Runs a query once, and gives one for its rows."""
    name = identifier(f"aside_{uuid.uuid4().hex}")
    database.run(f"create temp table {name} as {query}")
    return f"select * from {name}"


def distinct_values(database: Database, rows: str, values: Sequence[str], condition: str) -> list[tuple[str, ...]]:
    return database.run(f"select distinct {', '.join(values)} from (\n{rows}\n) where {condition}")


def last_lines(database: Database, rows: str, values: Sequence[str], condition: str) -> list[tuple[Any, ...]]:
    """The distinct `values` of Bronze rows, each after the last line that has them."""
    # Where every value is a constant, as for columns that a batch lacks, no rows would still make one group.
    found = f"from (\n{rows}\n) where {condition} group by all having count(*) > 0"
    return database.run(f"select max(_line), {', '.join(values)} {found} order by 1")


def count_distinct(database: Database, rows: str, value: str, conditions: Sequence[str]) -> tuple[int, ...]:
    """How many of `value` there are under each condition."""
    counts = ", ".join(f"count(distinct {value}) filter ({condition})" for condition in conditions)
    return database.run(f"select {counts} from (\n{rows}\n)")[0] if conditions else ()


def just(rows: str, values: Mapping[str, str], condition: str) -> str:
    named = ", ".join(f"{value} as {identifier(name)}" for name, value in values.items())
    return f"select {named} from (\n{rows}\n) where {condition}"


def with_values(rows: str, values: Mapping[str, str]) -> str:
    added = "".join(f", {value} as {identifier(name)}" for name, value in values.items())
    return f"select *{added} from ({rows})"


def known_by_hash(database: Database, rows: str, text: str, salt: str, hashes: Sequence[str]) -> set[str]:
    """The values of `text` whose SHA-256, after `salt`, is among `hashes`."""
    values = f"select {text} as value from (\n{rows}\n)"
    query = f"select distinct value from ({values}) where sha256({literal(salt)} || value) in (select unnest(?))"
    return {value for (value,) in database.run(query, [list(hashes)])}


def discard(database: Database, rows: str) -> None:
    """Frees what `set_aside` holds."""
    database.run(f"drop table {rows.rpartition(' ')[2]}")


def converted(rows: str, columns: Sequence[Column], names: Sequence[str] | None = None) -> str:
    """Just `columns`, in their engine's types, and under `names` if those are given."""
    named = zip(columns, names or [column.name for column in columns], strict=True)
    values = ", ".join(f"cast({identifier(column.name)} as {column.type}) as {identifier(n)}" for column, n in named)
    return f"select {values} from (\n{rows}\n)"
