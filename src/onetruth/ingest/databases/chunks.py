"""Gathers a table's rows into batches of bounded size."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from onetruth.config.sources import Source
from onetruth.errors import Refusal
from onetruth.ingest.bronze import OPERATION
from onetruth.ingest.formats.names import Headers
from onetruth.ingest.live.feed import Feed, Records

MOST_ROWS, MOST_BYTES = 100_000, 2**24


def as_table(rows: Sequence[Sequence[Any]], width: int, **system: Any) -> pa.Table:
    """As `Records.rows` wants them. Each cell is text, its UTF-8 bytes, or None."""
    cells = zip(*rows, strict=True) if rows else [()] * width
    nothing = pa.nulls(len(rows), pa.string())
    return pa.table(
        {"line": pa.array(range(1, len(rows) + 1), pa.int64()), "payload": nothing, "fault": nothing}
        | {f"c{position}": pa.array(column, pa.string()) for position, column in enumerate(cells)}
        | system
    )


def add_rows(
    feed: Feed, rows: Iterable[Sequence[str | None]], label: str, types: dict[str, str], resets: bool = False
) -> None:
    """Adds rows as they were read, in one batch at least. `types` has each column's, by its name."""
    chunk: list[Sequence[str | None]] = []
    size, is_first = 0, True

    def add() -> None:
        table = as_table(chunk, len(types), _op=pa.array(["read"] * len(chunk), pa.string()))
        chunk.clear()
        feed.add(Records(table, label, tuple(types), tuple(types.values()), (OPERATION,), resets=resets and is_first))

    for row in rows:
        chunk.append(row)
        size += sum(map(len, filter(None, row))) + 8 * len(row)
        if len(chunk) >= MOST_ROWS or size >= MOST_BYTES:
            add()
            size, is_first = 0, False
    if chunk or is_first:
        add()


def key_positions(source: Source, names: Sequence[str]) -> list[int]:
    """Where the source's key is among a table's columns."""
    headers, positions = Headers(names), []
    for column in (column for column in source.columns if column.name in source.key):
        found = headers.matching(column)
        if len(found) != 1:
            raise Refusal(
                f"its table, which has {'several columns' if found else 'no column'} like the key "
                f'"{column.header or column.name}". Set header on that column to the name that the table has.'
            )
        positions += found
    return positions
