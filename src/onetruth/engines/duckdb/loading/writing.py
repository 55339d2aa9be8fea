"""Writes a batch's Parquet files, in row groups that are sized by their bytes.

DuckDB holds a whole row group in memory and sizes it by rows, so long rows would make memory grow with the file.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from onetruth.engines.columns import Column
from onetruth.engines.duckdb import checksums
from onetruth.engines.duckdb.database import Database, OutOfMemory
from onetruth.engines.duckdb.quoting import File, file_list, identifier, literal
from onetruth.engines.duckdb.types import fields_of

GROUP_BYTES = 2**25
_FEWEST_ROWS, _MOST_ROWS = 2048, 122_880
_CELL_BYTES = 16
_MOST_THREADS, _BYTES_A_THREAD = 4, 2**27


def group_size(database: Database, rows: str, texts: Sequence[str], columns: int) -> int:
    """How many rows make a group, going by the length of `texts` in the first rows."""
    lengths = f"strlen(concat({', '.join(texts)}))"
    length = database.value(f"select avg({lengths}) from (from ({rows}) limit {_FEWEST_ROWS})") or 0
    return min(max(int(GROUP_BYTES / (length + _CELL_BYTES * columns)), _FEWEST_ROWS), _MOST_ROWS)


def group_size_of(database: Database, file: File) -> int:
    rows = database.value(f"select max(row_group_num_rows) from parquet_metadata({file_list([file])})")
    return max(rows or 0, _FEWEST_ROWS)


def write_batch(
    database: Database, query: str, columns: Sequence[Column], out: Path, group: int, *, scans: bool = False
) -> int:
    """Writes what `parquet.scan` reads, in row order, and returns the number of rows. No column may be nested."""
    values = ", ".join(f"cast({identifier(c.name)} as {c.stored_type}) as {identifier(c.name)}" for c in columns)
    ids = ", ".join(f"{identifier(field.name)}: {field.id}" for field in fields_of(columns))
    # A small dictionary is given up sooner on hashes and keys, where it only costs time.
    options = f"compression zstd, compression_level 1, dictionary_size_limit 2048, field_ids {{{ids}}}"
    rows = copy(database, f"select {values} from ({query})", out, group, f"{options}, {checksums.ROOM}", scans=scans)
    checksums.fill_in(out)
    return rows


def copy(database: Database, query: str, out: Path, group: int, options: str, *, scans: bool = False) -> int:
    """A query that only `scans`, with no hash join to lose its order, may run on several threads.

    They hold the rows that are ahead in memory, as many as the limit allows. So they get a low limit of their own.
    """
    statement = f"copy ({query}) to {literal(out)} (format parquet, row_group_size {group}, {options})"
    threads, memory = database.means()
    with _without_hidden_joins(database) if scans else nullcontext():
        if scans and (several := min(threads, _MOST_THREADS, memory // _BYTES_A_THREAD)) > 1:
            with suppress(OutOfMemory), database.limited(several, several * _BYTES_A_THREAD):
                return int(database.value(statement))
        with database.limited(1):
            return int(database.value(statement))


@contextmanager
def _without_hidden_joins(database: Database) -> Iterator[None]:
    """DuckDB makes a hash join of `in` with more than a few constants, such as the words for true and false."""
    database.run("set disabled_optimizers = 'in_clause'")
    try:
        yield
    finally:
        database.run("reset disabled_optimizers")
