"""What the generated Python model calls. It runs in dbt's worker, whose folder is the project's."""

from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from onetruth.config.masters import Master
from onetruth.engines.duckdb.mastering.reading import as_text, table_if_there
from onetruth.lake.store import Lake
from onetruth.mastering.mastering import master_records
from onetruth.state.documents import secret
from onetruth.state.mastering import allocate, decisions, standing


def build(connection: Any, records: Any, settings: str, last_decision: int) -> pa.Table:
    """`settings` is the master's JSON, in hex. Decisions made since the run began wait for the next."""
    master, state = Master.model_validate_json(bytes.fromhex(settings)), Lake(Path.cwd()).state
    return master_records(
        master,
        as_text(records, ["source", "source_id", *master.attributes]),
        table_if_there(connection, "silver", master.model("matches")),
        standing([each for each in decisions(state) if each.id <= last_decision], master.entity),
        secret(state, "mastering"),
        partial(allocate, state, master.id_prefix),
    )
