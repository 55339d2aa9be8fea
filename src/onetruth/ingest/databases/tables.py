"""Connects to PostgreSQL, and reads what a captured table is like."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from onetruth.ingest.databases.pgoutput import SPELLING, Relation
from onetruth.ingest.live.reaching import Reach, first_line
from onetruth.values import Value

Connection = psycopg.Connection[Any]
Result = TypeVar("Result")

_PATIENCE = {
    "application_name": "onetruth",
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
_SETTINGS = f"""{SPELLING}; set client_encoding = 'UTF8'; set row_security = off; set statement_timeout = 0;
set idle_in_transaction_session_timeout = 0; set lock_timeout = '30s'"""
_TABLE = """
select c.oid, format('%%I.%%I', n.nspname, c.relname), c.relkind,
    concat((select system_identifier from pg_control_system()), '/', current_database())
from pg_class as c join pg_namespace as n on n.oid = c.relnamespace where c.oid = to_regclass(%s)"""
# pg_partition_tree() would wait for the lock of an ALTER that itself waits for a copy to end.
_TREE = """with recursive tree (oid, attached) as (select %(oid)s::oid, 0::bigint union all
    select inhrelid, i.xmin::text::bigint from tree join pg_inherits as i on inhparent = tree.oid
    join pg_class as c on c.oid = inhrelid where relispartition)"""
_FIELDS = f"""{_TREE}
select attname, attnum, atttypid, atttypmod, format_type(atttypid, atttypmod), xmin::text,
    exists (select from tree join pg_attribute as p on p.attrelid = tree.oid
        where p.attname = a.attname and p.atthasmissing),
    attgenerated <> '',
    array(select concat(e.oid, ' ', md5(enumlabel)) from pg_enum as e join pg_type as t on t.oid = atttypid
        where enumtypid in (t.oid, t.typelem, t.typbasetype) order by 1)
from pg_attribute as a where attrelid = %(oid)s and attnum > 0 and not attisdropped order by attnum"""
_INDEXED = """array(select attname::text from pg_attribute
    where attrelid = i.indrelid and attnum = any((i.indkey::int2[])[0:i.indnkeyatts - 1]) order by attnum)"""
_UNIQUE = f"""
select {_INDEXED} from pg_index as i
where indrelid = %s and indisunique and indisvalid and indimmediate and indpred is null and indexprs is null
order by indisreplident desc, indisprimary desc, indexrelid"""
_STORES = f"""{_TREE}
select array[c.relfilenode::bigint, attached],
    c.relreplident = 'f' or coalesce((select {_INDEXED} from pg_index as i
    where indrelid = c.oid and indimmediate
    and case c.relreplident when 'd' then indisprimary when 'i' then indisreplident end) @> %(key)s::text[], false),
    c.relkind = 'p' or (c.relkind = 'r' and c.relpersistence = 'p')
