"""Writes a delivery as Bronze rows: every cell as text, with where and when it came from."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading import plain
from onetruth.values import Value

SYSTEM_COLUMNS = (
    Column(name="_source_system", type="VARCHAR"),
    Column(name="_batch_id", type="BIGINT"),
    Column(name="_loaded_at", type="TIMESTAMP WITH TIME ZONE"),
    Column(name="_row_hash", type="VARCHAR"),
    Column(name="_line", type="BIGINT"),
    Column(name="_payload", type="VARCHAR"),
    Column(name="_fault", type="VARCHAR"),
)


class Stamp(Value):
    batch_id: int
    system: str
    loaded_at: datetime


class FileColumn(Value):
    name: str
    header: str


class Layout(Value):
    format: str
    encoding: str | None = None
    delimiter: str | None = None
    columns: tuple[FileColumn, ...] = ()


class BronzeFile(Value):
    rows: int
    columns: tuple[Column, ...]
    layout: Layout
    notes: tuple[str, ...] = ()


def write_bronze(
    database: Database, file: Path, name: str, source: Source, stamp: Stamp, known: Sequence[Column], out: Path
) -> BronzeFile:
    with file.open(encoding="utf-8-sig") as text:
        headers = text.readline().strip().split(",")
    held = {column.name for column in known}
    columns = (*known, *(Column(name=header, type="VARCHAR") for header in headers if header not in held))
    fixed = {
        "_source_system": stamp.system,
        "_batch_id": str(stamp.batch_id),
        "_loaded_at": stamp.loaded_at.isoformat(),
    }
    rows = plain.load(database, file, headers, fixed, columns, out)
    layout = Layout(format="csv", delimiter=",", columns=tuple(FileColumn(name=h, header=h) for h in headers))
    return BronzeFile(rows=rows, columns=columns, layout=layout)
