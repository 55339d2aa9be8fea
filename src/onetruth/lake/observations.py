"""Tables of what happened, which sit outside releases and only grow.

A row is first spooled in the state database, which costs a run with nothing to do almost nothing. A run that has
work moves the spool into Iceberg, and readers see both.
"""

import json

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.relations import load_rows, union_all
from onetruth.lake.observation_tables import TABLES, ObservationTable
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of, table_of, write_data_file
from onetruth.state import pointers
from onetruth.state.records import PRODUCTION

_MAX_FILES = 32


def observe(lake: Lake, table: ObservationTable, **row: object) -> None:
    pointers.spool(lake.state, table.name, json.dumps([row.get(column.name) for column in table.columns], default=str))


def store_spooled(lake: Lake, database: Database) -> None:
    """The caller holds the writer lock."""
    for name in TABLES:
        _store(lake, database, name)


def _store(lake: Lake, database: Database, name: str) -> None:
    previous, spooled = pointers.observed(lake.state, name)
    if not spooled:
        return
    columns = TABLES[name].columns
    query = load_rows(database, name, columns, spooled.values())
    files, rows = (previous.files, previous.rows) if previous else ((), 0)
    if previous and len(files) >= _MAX_FILES:
        query, files, rows = union_all(rows_of(lake, previous), query), (), 0
    file, added = write_data_file(lake, database, name, query, columns)
    table = table_of(lake, name, columns, (*files, file), rows + added, previous)
    pointers.move_live(lake.state, PRODUCTION, name, table, spooled_through=max(spooled))
