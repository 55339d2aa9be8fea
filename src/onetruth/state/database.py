"""Opens the state database, at the schema version that this code reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, NullPool, create_engine, delete, insert, select, text
from sqlalchemy.exc import DBAPIError

from onetruth.errors import StorageError
from onetruth.state import schema


class State:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._shared: Connection | None = None
        # The driver's own transactions start too late for a consistent read, so BEGIN is sent below.
        self._engine = create_engine(
            URL.create("sqlite", database=str(file)),
            poolclass=NullPool,
            connect_args={"timeout": 60, "isolation_level": None},
        )

    @classmethod
    def create(cls, file: Path) -> None:
        """Makes an empty database. It appears whole or not at all, and without the cost of loading Alembic."""
        draft = file.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with cls(draft).writing() as connection:
            schema.metadata.create_all(connection)
            connection.execute(text("create table alembic_version (version_num varchar(32) primary key)"))
            connection.execute(text("insert into alembic_version values (:revision)"), {"revision": schema.REVISION})
        draft.replace(file)

    def bring_up_to_date(self) -> None:
        with self.reading() as connection:
            revision = connection.scalar(text("select version_num from alembic_version"))
        if revision == schema.REVISION:
            return
        if str(revision) > schema.REVISION:
            raise StorageError(
                f"{self.file} has format {revision}, and this onetruth reads up to {schema.REVISION}. Upgrade onetruth."
            )
        self.migrate()

    def migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with self.writing() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "onetruth.state:migrations")
            command.upgrade(config, "head")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("begin") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._transaction("begin immediate") as connection:
            yield connection

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Makes one transaction of everything that is read and written through this object meanwhile."""
        with self.writing() as self._shared:
            try:
                yield
            finally:
                self._shared = None

    def vacuum(self) -> None:
        """Writes the file anew. Until then, what was deleted can still be read in its free pages."""
        with self._transaction("vacuum"):
            pass

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        if self._shared:
            yield self._shared
            return
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql("pragma foreign_keys = on")
                connection.exec_driver_sql(begin)
                yield connection
        except DBAPIError as error:
            advice = " Free some disk space and try again." if "disk" in str(error.orig).split("image")[-1] else ""
            raise StorageError(f"The state database {self.file} cannot be used: {error.orig}.{advice}") from None


def values(connection: Connection, query: Executable) -> list[Any]:
    """The first column of a query's rows."""
    return list(connection.scalars(query))


def rows(connection: Connection, query: Executable) -> list[Any]:
    return list(connection.execute(query))


def read_property(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(select(schema.properties.c.value).where(schema.properties.c.name == name))
    return value


def write_property(connection: Connection, name: str, value: str) -> None:
    connection.execute(delete(schema.properties).where(schema.properties.c.name == name))
    connection.execute(insert(schema.properties).values(name=name, value=value))
