"""Reads a Parquet file that someone else wrote.

The file is tried in a database of its own, because a corrupt one can leave a DuckDB database unusable.
"""

from dataclasses import dataclass
from pathlib import Path

from onetruth.config.sources import ColumnType
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading.rows import NO_TEXT, cell_names
from onetruth.engines.duckdb.quoting import file_list

_NUMERIC = ("DECIMAL", "FLOAT", "DOUBLE")


@dataclass
class ForeignField:
    name: str
    depth: int = 0
    digits: int = 0
    """The most of any decimal in it. DuckDB reads one of over 38 as a float."""


@dataclass(frozen=True)
class ForeignRows:
    query: str
    types: tuple[str, ...]
    """For each column, the contract type that holds its values."""
    numeric: tuple[int, ...]
    binary: tuple[int, ...]
    """The positions of the columns whose bytes are not text."""


def foreign_fields(scratch: Path, file: Path) -> list[ForeignField]:
    """The columns under their own names, which DuckDB changes where they repeat or are empty."""
    with Database(scratch) as trial:
        nodes = trial.run(f"select name, num_children, precision from parquet_schema({file_list([file])})")
    fields: list[ForeignField] = []
    unread: list[int] = []
    for name, children, precision in nodes[1:]:
        if unread:
            unread[-1] -= 1
        else:
            fields.append(ForeignField(name))
        unread.append(children or 0)
        fields[-1].depth = max(fields[-1].depth, len(unread) - 1)
        fields[-1].digits = max(fields[-1].digits, precision or 0)
        while unread and unread[-1] <= 0:
            unread.pop()
    return fields


def foreign_rows(scratch: Path, file: Path) -> ForeignRows:
    """Reads every value once, so that the query cannot fail on them later."""
    source = f"read_parquet({file_list([file])}, hive_partitioning = false)"
    with Database(scratch) as trial:
        types = [column.type for column in trial.describe(f"from {source}")]
        names = cell_names(len(types))
        source += f" as file({', '.join(names)})"
        binary = tuple(
            position
            for position, name in enumerate(names)
            if types[position] == "BLOB"
            and trial.value(f"select count({name}) > count(try(decode({name}))) from {source}")
        )
        texts = [_as_text(name, types[position], position in binary) for position, name in enumerate(names)]
        trial.run(f"select {', '.join(f'max(strlen({text}))' for text in texts)} from {source}")
    cells = ", ".join(f"{text} as {name}" for text, name in zip(texts, names, strict=True))
    query = f"select row_number() over () as line, {NO_TEXT} as payload, {NO_TEXT} as fault, {cells} from {source}"
    numeric = tuple(p for p, kind in enumerate(types) if kind.startswith(_NUMERIC) and not kind.endswith("]"))
    return ForeignRows(query, tuple(map(_contract_type, types)), numeric, binary)


def _as_text(name: str, kind: str, is_binary: bool) -> str:
    if kind == "BLOB":
        return f"lower(hex({name}))" if is_binary else f"decode({name})"
    return f"cast(to_json({name}) as varchar)" if _is_nested(kind) else f"cast({name} as varchar)"


def _is_nested(kind: str) -> bool:
    return kind.endswith("]") or kind.startswith(("STRUCT", "MAP", "UNION"))


def _contract_type(kind: str) -> str:
    try:
        # TIMESTAMP_NS and its like name their precision.
        return "json" if _is_nested(kind) else ColumnType.parse(kind.partition("_")[0]).sql
    except ValueError:
        return "varchar"
