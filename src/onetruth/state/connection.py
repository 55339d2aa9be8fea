"""One transaction on the state database, in the SQL that SQLite and PostgreSQL share.

Queries are text, because loading a query builder takes a third of a short command. SQLAlchemy defines and migrates
the tables.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal

Row = tuple[Any, ...]
Bound = str | float | None | list[str] | list[int]


class Connection(ABC):
    """Each `?` takes a value, and `in ?` or `not in ?` a list, which may be empty. SQLite gives booleans as 0 and 1."""

    dialect: ClassVar[Literal["sqlite", "postgresql"]]

    @abstractmethod
    def each(self, sql: str, *bound: Bound) -> Iterable[Row]:
        """Runs the statement at once. Its rows must be read before the transaction ends."""

    @abstractmethod
    def run_for_each(self, sql: str, rows: Sequence[Row]) -> None: ...

    def run(self, sql: str, *bound: Bound) -> None:
        self.rows(sql, *bound)

    def rows(self, sql: str, *bound: Bound) -> list[Row]:
        return list(self.each(sql, *bound))

    def column(self, sql: str, *bound: Bound) -> list[Any]:
        return [row[0] for row in self.each(sql, *bound)]

    def value(self, sql: str, *bound: Bound) -> Any:
        """None where there is no row."""
        return next(iter(self.column(sql, *bound)), None)

    def insert(self, table: str, *rows: Mapping[str, object]) -> None:
        if rows:
            names = list(rows[0])
            sql = f"insert into {table} ({', '.join(names)}) values ({', '.join('?' * len(names))})"
            self.run_for_each(sql, [tuple(row[name] for name in names) for row in rows])
