"""Copies one state database into a new one, of either kind, and marks a lake that has been moved."""

import hashlib
import json
from collections.abc import Iterator
from itertools import islice

from sqlalchemy import Boolean, Table

from onetruth.errors import StorageError
from onetruth.state import schema
from onetruth.state.connection import Connection
from onetruth.state.database import MOVED_TO, State, read_property, write_property
from onetruth.state.ownership import FORMER, TOKENS
from onetruth.state.pointers import point_at

LEASE = "lease"
"""The kind of the documents that are readers' leases."""

# The Iceberg catalog holds absolute paths, and is made again from the rest.
_TABLES = [table for table in schema.metadata.sorted_tables if not table.name.startswith("iceberg_")]
_NUMBERED = (schema.releases, schema.spooled_rows)
_AT_ONCE = 1_000


def copy_state(source: State, target: State, root: str, token: str, left_at: str | None = None) -> int:
    """As of one moment, and read back before it is committed. Gives the number of rows.

    `root` is that of the target's store, and `left_at` that of the lake which is being moved or restored.
    """
    copied = 0

    def fill(new: Connection) -> None:
        nonlocal copied
        with source.reading() as old:
            for table in _TABLES:
                rows = _rows(old, table)
                while some := list(islice(rows, _AT_ONCE)):
                    new.insert(table.name, *some)
                    copied += len(some)
                if _hash(old, table) != _hash(new, table):
                    raise StorageError(f"The copy of the table {table.name} in {target.name} differs, and was dropped.")
            for table in _NUMBERED:
                _go_on_from(new, table, _last_id(old, table))
        write_property(new, MOVED_TO, None)
        former = {*json.loads(read_property(new, FORMER) or "[]"), *filter(None, [left_at])} - {root}
        write_property(new, FORMER, json.dumps(sorted(former)))
        write_property(new, TOKENS, token)
        point_at(new, root)

    target.create(fill)
    return copied


def moved_to(state: State) -> str | None:
    with state.reading() as connection:
        return read_property(connection, MOVED_TO)


def mark_moved(state: State, root: str | None) -> None:
    """With a `root`, nothing more is written to this state. None takes the mark off."""
    with state.transaction(writes=True) as connection:
        write_property(connection, MOVED_TO, root or None)


def _rows(connection: Connection, table: Table) -> Iterator[dict[str, object]]:
    names, keys = (", ".join(column.name for column in columns) for columns in (table.columns, table.primary_key))
    wanted = f"kind <> '{LEASE}'" if table is schema.documents else "true"
    for row in connection.each(f"select {names} from {table.name} where {wanted} order by {keys}"):
        yield {
            column.name: bool(value) if isinstance(column.type, Boolean) else value
            for column, value in zip(table.columns, row, strict=True)
        }


def _hash(connection: Connection, table: Table) -> bytes:
    content = hashlib.sha256()
    for row in _rows(connection, table):
        content.update(json.dumps(row).encode())
    return content.digest()


def _last_id(connection: Connection, table: Table) -> int:
    """The highest that was ever given. Its row may be gone, and a receipt may still name it."""
    query = "select pg_sequence_last_value(pg_get_serial_sequence(?, 'id'))"
    if connection.dialect == "sqlite":
        query = "select seq from sqlite_sequence where name = ?"
    return int(connection.value(query, table.name) or 0)


def _go_on_from(connection: Connection, table: Table, last: int) -> None:
    if not last:
        return
    if connection.dialect == "sqlite":
        connection.run("delete from sqlite_sequence where name = ?", table.name)
        connection.insert("sqlite_sequence", {"name": table.name, "seq": last})
    else:
        connection.run("select setval(pg_get_serial_sequence(?, 'id'), ?)", table.name, last)
