"""The state of a shared lake: a PostgreSQL database, whose advisory locks hold across machines.

Writers take turns, as in SQLite. So a read followed by a write needs no retry, and IDs are in the order of commit.
"""

import os
import re
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from typing import Any

import psycopg
import sqlalchemy
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Engine, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from onetruth.errors import ConfigError, StorageError
from onetruth.state import schema
from onetruth.state.connection import Bound, Connection, Row
from onetruth.state.database import Fill, State

# An advisory lock belongs to a database, and has two numbers. The first keeps apart lakes in different schemas.
_SPACE = "(hashtext(coalesce(current_schema(), '')) & 2147483647)"
_GRANTED = (
    "select objid::bigint, pid from pg_locks where locktype = 'advisory' and granted and objsubid = 2 "
    f"and database = (select oid from pg_database where datname = current_database()) and classid = {_SPACE}::oid"
)
_SESSION = {
    # A machine that falls silent loses its locks within a minute.
    "tcp_keepalives_idle": "20",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "50000",
    # A lock is held by an idle connection, and is waited for by one long statement.
    "idle_session_timeout": "0",
    "statement_timeout": "0",
    "lock_timeout": "0",
}
_CLIENT = {"connect_timeout": "10", "keepalives_idle": "20", "keepalives_interval": "10", "keepalives_count": "3"}


def lock_key(name: str) -> int:
    return zlib.crc32(name.encode()) >> 1


class _Connection(Connection):
    dialect = "postgresql"

    def __init__(self, pooled: sqlalchemy.Connection) -> None:
        self._pooled = pooled

    def each(self, sql: str, *bound: Bound) -> Iterable[Row]:
        result = self._pooled.exec_driver_sql(_marked(sql), tuple(map(_escaped, bound)))
        return (tuple(map(_unescaped, row)) for row in result) if result.returns_rows else ()

    def run_for_each(self, sql: str, rows: Sequence[Row]) -> None:
        self._pooled.exec_driver_sql(_marked(sql), [tuple(map(_escaped, row)) for row in rows])


def _marked(sql: str) -> str:
    return sql.replace(" not in ?", " <> all(?)").replace(" in ?", " = any(?)").replace("%", "%%").replace("?", "%s")


def _escaped(value: Any) -> Any:
    """PostgreSQL takes no NUL in a text, so it is escaped with U+0001, which keeps the order."""
    if isinstance(value, list):
        return list(map(_escaped, value))
    return value.replace("\1", "\1\2").replace("\0", "\1\1") if isinstance(value, str) else value


def _unescaped(value: Any) -> Any:
    return re.sub("\1([\1\2])", lambda found: chr(ord(found[1]) - 1), value) if isinstance(value, str) else value


class _Fences(threading.local):
    def __init__(self) -> None:
        self.held: dict[tuple[int, int], str] = {}
        """The name of each lock that this thread took, by its key and the server's process that holds it."""


