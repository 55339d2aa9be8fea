"""Decides how a query's columns are stored, and proves that storing them loses nothing."""

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import identifier
from onetruth.engines.duckdb.types import for_storage, may_lose_values
from onetruth.errors import Refusal


def storable_columns(database: Database, query: str) -> tuple[Column, ...]:
    columns = tuple(map(for_storage, database.describe(query)))
    if doubtful := [column for column in columns if may_lose_values(column)]:
        counts = ", ".join(f"count(*) filter ({_changes(column)})" for column in doubtful)
        for column, changed in zip(doubtful, database.run(f"select {counts} from (\n{query}\n)")[0], strict=True):
            if changed:
                raise Refusal(
                    f'column "{column.name}" has the type {column.type}, and the nearest that Iceberg has, '
                    f"{column.stored_type}, cannot hold {changed:,} of its values. "
                    "Cast it to text, or to a type that you accept."
                )
    return columns


def _changes(column: Column) -> str:
    name = identifier(column.name)
    back = f"try_cast(try_cast({name} as {column.stored_type}) as {column.type})"
    # One month equals thirty days as an interval, but not when added to a date, so these compare as text.
    if "INTERVAL" in column.type or "TIME WITH" in column.type:
        return f"cast({back} as varchar) is distinct from cast({name} as varchar)"
    return f"{back} is distinct from {name}"
