"""SQLite's keys."""

import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path

from onetruth.engines.constraints.model import DeclaredTable, ForeignKey
from onetruth.errors import UsageError

_TABLES = (
    r"select name from sqlite_master where type = 'table' and name not like 'sqlite\_%' escape '\' and rootpage > 0"
)
_FOREIGN_KEYS = 'select id, "table", "from", "to", on_delete from pragma_foreign_key_list(?) order by id, seq'


def sqlite_tables(file: Path) -> list[DeclaredTable]:
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            names = sorted(name for (name,) in connection.execute(_TABLES))
            return [_table(connection, name, {each.lower(): each for each in names}) for name in names]
    except sqlite3.Error as error:
        raise UsageError(f"The SQLite database cannot be read: {error}.") from None


def _table(connection: sqlite3.Connection, name: str, spellings: dict[str, str]) -> DeclaredTable:
    def listed(query: str, about: str) -> tuple[str, ...]:
        return tuple(value for (value,) in connection.execute(query, [about]))

    def primary_key(table: str) -> tuple[str, ...]:
        return listed("select name from pragma_table_info(?) where pk order by pk", table)

    indexes = listed('select name from pragma_index_list(?) where "unique" and not partial order by name', name)
    unique = (listed("select name from pragma_index_info(?) order by seqno", index) for index in indexes)
    foreign_keys = []
    for _, group in groupby(connection.execute(_FOREIGN_KEYS, [name]).fetchall(), key=lambda row: row[0]):
        _, tables, own, theirs, actions = zip(*group, strict=True)
        # A reference that names no columns is to the primary key.
        references = theirs if all(theirs) else primary_key(tables[0])
        target = ("main", spellings.get(tables[0].lower(), tables[0]))
        foreign_keys.append(ForeignKey(own, target, references, actions[0] == "CASCADE"))
    columns = listed("select name from pragma_table_xinfo(?) order by cid", name)
    return DeclaredTable(
        ("main", name), columns, primary_key(name), tuple(filter(all, unique)), tuple(foreign_keys[::-1])
    )
