"""Applies a source's contract to one batch: each Bronze row becomes a typed row or a dead letter."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading import plain
from onetruth.engines.duckdb.types import for_storage, parse_type
from onetruth.errors import Refusal
from onetruth.ingest.bronze import SYSTEM_COLUMNS, Layout
from onetruth.values import Value

DEAD_LETTER_COLUMNS = (
    Column(name="source", type="VARCHAR"),
    Column(name="batch_id", type="BIGINT"),
    Column(name="file", type="VARCHAR"),
    Column(name="line", type="BIGINT"),
    Column(name="row_hash", type="VARCHAR"),
    Column(name="reason", type="VARCHAR"),
    Column(name="raw", type="VARCHAR"),
    Column(name="run_id", type="VARCHAR"),
    Column(name="environment", type="VARCHAR"),
    Column(name="rejected_at", type="TIMESTAMP WITH TIME ZONE"),
)


class Verdict(Value):
    accepted: int
    rejected: int


class Occasion(Value):
    run_id: str
    environment: str
    at: datetime


def silver_columns(source: Source) -> tuple[Column, ...]:
    system = {column.name: column for column in SYSTEM_COLUMNS}
    typed = (for_storage(Column(name=column.name, type=str(parse_type(column.type)))) for column in source.columns)
    return (*typed, system["_batch_id"], system["_line"], system["_loaded_at"])


def apply_contract(
    database: Database,
    bronze: Path,
    columns: Sequence[Column],
    layout: Layout,
    name: str,
    source: Source,
    occasion: Occasion,
    accepted: Path,
    rejected: Path,
) -> Verdict:
    for column in source.columns:
        if column.name not in {held.name for held in layout.columns}:
            raise Refusal(f'{name}: the column "{column.name}" is missing.')
    fixed = {
        "source": source.name,
        "file": name,
        "run_id": occasion.run_id,
        "environment": occasion.environment,
        "rejected_at": occasion.at.isoformat(),
    }
    good, bad = plain.split(
        database, bronze, columns, silver_columns(source), DEAD_LETTER_COLUMNS, fixed, accepted, rejected
    )
    return Verdict(accepted=good, rejected=bad)
