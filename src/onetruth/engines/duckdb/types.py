"""Maps DuckDB's types onto those that Iceberg v2 can hold, and numbers their fields."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.quoting import identifier
from onetruth.errors import Refusal

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType

ICEBERG_NAMES = {
    "boolean": "boolean",
    "integer": "int",
    "bigint": "long",
    "float": "float",
    "double": "double",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
    "timestamp with time zone": "timestamptz",
    "varchar": "string",
    "blob": "binary",
    "uuid": "uuid",
}

# The type that holds every value of each key.
_WIDENED = {
    "null": "INTEGER",
    "tinyint": "INTEGER",
    "smallint": "INTEGER",
    "utinyint": "INTEGER",
    "usmallint": "INTEGER",
    "uinteger": "BIGINT",
    "ubigint": "DECIMAL(20,0)",
    "timestamp_s": "TIMESTAMP",
    "timestamp_ms": "TIMESTAMP",
    "varchar": "VARCHAR",  # JSON is a varchar by another name
    "enum": "VARCHAR",
    "bit": "VARCHAR",
    "bignum": "VARCHAR",
}

# The type that holds the usual values of each key. Whether it holds a table's is checked before they are stored.
_NARROWED = {
    "hugeint": "DECIMAL(38,0)",
    "uhugeint": "DECIMAL(38,0)",
    "timestamp_ns": "TIMESTAMP",
    "timestamptz_ns": "TIMESTAMP WITH TIME ZONE",
    "time_ns": "TIME",
    "interval": "VARCHAR",
    "time with time zone": "VARCHAR",
}


@dataclass(frozen=True)
class Field:
    """A column, or a part of a nested one, with its Iceberg field ID."""

    id: int
    name: str
    kind: str
    """The Iceberg name of a primitive type, or else list, map or struct."""
    parts: tuple[Field, ...] = ()


def for_storage(column: Column) -> Column:
    """The column with the type it is stored as. Refuses a type that has none."""

    def stored(leaf: DuckDBPyType) -> str:
        if wider := _WIDENED.get(leaf.id) or _NARROWED.get(leaf.id):
            return wider
        if leaf.id in ICEBERG_NAMES or leaf.id == "decimal":
            return str(leaf)
        raise Refusal(
            f'column "{column.name}" has the type {column.type}, which Iceberg cannot hold. '
            "Cast it to JSON, text or a struct with named fields."
        )

    stored_type = with_leaves(parse_type(column.type), stored)
    same = str(parse_type(stored_type)) == column.type
    return Column(name=column.name, type=column.type, stored=None if same else stored_type)


def may_lose_values(column: Column) -> bool:
    return any(leaf.id in _NARROWED for leaf in _leaves(parse_type(column.type)))


@lru_cache(maxsize=1000)
def parse_type(text: str) -> DuckDBPyType:
    import duckdb

    return duckdb.sqltype(text)


def parts_of(kind: DuckDBPyType) -> list[tuple[str, DuckDBPyType]]:
    """The named types inside a list, array, map or struct, and none for any other type."""
    if kind.id not in ("list", "array", "map", "struct"):
        return []
    children: list[Any] = kind.children
    return [("element", children[0][1])] if kind.id in ("list", "array") else children


def with_leaves(kind: DuckDBPyType, replace: Callable[[DuckDBPyType], str]) -> str:
    """The same nesting around other primitive types. A fixed array becomes a list."""
    parts = [(name, with_leaves(part, replace)) for name, part in parts_of(kind)]
    if not parts:
        return replace(kind)
    if kind.id == "struct":
        return f"STRUCT({', '.join(f'{identifier(name)} {part}' for name, part in parts)})"
    return f"MAP({parts[0][1]}, {parts[1][1]})" if kind.id == "map" else f"{parts[0][1]}[]"


def fields_of(columns: Sequence[Column]) -> tuple[Field, ...]:
    """Numbered as Iceberg numbers a new table's: the fields of one level first, and then those within each."""
    spare = itertools.count(len(columns) + 1)

    def field(number: int, name: str, kind: DuckDBPyType) -> Field:
        numbered = [(next(spare), *part) for part in parts_of(kind)]
        parts = tuple(field(*part) for part in numbered)
        return Field(number, name, kind.id if parts else ICEBERG_NAMES.get(kind.id, str(kind).lower()), parts)

    return tuple(field(n, column.name, parse_type(column.stored_type)) for n, column in enumerate(columns, 1))


def _leaves(kind: DuckDBPyType) -> Iterator[DuckDBPyType]:
    parts = parts_of(kind)
    if not parts:
        yield kind
    for _, part in parts:
        yield from _leaves(part)
