"""The state of a lake on one machine: a SQLite file, with lock files beside it."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from onetruth.errors import StorageError
from onetruth.state.connection import Bound, Connection, Row
from onetruth.state.database import Fill, State

if TYPE_CHECKING:
    import sqlalchemy


class _Connection(Connection):
    dialect = "sqlite"

    def __init__(self, driver: sqlite3.Connection) -> None:
        self._driver = driver

    def each(self, sql: str, *bound: Bound) -> Iterable[Row]:
        *before, rest = sql.split("?")
        marks = (f"({', '.join('?' * len(value))})" if isinstance(value, list) else "?" for value in bound)
        flat = [item for value in bound for item in (value if isinstance(value, list) else [value])]
        return self._driver.execute("".join(map("".join, zip(before, marks, strict=True))) + rest, flat)

    def run_for_each(self, sql: str, rows: Sequence[Row]) -> None:
        self._driver.executemany(sql, rows)


class SqliteState(State):
    def __init__(self, file: Path) -> None:
        super().__init__(str(file))
        self.file = file

    @property
    def exists(self) -> bool:
        return self.file.exists()

    def create(self, fill: Fill | None = None) -> None:
        from onetruth.state.schema import create_tables

        draft = SqliteState(self.file.with_suffix(".new"))
        for leftover in self.file.parent.glob(f"{draft.file.name}*"):
            leftover.unlink()
        with draft.altering() as altering:
            create_tables(altering)
        if fill:
            with draft.transaction(writes=True) as connection:
                fill(connection)
        draft.file.replace(self.file)

    def vacuum(self) -> None:
        with self._opened() as driver:
            driver.execute("vacuum")

    @contextmanager
    def locked(self, name: str, waiting: Callable[[], None] | None = None, *, fences: bool = True) -> Iterator[None]:
        lock = FileLock(self.file.with_name(f"{name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if waiting:
                waiting()
            lock.acquire(poll_interval=0.01)
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        with self._opened() as driver, driver:
            driver.execute("begin immediate" if writes else "begin")
            yield _Connection(driver)

    @contextmanager
    def altering(self) -> Iterator[sqlalchemy.Connection]:
        from sqlalchemy import StaticPool, create_engine
        from sqlalchemy.exc import DBAPIError

        with self._opened() as driver:
            try:
                with create_engine("sqlite://", creator=lambda: driver, poolclass=StaticPool).begin() as connection:
                    connection.exec_driver_sql("begin immediate")
                    yield connection
            except DBAPIError as error:
                raise self._unusable(error.orig) from None

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """The driver's own transactions start too late for a consistent read, so the caller sends BEGIN."""
        try:
            with closing(
                sqlite3.connect(self.file, timeout=60, isolation_level=None, check_same_thread=False)
            ) as driver:
                driver.execute("pragma foreign_keys = on")
                yield driver
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> StorageError:
        advice = " Free some disk space and try again." if "disk" in str(cause).split("image")[-1] else ""
        return StorageError(f"The state database {self.file} cannot be used: {cause}.{advice}")
