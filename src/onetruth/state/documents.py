"""Small records by kind and key, such as erasures and incidents."""

import secrets
from collections.abc import Callable
from typing import Generic, TypeVar

from onetruth.state.connection import Connection
from onetruth.state.database import State, read_property, write_property
from onetruth.values import Value, digest

Record = TypeVar("Record", bound=Value)


class Documents(Generic[Record]):
    def __init__(self, state: State, kind: str, record: type[Record]) -> None:
        self._state, self._kind, self._record = state, kind, record

    def all(self) -> dict[str, Record]:
        return {key: self._record.model_validate_json(body) for key, body in self._bodies()}

    def stamp(self) -> str:
        """Changes when any of them does, and costs no parsing."""
        return digest(self._bodies())

    def _bodies(self) -> list[tuple[str, str]]:
        with self._state.reading() as connection:
            return bodies_of(connection, self._kind)

    def get(self, key: str) -> Record | None:
        with self._state.reading() as connection:
            body = read_body(connection, self._kind, key)
        return None if body is None else self._record.model_validate_json(body)

    def change(self, key: str, edit: Callable[[Record], Record]) -> None:
        """In one transaction, and only if there is such a record."""
        with self._state.writing() as connection:
            if (body := read_body(connection, self._kind, key)) is not None:
                write_body(connection, self._kind, key, edit(self._record.model_validate_json(body)).model_dump_json())

    def save(self, changes: dict[str, Record | None]) -> None:
        """All or nothing. None removes a record."""
        with self._state.writing() as connection:
            for key, record in changes.items():
                write_body(connection, self._kind, key, None if record is None else record.model_dump_json())


def bodies_of(connection: Connection, kind: str) -> list[tuple[str, str]]:
    """Each with its key, in their order."""
    return connection.rows("select key, body from documents where kind = ? order by key", kind)


def read_body(connection: Connection, kind: str, key: str) -> str | None:
    body: str | None = connection.value("select body from documents where kind = ? and key = ?", kind, key)
    return body


def write_body(connection: Connection, kind: str, key: str, body: str | None) -> None:
    """None removes it."""
    connection.run("delete from documents where kind = ? and key = ?", kind, key)
    if body is not None:
        connection.insert("documents", {"kind": kind, "key": key, "body": body})


def kinds(state: State, start: str) -> list[str]:
    with state.reading() as connection:
        return connection.column("select distinct kind from documents where kind like ?", f"{start}%")


def secret(state: State, purpose: str) -> str:
    """This lake's own key for keyed hashes, as hex. It is made on first use."""
    name = f"secret:{purpose}"
    with state.reading() as connection:
        if held := read_property(connection, name):
            return held
    with state.writing() as connection:
        key = read_property(connection, name) or secrets.token_hex(32)
        write_property(connection, name, key)
    return key
