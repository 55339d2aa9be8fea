"""The state database, at the schema version that this code reads."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from onetruth.errors import StorageError
from onetruth.state.connection import Connection

if TYPE_CHECKING:
    import sqlalchemy

REVISION = "0001"
"""The newest migration."""
MOVED_TO = "moved_to"

Fill = Callable[[Connection], None]


class Moved(StorageError):
    """The lake has been moved, and this one is closed."""


class Busy(Exception):
    """Someone else holds the lock."""


def give_way() -> None:
    """For `State.locked`, in place of a wait."""
    raise Busy


class State(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        """For messages. It holds no secret."""
        self._shared: Connection | None = None

    @property
    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def create(self, fill: Fill | None = None) -> None:
        """Makes the database anew, with the rows that `fill` writes. It appears whole or not at all."""

    @abstractmethod
    def vacuum(self) -> None:
        """Writes the database's files anew. Until then, what was deleted can still be read in their free pages."""

    @abstractmethod
    def locked(
        self, name: str, waiting: Callable[[], None] | None = None, *, fences: bool = True
    ) -> AbstractContextManager[None]:
        """Holds a lock against everyone who shares the state. It is freed when its holder is killed.

        `waiting` is called before any wait, and may raise instead. A lock that `fences` stops its thread from writing
        once it has been lost.
        """

    @abstractmethod
    def transaction(self, *, writes: bool) -> AbstractContextManager[Connection]:
        """Those that write run one at a time. Unlike `writing`, it also opens a lake that has been moved away."""

    @abstractmethod
    def altering(self) -> AbstractContextManager[sqlalchemy.Connection]:
        """A transaction that writes, for the definitions of tables."""

    def require_locks(self) -> None:
        """Raises if this thread has lost a lock, which cannot happen on one machine."""
        return

    def revision(self) -> str:
        with self.reading() as connection:
            return str(connection.value("select version_num from alembic_version"))

    def bring_up_to_date(self) -> None:
        if (revision := self.revision()) == REVISION:
            return
        if revision > REVISION:
            raise StorageError(
                f"The state database {self.name} has format {revision}, and this onetruth reads up to "
                f"{REVISION}. Upgrade onetruth."
            )
        self.migrate()

    def migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with self.altering() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "onetruth.state:migrations")
            command.upgrade(config, "head")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self._shared:
            yield self._shared
            return
        with self.transaction(writes=False) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        if self._shared:
            yield self._shared
            return
        with self.transaction(writes=True) as connection:
            require_in_use(connection)
            yield connection

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Makes one transaction of everything that is read and written through this object meanwhile."""
        with self.writing() as self._shared:
            try:
                yield
            finally:
                self._shared = None


def require_in_use(connection: Connection) -> None:
    if place := read_property(connection, MOVED_TO):
        is_shared = place.startswith("s3://")
        way = "name it under lake and state in" if is_shared else "remove lake and state from"
        raise Moved(
            f"This lake has been moved to {place}. To use it there, {way} onetruth.yml, and start any server again. "
            f"If the move was cut short, finish it: onetruth lake move {'shared' if is_shared else 'local'}"
        )


def read_property(connection: Connection, name: str) -> str | None:
    value: str | None = connection.value("select value from properties where name = ?", name)
    return value


def write_property(connection: Connection, name: str, value: str | None) -> None:
    """None removes it."""
    connection.run("delete from properties where name = ?", name)
    if value is not None:
        connection.insert("properties", {"name": name, "value": value})
