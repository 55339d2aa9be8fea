"""A DuckDB connection with onetruth's settings, whose failures are onetruth's errors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import duckdb

from onetruth.engines.columns import Column
from onetruth.errors import StorageError, UsageError, full_disk


class QueryError(UsageError):
    """DuckDB could not run a statement. The message is DuckDB's own."""


class Database:
    def __init__(self, scratch: Path, file: Path | None = None, memory_limit: str | None = None) -> None:
        """Opens `file`, or else an empty database in memory. What does not fit in memory spills into `scratch`."""
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch),
        }
        if memory_limit:
            settings["memory_limit"] = memory_limit
        self.scratch = scratch
        with translated():
            self.connection = duckdb.connect(str(file or ":memory:"), config=settings)
            self.connection.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")

    def run(self, sql: str, parameters: Sequence[object] | None = None) -> list[tuple[Any, ...]]:
        with translated():
            return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[object] | None = None) -> Any:
        return self.run(sql, parameters)[0][0]

    def describe(self, query: str) -> tuple[Column, ...]:
        """The columns that `query` gives, without running it."""
        return tuple(Column(name=name, type=kind) for name, kind, *_ in self.run(f"describe (\n{query}\n)"))

    def close(self) -> None:
        with translated():
            self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@contextmanager
def translated() -> Iterator[None]:
    """Keeps a full disk or memory apart from a fault in the statement or its data."""
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        cause = str(error).splitlines()[0]
        raise StorageError(f"DuckDB ran out of memory: {cause}. Raise memory_limit in onetruth.yml.") from None
    except duckdb.Error as error:
        raise full_disk(str(error)) or QueryError(str(error)) from None
