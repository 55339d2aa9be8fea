"""Reads a table of any database through SQLAlchemy, as text that is exactly its values."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from onetruth.config.live import PulledTable
from onetruth.ingest.databases.pgoutput import SPELLING
from onetruth.ingest.live.reaching import Reach, first_line
from onetruth.values import digest

Result = TypeVar("Result")

_TIMEOUTS = {"postgresql": "connect_timeout", "mysql": "connect_timeout", "mariadb": "connect_timeout"}


@dataclass(frozen=True)
class Table:
    connection: sa.Connection
    schema: str | None
    name: str
    types: dict[str, TypeEngine[Any]]
    primary_key: list[str]

    @property
    def place(self) -> str:
        """Stands for the table, whoever reads it."""
        url = self.connection.engine.url
        return digest(url.get_backend_name(), url.host, url.database, self.schema, self.name)

    @property
    def type_names(self) -> dict[str, str]:
        dialect = self.connection.dialect
        return {
            name: "unknown" if isinstance(kind, sa.types.NullType) else kind.compile(dialect).lower()
            for name, kind in self.types.items()
        }

    def now(self) -> object:
        return self.connection.scalar(sa.select(sa.func.current_timestamp()))

    def rows(self, cursor: str | None, since: object) -> Iterator[sa.Row[Any]]:
        """The driver's own values: SQLAlchemy's types would round some decimals."""
        values = (sa.column(name) if name == cursor else self._value(name) for name in self.types)
        query = sa.select(*values).select_from(sa.table(self.name, schema=self.schema))
        if cursor and since is not None:
            query = query.where(sa.or_(sa.column(cursor) >= since, sa.column(cursor).is_(None)))
        yield from self.connection.execute(query.execution_options(yield_per=2000))

    def _value(self, name: str) -> sa.ColumnElement[Any]:
        # PostgreSQL's drivers parse JSON, arrays and intervals, and lose digits and months on the way.
        is_parsed = self.connection.dialect.name == "postgresql" and not isinstance(self.types[name], sa.String)
        return sa.cast(sa.column(name), sa.Text) if is_parsed else sa.column(name)


def with_table(reach: Reach, settings: PulledTable, project: Path, use: Callable[[Table], Result]) -> Result:
    """`use` is called again from the start if the connection is lost."""

    def attempt() -> Result:
        try:
            with _connection(reach, settings.url_env, project) as connection:
                return use(_table(reach, connection, settings.table))
        except (sa.exc.OperationalError, sa.exc.InterfaceError) as error:
            raise ConnectionError(first_line(error.orig or error)) from None
        except sa.exc.SQLAlchemyError as error:
            cause = first_line(getattr(error, "orig", None) or error)
            raise reach.error(f"was refused by its database: {cause}") from None

    return reach.retrying(attempt, ConnectionError)


def as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, bytes | bytearray | memoryview):
        return f"\\x{value.hex()}"
    if isinstance(value, timedelta):  # as MySQL's drivers give a time
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' * (value < timedelta())}{hours:02}:{(datetime.min + rest).time().isoformat()[3:]}"
    return str(value)


@contextmanager
def _connection(reach: Reach, variable: str, project: Path) -> Iterator[sa.Connection]:
    try:
        url = sa.make_url(reach.secret(variable))
        backend = url.get_backend_name()
        if backend == "sqlite":
            url = url.set(database=str(project / (url.database or "")))
            if not Path(str(url.database)).is_file():  # SQLite would make an empty one
                raise reach.error(f"finds no file where {variable} points.")
        timeout = {_TIMEOUTS[backend]: 10} if backend in _TIMEOUTS and _TIMEOUTS[backend] not in url.query else {}
        engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True, connect_args=timeout)
    except ImportError as error:
        raise reach.error(f"needs its database's driver. Install the package that provides {error.name}.") from None
    except (sa.exc.ArgumentError, ValueError):
        raise reach.error(
            f"cannot use {variable}. Write it like mysql+pymysql://user:password@host/database, for a database "
            "whose SQLAlchemy dialect is installed."
        ) from None
    with engine.connect() as connection:
        for statement in SPELLING.split(";") if backend == "postgresql" else ():
            connection.exec_driver_sql(statement)
        yield connection


def _table(reach: Reach, connection: sa.Connection, given: str) -> Table:
    schema, _, name = given.rpartition(".")
    inspector = sa.inspect(connection)
    try:
        with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):  # of types that it does not know
            types = {column["name"]: column["type"] for column in inspector.get_columns(name, schema or None)}
    except sa.exc.NoSuchTableError:
        raise reach.error(f"has no table {given} in its database.") from None
    key = inspector.get_pk_constraint(name, schema or None)["constrained_columns"]
    return Table(connection, schema or None, name, types, key)
