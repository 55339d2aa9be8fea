"""Views that stand in for tables which are not built yet, so that what reads them can be compiled."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from onetruth.engines.duckdb.quoting import file_list, identifier, literal

Columns = Iterable[tuple[str, str]]


def no_rows(columns: Columns) -> str:
    return f"select {', '.join(f'cast(null as {kind}) as {identifier(name)}' for name, kind in columns)} where false"


def seed_rows(file: Path, delimiter: str, columns: Columns) -> str:
    listed = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in columns)
    options = f"header = true, auto_detect = false, ignore_errors = true, delim = {literal(delimiter)}"
    return f"select * from read_csv({file_list([file])}, {options}, columns = {{{listed}}})"


def with_types(query: str, columns: Columns) -> str:
    """A contract's table has the declared types, which may be narrower than its query's."""
    casts = ", ".join(f"cast({identifier(name)} as {kind}) as {identifier(name)}" for name, kind in columns)
    return f"select {casts} from (\n{query}\n)"


def with_more(query: str, columns: Columns) -> str:
    return f"select * from (\n{query}\n), ({no_rows(columns)})"


def view_statements(name: Sequence[str], query: str) -> tuple[str, str]:
    """One that makes the view, and one that lists its columns."""
    return f"create or replace view {identifier(*name)} as (\n{query}\n)", f"describe {identifier(*name)}"


def create_schemas(names: Iterable[Sequence[str]]) -> list[str]:
    return [f"create schema if not exists {identifier(*name)}" for name in names]
