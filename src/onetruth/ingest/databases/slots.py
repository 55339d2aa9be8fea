"""The replication slot and the publication through which one table is captured."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from psycopg import sql

from onetruth.ingest.databases.tables import Connection, Shape, connect, is_logical, lsn_number, lsn_text
from onetruth.ingest.live.reaching import Reach

_STANDING = """
select confirmed_flush_lsn::text, restart_lsn::text, wal_status = 'lost' or restart_lsn is null
from pg_replication_slots where slot_name = %s and database = current_database()"""
# The versions of its rows show whether it has been altered, and so may have left changes out for a while.
_PUBLICATION = """
select concat(p.oid, ' ', p.xmin, ' ',
        (select oid from pg_publication_rel where prpubid = p.oid and prrelid = %(oid)s)),
    pubinsert and pubupdate and pubdelete and pubtruncate and to_jsonb(t) ->> 'rowfilter' is null
    and coalesce(to_jsonb(t) -> 'attnames' @> to_jsonb(%(columns)s::text[]), true)
from pg_publication as p join pg_publication_tables as t using (pubname)
where pubname = %(name)s and format('%%I.%%I', schemaname, tablename) = %(table)s"""
_PEEK = """copy (select data from pg_logical_slot_peek_binary_changes({}, {}, {}, 'proto_version', '1',
    'publication_names', {})) to stdout (format binary)"""


@dataclass(frozen=True)
class Standing:
    confirmed: int
    kept_from: int


class Slot:
    def __init__(self, reach: Reach, connection: Connection, name: str, publication: str | None) -> None:
        """Without `publication`, it has one of its own, under its own name."""
        self._reach, self._connection, self.name = reach, connection, name
        self._publication = publication or name

    def end_of_log(self) -> int:
        return lsn_number(self._connection.execute("select pg_current_wal_flush_lsn()::text").fetchall()[0][0])

    def standing(self) -> Standing | None:
        """None if the slot is gone, or the log that it needs is."""
        found = self._connection.execute(_STANDING, [self.name]).fetchone()
        return None if not found or found[2] or not found[0] else Standing(lsn_number(found[0]), lsn_number(found[1]))

    def publication_version(self, shape: Shape) -> str | None:
        """None unless it publishes every change of the table."""
        asked = {"oid": shape.oid, "name": self._publication, "table": shape.name}
        found = self._connection.execute(_PUBLICATION, asked | {"columns": [f.name for f in shape.logged]}).fetchone()
        return str(found[0]) if found and found[1] else None

    def create(self, shape: Shape) -> None:
        """The publication comes first, since the log is decoded with the catalog as it was at the time."""
        run = self._connection.execute
        if not is_logical(self._connection):
            raise self._reach.error("needs wal_level = logical on its server. Set it, and restart PostgreSQL.")
        self.drop()
        if self._publication == self.name:
            statement = sql.SQL("create publication {} for table only {} with (publish_via_partition_root)")
            run(statement.format(sql.Identifier(self.name), sql.SQL(shape.name)))
        elif not self.publication_version(shape):
            raise self._reach.error(
                f"needs the publication {self._publication} to hold all rows, columns and operations of {shape.name}"
                f"{', with publish_via_partition_root' * shape.is_partitioned}."
            )
        run("select pg_create_logical_replication_slot(%s, 'pgoutput')", [self.name])

    def drop(self) -> list[str]:
        """What there was to drop. A publication that someone else made stays."""
        run, dropped = self._connection.execute, []
        if run(
            "select pg_drop_replication_slot(slot_name) from pg_replication_slots where slot_name = %s", [self.name]
        ).rowcount:
            dropped.append(f"slot {self.name}")
        if run("select from pg_publication where pubname = %s", [self.name]).rowcount:
            run(sql.SQL("drop publication {}").format(sql.Identifier(self.name)))
            dropped.append(f"publication {self.name}")
        return dropped

    @contextmanager
    def peeking(self, until: int, most: int | None) -> Iterator[Iterator[bytes]]:
        """The messages of whole transactions. The server keeps them until they are acknowledged."""
        given = (self.name, lsn_text(until), most, f'"{self._publication}"')
        with self._connection.cursor().copy(sql.SQL(_PEEK).format(*map(sql.Literal, given))) as copy:
            copy.set_types(["bytea"])
            yield (message for (message,) in copy.rows())

    def acknowledge(self, lsn: int) -> None:
        self._connection.execute(
            "select pg_replication_slot_advance(slot_name, %(lsn)s) from pg_replication_slots "
            "where slot_name = %(name)s and confirmed_flush_lsn < %(lsn)s::pg_lsn",
            {"name": self.name, "lsn": lsn_text(lsn)},
        )


@contextmanager
def snapshot(reach: Reach, variable: str) -> Iterator[tuple[Connection, int]]:
    """A connection that sees exactly the transactions that commit before a place in the log, and that place."""
    with connect(reach, variable) as reader:
        with connect(reach, variable, replication="database") as marker:
            name = f"onetruth_copying_{uuid.uuid4().hex}"
            marked = marker.execute(f"CREATE_REPLICATION_SLOT {name} TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT")
            _, lsn, exported, _ = marked.fetchall()[0]
            reader.execute("begin isolation level repeatable read read only")
            reader.execute(sql.SQL("set transaction snapshot {}").format(sql.Literal(exported)))
        yield reader, lsn_number(lsn)
