"""Writes a delivery as Bronze rows: every cell as text, with where and when it came from."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path

from onetruth.config.sources import ContractColumn, ReadOptions, Source
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading.rows import write_rows
from onetruth.ingest.documents.parser import Parser
from onetruth.ingest.formats.layout import FileColumn, Layout, Reading, Split
from onetruth.ingest.scratch import about, scratch_folder
from onetruth.values import Value

__all__ = [
    "OPERATION",
    "SYSTEM_COLUMNS",
    "BronzeFile",
    "FileColumn",
    "Layout",
    "Stamp",
    "read_into_bronze",
    "write_bronze",
]

SYSTEM_COLUMNS = (
    Column(name="_source_system", type="VARCHAR"),
    Column(name="_batch_id", type="BIGINT"),
    Column(name="_loaded_at", type="TIMESTAMP WITH TIME ZONE"),
    Column(name="_row_hash", type="VARCHAR"),
    Column(name="_line", type="BIGINT"),
    Column(name="_payload", type="VARCHAR"),
    Column(name="_fault", type="VARCHAR"),
)
OPERATION = Column(name="_op", type="VARCHAR")
"""What a live source's row says has happened: read, insert, update, delete or truncate."""


class Stamp(Value):
    batch_id: int
    system: str
    loaded_at: datetime


class BronzeFile(Value):
    rows: int
    columns: tuple[Column, ...]
    """The source's Bronze columns, with this file's new ones last."""
    layout: Layout
    notes: tuple[str, ...] = ()


def write_bronze(
    database: Database,
    file: Path,
    name: str,
    source: Source,
    stamp: Stamp,
    known: Sequence[Column],
    out: Path,
    parser: Parser | None = None,
) -> BronzeFile:
    """Writes the rows of `file`, which was delivered as `name`, to `out`. Refuses an ambiguous or damaged file."""
    from onetruth.ingest.documents.rows import split_document

    with nullcontext(parser) if parser else Parser() as at_work:
        splitter = partial(split_document, source, at_work) if source.kind == "documents" else None
        return read_into_bronze(database, file, name, source.read, source.columns, stamp, known, out, splitter)


def read_into_bronze(
    database: Database,
    file: Path,
    name: str,
    options: ReadOptions,
    expected: tuple[ContractColumn, ...],
    stamp: Stamp,
    known: Sequence[Column],
    out: Path,
    splitter: Callable[[Path, str, Reading], Split] | None = None,
) -> BronzeFile:
    """As `write_bronze`, for a file that may have no contract yet."""
    from onetruth.ingest.formats.detection import split_file  # a run with nothing to land loads no reader

    held = tuple(column.name for column in known)
    with about(name), scratch_folder(database) as folder:
        reading = Reading(database, folder, options, expected, held, notes=[])
        split = (splitter or split_file)(file, name, reading)
        names = [] if split.layout.is_json else [column.name for column in split.layout.columns]
        columns = (*known, *(Column(name=new, type="VARCHAR") for new in names if new not in held))
        shared = {
            "_source_system": stamp.system,
            "_batch_id": str(stamp.batch_id),
            "_loaded_at": stamp.loaded_at.isoformat(),
        }
        rows = write_rows(database, split.rows, names, shared, columns, out)
    return BronzeFile(rows=rows, columns=columns, layout=split.layout, notes=tuple(reading.notes))
