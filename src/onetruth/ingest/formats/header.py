"""Finds the header among the first rows of a CSV file or a sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from onetruth.config.sources import ContractColumn
from onetruth.errors import Refusal
from onetruth.ingest.formats.limits import MAX_COLUMNS
from onetruth.ingest.formats.names import Headers

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**20
_FIGURE = re.compile(r"[-+(\u2212]?[$€£¥]? ?\d[\d.,'\s]*(?:[eE][-+]?\d+)?[-)%$€£¥]?")


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str
    """The row as it is in the file."""
    plain: bool = False
    """Whether joining the cells gives the text back, which then need not be stored."""
    fault: str | None = None

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)


@dataclass(frozen=True)
class Head:
    header: Row | None
    above: tuple[Row, ...]
    below: tuple[Row, ...]
    """The rest of the sample."""
    fit: int
    """How many of the contract's columns the header has."""


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def sample(rows: Iterator[Row], header_row: int | None) -> list[Row]:
    """The first rows that are not blank, up to some way past the header."""
    taken: list[Row] = []
    count = size = 0
    for row in rows:
        if row.filled or row.fault:
            taken.append(row)
            if row.line > (header_row or 0):
                count, size = count + 1, size + len(row.text)
        if count >= _SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and count > 1):
            break
    return taken


def find_head(rows: Sequence[Row], expected: Sequence[ContractColumn], header_row: int | None) -> Head | None:
    """The row that `header_row` names, or that has most of the contract's columns, or that starts a table."""
    if header_row == 0:
        return Head(None, (), tuple(rows), 0)
    if header_row:
        index = next((n for n, row in enumerate(rows) if row.line == header_row), None)
    elif rows:
        index, likely = _best_fit(rows, expected), _table_start(rows)
        if index is None or (likely < index and _fit(rows[likely], expected) >= _fit(rows[index], expected)):
            index = likely
    else:
        index = None
    if index is None:
        return None
    return Head(rows[index], tuple(rows[:index]), tuple(rows[index + 1 :]), _fit(rows[index], expected))


def no_header(header_row: int | None) -> Refusal:
    if header_row:
        return Refusal(f"has no header on line {header_row}. Correct read.header_row.")
    return Refusal("is empty: it has not even a header, as when an export fails. Deliver it again.")


def _fit(row: Row, expected: Sequence[ContractColumn]) -> int:
    return Headers(row.cells[:MAX_COLUMNS]).fit(expected) if expected else 0


def _best_fit(rows: Sequence[Row], expected: Sequence[ContractColumn]) -> int | None:
    named = [column for column in expected if not column.position]
    usual = _usual_fill(rows)
    best, best_score = None, (0, False)
    for index, row in enumerate(rows):
        # A title or a "Region: North" line may name a column too, but a header is as wide as its table.
        fit = _fit(row, named)
        score = (fit, fit > 1 or len(row.filled) >= usual)
        if fit and score > best_score:
            best, best_score = index, score
        if best_score == (len(named), True):
            break
    # One cell that happens to equal a column's name does not make a header of a row of data.
    required = sum(not column.optional for column in named)
    return best if best_score[0] > 1 or required <= 1 else None


def _usual_fill(rows: Sequence[Row]) -> int:
    return sorted(len(row.filled) for row in rows)[len(rows) // 2]


def _table_start(rows: Sequence[Row]) -> int:
    fills = [len(row.filled) for row in rows]
    # The first wide row may be ragged, so the width is one that a second row reaches.
    full = max(sorted(fills)[-2:][0], _usual_fill(rows), 2 * (fills[0] == 1 and fills[-1] > 1 and len(rows) == 2))
    for index, row in enumerate(rows):
        if fills[index] >= full or (row.extent >= full > 1 and fills[index] == full - 1 and not row.cells[0].strip()):
            return index
        # A header with some names missing stands right above its table, and is the only such row there.
        following = rows[index + 1 : index + 2]
        is_label = fills[index] == 2 and row.extent == 2 and (len(row.cells) < full or row.cells[0].endswith(":"))
        has_names = fills[index] * 2 > full and not is_label and not any(map(is_figure, row.filled))
        if has_names and following and following[0].line == row.line + 1 and not _names_more(following[0], row, rows):
            return index
    return 0


def _names_more(lower: Row, upper: Row, rows: Sequence[Row]) -> bool:
    """Whether `lower` is the better header: fuller, and free of the figures that the rows below it hold."""
    has_figures = any(is_figure(cell) for row in rows if row.line > lower.line for cell in row.cells)
    return has_figures and len(lower.filled) > len(upper.filled) and not any(map(is_figure, lower.filled))