class PostgresState(State):
    def __init__(self, variable: str) -> None:
        """`variable` names the environment variable that holds the URL."""
        super().__init__(f"at ${variable}")
        if not (url := os.environ.get(variable, "").strip()):
            raise ConfigError(f"The state database needs the environment variable {variable}, which is not set.")
        _require_sound(variable, url)
        self._engine, self._fences, self._exists = _engine(url), _Fences(), False

    @property
    def exists(self) -> bool:
        if not self._exists:
            with self._connection() as connection:
                self._exists = bool(connection.scalar(text("select to_regclass('release_assets') is not null")))
        return self._exists

    def create(self, fill: Fill | None = None) -> None:
        with self.altering() as connection:
            present = {*schema.metadata.tables, "alembic_version"} & set(inspect(connection).get_table_names())
            if "release_assets" in present:
                schema.metadata.drop_all(connection)
                connection.execute(text("drop table alembic_version"))
            elif present:
                raise ConfigError(
                    f"The state database {self.name} has a table {min(present)} that is not onetruth's. "
                    "Give the lake a database or a schema of its own."
                )
            if (encoding := connection.scalar(text("show server_encoding"))) != "UTF8":
                raise ConfigError(f"The state database {self.name} has the encoding {encoding}. Create it as UTF8.")
            schema.create_tables(connection)
            if fill:
                fill(_Connection(connection))

    def vacuum(self) -> None:
        warnings: list[str] = []

        def note(notice: psycopg.errors.Diagnostic) -> None:
            if notice.severity_nonlocalized == "WARNING":
                warnings.append(str(notice.message_primary))

        with self._connection() as connection:
            _driver(connection).add_notice_handler(note)
            try:
                # The planner's statistics quote values too.
                connection.exec_driver_sql(f"vacuum (full, analyze) {', '.join(schema.metadata.tables)}")
            finally:
                _driver(connection).remove_notice_handler(note)
        if warnings:
            raise StorageError(f"The state database {self.name} was not written anew: {warnings[0]}.")

    @contextmanager
    def locked(self, name: str, waiting: Callable[[], None] | None = None, *, fences: bool = True) -> Iterator[None]:
        key = lock_key(name)
        with self._connection() as holder:
            process = _driver(holder).info.backend_pid
            try:
                if not holder.scalar(text(f"select pg_try_advisory_lock({_SPACE}, {key})")):
                    if waiting:
                        waiting()
                    holder.execute(text(f"select pg_advisory_lock({_SPACE}, {key})"))
                if fences:
                    self._fences.held[key, process] = name
                    # One that lost this lock may have passed its last check, and still be about to commit.
                    self.require_locks()
                yield
            finally:
                self._fences.held.pop((key, process), None)
                _let_go(holder)

    def require_locks(self) -> None:
        with self.transaction(writes=True):
            pass

    def taken(self) -> set[int]:
        """The keys of the locks that anyone holds."""
        with self._connection() as connection:
            return set(connection.scalars(text(_GRANTED)))

    @contextmanager
    def unordered(self) -> Iterator[Connection]:
        """For rows that are one process's own, and need neither a turn nor to outlast a crash of the server."""
        with self._connection() as connection, connection.begin():
            connection.exec_driver_sql("begin isolation level read committed; set local synchronous_commit = off")
            yield _Connection(connection)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        with self._begun(writes=writes) as connection:
            yield _Connection(connection)

    def altering(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._begun(writes=True)

    @contextmanager
    def _begun(self, *, writes: bool) -> Iterator[sqlalchemy.Connection]:
        with self._connection() as connection, connection.begin():
            if not writes:
                connection.exec_driver_sql("begin isolation level repeatable read")
            else:
                connection.exec_driver_sql(
                    "begin isolation level read committed; set local lock_timeout = '60s'; "
                    f"select pg_advisory_xact_lock({_SPACE}, {lock_key('transaction')})"
                )
                self._require_held(connection)
            yield connection

    def _require_held(self, connection: sqlalchemy.Connection) -> None:
        if held := self._fences.held:
            granted = {(key, process) for key, process in connection.execute(text(_GRANTED))}
            for lost in sorted(held.keys() - granted):
                raise StorageError(
                    f"The connection that held the {held[lost]} lock in PostgreSQL was lost, and another writer may "
                    "have begun. So nothing more was written or deleted. Try again."
                )

    @contextmanager
    def _connection(self) -> Iterator[sqlalchemy.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # The lines after the first may quote a row.
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            raise StorageError(f"The state database {self.name} cannot be used: {cause}.") from None


def _let_go(holder: sqlalchemy.Connection) -> None:
    try:
        holder.exec_driver_sql("select pg_advisory_unlock_all()")
    except Exception:
        with suppress(Exception):
            holder.invalidate()


def _driver(connection: sqlalchemy.Connection) -> "psycopg.Connection[Any]":
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver


def _require_sound(variable: str, url: str) -> None:
    """libpq's complaints quote the URL, or a piece of the password that it took for a host."""
    try:
        parts = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) else None
    except (psycopg.Error, ValueError):
        parts = None
    if parts is None or any("@" in str(parts.get(key, "")) for key in ("host", "port", "dbname")):
        raise ConfigError(
            f"{variable} must hold a URL such as postgresql://user:password@host/database, "
            "with any @, / or % in the password percent-encoded."
        )


@cache
def _engine(url: str) -> Engine:
    """One pool for each process. It never makes a thread wait, since that thread may hold a lock already."""
    creator = partial(_connect, url)
    engine = create_engine("postgresql+psycopg://", creator=creator, pool_size=4, max_overflow=-1, pool_pre_ping=True)
    # A child must not speak on its parent's connections.
    os.register_at_fork(after_in_child=partial(engine.dispose, close=False))
    return engine


def _connect(url: str) -> "psycopg.Connection[Any]":
    given: dict[str, Any] = {"application_name": "onetruth", **_CLIENT, **conninfo_to_dict(url)}
    connection = psycopg.connect(autocommit=True, **given | {"client_encoding": "UTF8"})
    connection.execute(
        "select set_config(name, value, false) from unnest(%s::text[], %s::text[]) as wanted (name, value) "
        "where current_setting(name, true) is not null",
        [list(_SESSION), list(_SESSION.values())],
    )
    return connection
