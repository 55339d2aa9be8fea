"""Hands rows that Python has split over to DuckDB, through a file, so that memory stays flat."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from onetruth.engines.duckdb.loading.rows import LONGEST_REGULAR_LINE, cell_names, read_text


class Staging:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._width = self._longest = 0

    def __enter__(self) -> Self:
        self._stream = self._file.open("w", encoding="utf-8", newline="")
        return self

    def __exit__(self, *exception: object) -> None:
        self._stream.close()

    def add(self, line: int, payload: str | None, fault: str | None, cells: Sequence[str] = ()) -> None:
        fields = (payload or "", fault or "", *cells)
        text = '","'.join(fields)
        if text.count('"') != 2 * len(cells) + 2:
            text = '","'.join([field.replace('"', '""') for field in fields])
        self._stream.write(f'{line},"{text}"\n')
        if len(cells) > self._width:
            self._width = len(cells)
        if len(text) > self._longest:
            self._longest = len(text)

    def query(self) -> str:
        """The rows so far. An empty cell is NULL."""
        if not self._stream.closed:
            self._stream.flush()
        names = ["line", "payload", "fault", *cell_names(self._width)]
        longest = max(LONGEST_REGULAR_LINE, 4 * self._longest + 32)
        rows = read_text(self._file, names, ",", '"', longest, ", null_padding = true")
        return f"select * replace (cast(line as bigint) as line) from {rows}"