from pg_class as c join tree using (oid) order by c.oid"""
_GENERATED = f"""{_TREE}
select from pg_class as c join tree using (oid) join pg_attribute as a on a.attrelid = c.oid
where attgenerated <> '' and not attisdropped and (c.relreplident = 'f' or exists (select from pg_index
    where indrelid = c.oid and attnum = any(indkey)
    and case c.relreplident when 'd' then indisprimary when 'i' then indisreplident end))"""


class Field(Value):
    name: str
    number: int
    type: tuple[int, int]
    type_name: str
    version: str
    """Changes with each ALTER of the column."""
    is_filled: bool
    """Whether rows that are older than the column got a value, for which the log has no event."""
    is_generated: bool
    labels: tuple[str, ...]
    """Those of an enum, hashed."""


class Shape(Value):
    server: str
    oid: int
    name: str
    """Quoted for SQL."""
    is_partitioned: bool
    fields: tuple[Field, ...]
    files: tuple[int, ...]
    """They change when the table is rewritten, or a partition is attached."""

    @property
    def logged(self) -> list[Field]:
        return [field for field in self.fields if not field.is_generated]

    def type_name(self, kind: tuple[int, int]) -> str:
        return next((field.type_name for field in self.fields if field.type == kind), f"type {kind[0]}")

    def unlogged_change(self, before: "Shape") -> str | None:
        """What has happened since `before` that changes rows with no event in the log."""
        old, new = before.logged, self.logged
        kept, added = new[: len(old)], new[len(old) :]
        if [(f.name, f.number, f.type) for f in old] != [(f.name, f.number, f.type) for f in kept]:
            return "a column was dropped, renamed or given another type"
        if any(field.is_filled for field in added):
            return "a column was added with a default"
        if any(not set(was.labels) <= set(field.labels) for was, field in zip(old, kept, strict=True)):
            return "a label of an enum was renamed"
        if self.files != before.files and self.is_partitioned:
            return "a partition was added, removed or rewritten"
        if self.files != before.files and [f.version for f in old] != [f.version for f in new]:
            return "the table was rewritten"
        return None

    def grew_through(self, relation: Relation, before: "Shape") -> bool:
        """Whether the table had this form on a way from `before` that only added columns."""
        columns = list(zip(relation.names, relation.types, strict=True))
        return len(columns) >= len(before.logged) and columns == [(f.name, f.type) for f in self.logged][: len(columns)]


def connect(reach: Reach, variable: str, **more: str) -> Connection:
    try:
        given = conninfo_to_dict(reach.secret(variable))
    except (psycopg.Error, UnicodeError):
        raise reach.error(
            f"cannot use {variable}. Write it like postgresql://user:password@host:5432/database, with any sign in "
            "the password percent-encoded."
        ) from None
    options: dict[str, Any] = _PATIENCE | given | more
    connection = psycopg.connect(**options, autocommit=True, prepare_threshold=None)
    connection.execute(_SETTINGS)
    return connection


def guarded(reach: Reach, attempt: Callable[[], Result]) -> Result:
    """Tries again what a lost connection or a busy server has stopped."""
    try:
        return reach.retrying(attempt, psycopg.OperationalError)
    except psycopg.Error as error:
        raise reach.error(f"was refused by PostgreSQL: {first_line(error)}") from None


def read_shape(reach: Reach, connection: Connection, table: str) -> Shape:
    if not (found := connection.execute(_TABLE, [table]).fetchone()):
        raise reach.error(f"has no table {table} in its database. Write it as SQL does, with quotes around capitals.")
    oid, name, kind, server = found
    stores = connection.execute(_STORES, {"key": [], "oid": oid}).fetchall()
    if not all(is_logged for *_, is_logged in stores):
        raise reach.error(f"cannot be captured, as PostgreSQL logs no changes of {name}. Use kind: database.")
    fields = tuple(
        Field(
            name=column,
            number=number,
            type=(of, modifier),
            **dict(zip(list(Field.model_fields)[3:], rest, strict=True)),
        )
        for column, number, of, modifier, *rest in connection.execute(_FIELDS, {"oid": oid})
    )
    files = tuple(number for numbers, *_ in stores for number in numbers)
    return Shape(server=server, oid=oid, name=name, is_partitioned=kind == "p", fields=fields, files=files)


def is_logical(connection: Connection) -> bool:
    return connection.execute("show wal_level").fetchall() == [("logical",)]


def unique_keys(connection: Connection, shape: Shape) -> list[list[str]]:
    """The best first. One that may be deferred is left out: two rows can hold its value for a while."""
    return [names for (names,) in connection.execute(_UNIQUE, [shape.oid])]


def check_key(reach: Reach, connection: Connection, shape: Shape, key: Sequence[str]) -> None:
    """Comes before any publication: with one, PostgreSQL refuses the updates of a table that has no identity."""
    if not any(set(unique) <= set(key) for unique in unique_keys(connection, shape)):
        raise reach.error(
            f"has the key ({', '.join(key)}), but {shape.name} has no primary key or unique index on it that cannot "
            "be deferred. Choose another key, or add one."
        )
    if not all(gives_key for _, gives_key, _ in connection.execute(_STORES, {"key": list(key), "oid": shape.oid})):
        raise reach.error(
            f"has the key ({', '.join(key)}), which PostgreSQL does not log for a delete. Choose the primary key, or "
            f"run{' for each partition too' * shape.is_partitioned}: alter table {shape.name} replica identity full"
        )
    if connection.info.server_version >= 180000 and connection.execute(_GENERATED, {"oid": shape.oid}).rowcount:
        raise reach.error(
            f"has a generated column in the replica identity of {shape.name}, so PostgreSQL would refuse its updates "
            "once it is published. Use an index without one as the identity, or kind: database."
        )


def lsn_text(lsn: int) -> str:
    return f"{lsn >> 32:X}/{lsn & 0xFFFFFFFF:X}"


def lsn_number(text: str) -> int:
    high, low = text.split("/")
    return int(high, 16) << 32 | int(low, 16)
