"""Follows a PostgreSQL table: a consistent copy, and from there on its log."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import psycopg
from psycopg import sql

from onetruth.config.live import Postgres
from onetruth.config.sources import Source
from onetruth.ingest.databases.changes import Changes
from onetruth.ingest.databases.chunks import add_rows, key_positions
from onetruth.ingest.databases.slots import Slot, snapshot
from onetruth.ingest.databases.tables import Connection, Shape, check_key, connect, guarded, lsn_text, read_shape
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.feed import Feed
from onetruth.ingest.live.reaching import Reach
from onetruth.state.documents import secret
from onetruth.state.streams import Loss
from onetruth.values import Value, digest

_MOST_LOSSES = 20
MESSAGES_A_ROUND = 500_000
"""A backlog is committed in rounds of about this many, so that a kill costs little. A transaction is never split."""


class Position(Value):
    slot: str
    url_env: str
    """With these two, the slot can be dropped after the source has left the governance files."""
    lsn: int = 0
    """Every transaction that commits before it has landed. It is 0 while there is no copy to go on from."""
    shape: Shape | None = None
    key: tuple[str, ...] = ()
    publication: str | None = None
    copy_because: str | None = None
    losses: tuple[Loss, ...] = ()


class Capture:
    def __init__(self, source: Source, settings: Postgres) -> None:
        self._source, self._settings, self._reach = source, settings, Reach.of(source)
        self._connection: Connection | None = None

    def connect(self) -> None:
        guarded(self._reach, self._connected)

    def _connected(self) -> Connection:
        self._connection = self._connection or connect(self._reach, self._settings.url_env)
        return self._connection

    def poll(self, intake: Intake, feed: Feed) -> None:
        def attempt() -> None:
            try:
                _Poll(intake, feed, self._source, self._settings, self._reach, self._connected()).land()
            except BaseException:
                feed.discard()
                self.close()
                raise

        guarded(self._reach, attempt)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


class _Poll:
    def __init__(
        self, intake: Intake, feed: Feed, source: Source, settings: Postgres, reach: Reach, connection: Connection
    ) -> None:
        self._intake, self._feed, self._source, self._settings = intake, feed, source, settings
        self._reach, self._connection = reach, connection
        self._at = Position.model_validate(feed.checkpoint or self._start())
        self._slot = Slot(reach, connection, self._at.slot, settings.publication)

    def _start(self) -> Mapping[str, Any]:
        """No other lake makes up the same name, so two never take each other's changes."""
        own = digest(secret(self._intake.lake.state, "slots"), self._source.name)[:12]
        name = f"onetruth_{self._source.system}_{self._source.table}".lower()[:50]
        return {"slot": f"{name}_{own}", "url_env": self._settings.url_env}

    def land(self) -> None:
        end = self._slot.end_of_log()
        shape = self._shape()
        key = [shape.logged[position].name for position in key_positions(self._source, [f.name for f in shape.logged])]
        check_key(self._reach, self._connection, shape, key)
        if self._at.lsn and (loss := self._loss(shape, end)):
            words = f"{loss}, so changes since {lsn_text(self._at.lsn)} are not in Bronze"
            losses = (*self._at.losses, Loss(in_words=words, found_at=datetime.now(UTC)))[-_MOST_LOSSES:]
            # Recorded first: after a kill, a new slot must not pass for the old one.
            self._commit(lsn=0, copy_because=words, losses=losses)
        if self._at.key != tuple(sorted(key)):  # earlier deletes and key changes were told by the old one
            because = self._at.copy_because or (self._at.shape and "its key changed")
            self._commit(key=tuple(sorted(key)), copy_because=because)
        before = self._at.shape
        if not self._at.lsn or before is None:
            self._commit(url_env=self._settings.url_env)
            self._slot.create(shape)
            self._copy(self._at.copy_because)
        elif reason := self._at.copy_because or shape.unlogged_change(before) or self._follow(before, shape, end):
            self._copy(reason)

    def _loss(self, shape: Shape, end: int) -> str | None:
        """Why the slot cannot give every change since the checkpoint."""
        before, standing = self._at.shape, self._slot.standing()
        if before is None or (before.server, before.oid) != (shape.server, shape.oid) or end < self._at.lsn:
            return "it is another table than before"
        if standing is None:
            return f"its slot {self._slot.name} was lost"
        if standing.confirmed > self._at.lsn:
            return f"its slot {self._slot.name} was read from elsewhere, such as a copy of this project"
        if self._slot.publication_version(shape) != self._at.publication:
            return "its publication was changed"
        return None

    def _follow(self, before: Shape, shape: Shape, end: int) -> str | None:
        """Lands the changes up to `end`, or says why they would not give the table."""
        if self._at.lsn >= end and shape == before:
            self._slot.acknowledge(self._at.lsn)
        while self._at.lsn < end or self._at.shape != shape:
            changes = self._drain(shape, end, MESSAGES_A_ROUND)
            if not all(shape.grew_through(relation, before) for relation in changes.relations):
                self._feed.discard()
                return "its columns were changed"
            is_last = changes.messages < MESSAGES_A_ROUND
            if is_last and len(shape.logged) > len(before.logged):  # the contract may name the new column at once
                add_rows(self._feed, [], f"{shape.name} with a new column", _types(shape))
            lsn = max(self._at.lsn, changes.end, end if is_last else 0)
            self._commit(lsn=lsn, shape=shape if is_last else before)
            self._slot.acknowledge(lsn)
            if self._intake.turn_is_over:
                break
        return None

    def _drain(self, shape: Shape, end: int, most: int | None) -> Changes:
        changes = Changes(self._intake, self._feed, self._source, shape)
        with self._slot.peeking(end, most) as messages:
            changes.read(messages, self._at.lsn, end)
        standing = self._slot.standing()
        if standing is None or standing.confirmed > self._at.lsn:
            raise psycopg.OperationalError("its slot was moved while it was read")
        return changes

    def _copy(self, reason: str | None) -> None:
        """The changes up to the copy land with it, so that the history has no gap."""
        self._intake.progress(f"Copying {self._source.name}")
        shape = self._shape()
        publication = self._slot.publication_version(shape)
        with snapshot(self._reach, self._settings.url_env) as (reader, lsn):
            if self._at.lsn:
                self._drain(shape, lsn, None)
            columns = sql.SQL(", ").join(sql.Identifier(field.name) for field in shape.logged)
            table = sql.SQL(shape.name if shape.is_partitioned else f"only {shape.name}")
            with reader.cursor().copy(sql.SQL("copy (select {} from {}) to stdout").format(columns, table)) as copy:
                add_rows(self._feed, copy.rows(), f"{shape.name} copied at {lsn_text(lsn)}", _types(shape), resets=True)
            # A snapshot finds a table empty that was rewritten after it was taken.
            if self._shape() != shape:
                raise psycopg.OperationalError("its table was altered while it was copied")
        self._commit(lsn=lsn, shape=shape, publication=publication, copy_because=None)
        if reason:
            self._intake.warnings.append(f"{self._source.name} was copied afresh: {reason}.")
        self._slot.acknowledge(lsn)

    def _shape(self) -> Shape:
        return read_shape(self._reach, self._connection, self._settings.table)

    def _commit(self, **changed: object) -> None:
        self._at = self._at.model_copy(update=changed)
        self._feed.commit(self._at.model_dump(mode="json"))


def _types(shape: Shape) -> dict[str, str]:
    return {field.name: field.type_name for field in shape.logged}
