"""What a reader is given, and what it hands back."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from onetruth.config.sources import ContractColumn, Format, ReadOptions
from onetruth.values import Value

# A run with nothing to do reads layouts, and must not pay for importing DuckDB.
if TYPE_CHECKING:
    from onetruth.engines.duckdb.database import Database


class FileColumn(Value):
    name: str
    """The Bronze column. A JSON key has none: its values stay in `_payload`, and this is only its plain name."""
    header: str
    typed: bool = False
    """Whether the file stores it as a number, so that its text has a decimal point and no grouping."""
    stored_as: str | None = None
    """The contract type that answers to the file's own, if the file declares one."""
    absent_for: int = 0
    """For a topic's field, how many records have come since a batch last had it."""


class Layout(Value):
    """How a delivery was read. With its Bronze rows, this is all that a contract needs. It holds no cell's value."""

    format: Format | Literal["document", "table"]
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    records: str | None = None
    headed: bool = True
    empty_fields: int = 0
    """The separators that end every row, after its last column."""
    columns: tuple[FileColumn, ...] = ()

    @property
    def is_json(self) -> bool:
        return self.format in ("json", "jsonl")

    @property
    def is_typed(self) -> bool:
        """Whether its cells were values before they were text."""
        return self.format in ("parquet", "table")


@dataclass(frozen=True)
class Reading:
    """One file being read."""

    database: "Database"
    folder: Path
    """For temporary files, which last until the rows are written."""
    options: ReadOptions
    expected: tuple[ContractColumn, ...]
    """The contract's columns, if there is one yet. They point out the header, the sheet and the JSON records."""
    known: tuple[str, ...]
    """The source's Bronze columns so far."""
    notes: list[str]


@dataclass(frozen=True)
class Split:
    layout: Layout
    rows: str
    """A query, as `engines.duckdb.loading.rows` describes it."""
