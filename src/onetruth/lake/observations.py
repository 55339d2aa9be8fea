"""Tables of what happened, which sit outside releases and only grow.

A row is first spooled in the state database, which costs a run with nothing to do almost nothing. A run that has
work moves the spool into Iceberg, and readers see both.
"""

import json
from collections.abc import Sequence

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.relations import load_rows, union_all
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of, table_of, write_data_file
from onetruth.state import pointers
from onetruth.state.records import PRODUCTION

LINEAGE_EVENTS = "governance.lineage_events"

COLUMNS = {
    LINEAGE_EVENTS: (
        Column(name="event_time", type="TIMESTAMP WITH TIME ZONE"),
        Column(name="event_type", type="VARCHAR"),
        Column(name="run_id", type="VARCHAR"),
        Column(name="environment", type="VARCHAR"),
        Column(name="event", type="JSON", stored="VARCHAR"),
    )
}
_MAX_FILES = 32


def observe(lake: Lake, name: str, row: Sequence[object]) -> None:
    pointers.spool(lake.state, name, json.dumps(row, default=str))


def store_spooled(lake: Lake, database: Database, name: str) -> None:
    """The caller holds the writer lock."""
    previous, spooled = pointers.observed(lake.state, name)
    if not spooled:
        return
    columns = COLUMNS[name]
    query = load_rows(database, name, columns, spooled.values())
    files, rows = (previous.files, previous.rows) if previous else ((), 0)
    if previous and len(files) >= _MAX_FILES:
        query, files, rows = union_all(rows_of(lake, previous), query), (), 0
    file, added = write_data_file(lake, database, name, query, columns)
    table = table_of(lake, name, columns, (*files, file), rows + added, previous)
    pointers.move_live(lake.state, PRODUCTION, name, table, spooled_through=max(spooled))
