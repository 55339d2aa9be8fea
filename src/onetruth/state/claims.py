"""Readers' leases in PostgreSQL: a row that counts for as long as its reader holds the lock of the same name."""

import uuid
from contextlib import ExitStack, suppress

from onetruth.errors import StorageError
from onetruth.state.copying import LEASE
from onetruth.state.database import State
from onetruth.state.documents import bodies_of, write_body
from onetruth.state.postgres import PostgresState, lock_key


class Claim:
    def __init__(self, state: State) -> None:
        assert isinstance(state, PostgresState)
        self._state, self._key = state, uuid.uuid4().hex
        with ExitStack() as held:
            held.enter_context(state.locked(self._key, fences=False))
            with state.unordered() as connection:
                write_body(connection, LEASE, self._key, "null")
            self._lock = held.pop_all()

    def write(self, files: str) -> None:
        with self._state.unordered() as connection:
            connection.run("update documents set body = ? where kind = ? and key = ?", files, LEASE, self._key)

    def close(self) -> None:
        # Without its lock, a row that is left behind counts for nothing.
        with self._lock, suppress(StorageError), self._state.unordered() as connection:
            write_body(connection, LEASE, self._key, None)


def living_claims(state: State) -> dict[str, str | None]:
    """Deletes the others. A row is written after its lock is taken, so the rows are read before the locks."""
    assert isinstance(state, PostgresState)
    with state.reading() as connection:
        found = bodies_of(connection, LEASE)
    taken = state.taken()
    if dead := [key for key, _ in found if lock_key(key) not in taken]:
        with state.unordered() as connection:
            connection.run("delete from documents where kind = ? and key in ?", LEASE, dead)
    return {key: None if body == "null" else body for key, body in found if key not in dead}
