"""Streams the rows of one sheet.

A row's text is a JSON array that shows what each cell is: a number, a string, {"error": …} or {"formula": …}.
The spreadsheet libraries either hold a whole sheet in memory or give the last two as empty cells.
"""

import functools
from collections.abc import Iterator
from json.encoder import encode_basestring as quoted

from onetruth.ingest.formats.header import Row
from onetruth.ingest.formats.limits import MAX_RECORD, check_width, too_long
from onetruth.ingest.formats.sheet_numbers import plain_number, writer_for
from onetruth.ingest.formats.workbook import Attributes, Handler, Sheet, Workbook


class SheetRows(Handler):
    def __init__(self, workbook: Workbook, sheet: Sheet) -> None:
        super().__init__()
        self._workbook, self._sheet = workbook, sheet
        self._writers = [writer_for(code, workbook.from_1904) for code in workbook.number_formats]
        self._done: list[Row] = []
        self._line = self._column = self._size = 0
        self._cells: list[str] = []
        self._shown: list[str] = []
        self._cell: Attributes = {}
        self._formula: str | None = None
        self._stored = self._phonetic = False
        self.hidden_rows = 0
        self.last_merged_row = 0

    def __iter__(self) -> Iterator[Row]:
        for _ in self._workbook.parse(self._sheet.part, self):
            yield from self._done
            self._done.clear()

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "c":
            self._cell, self._formula, self._stored = attributes, None, False
        elif name == "v" or (name == "t" and not self._phonetic):
            self.gathering = self._stored = True
        elif name == "row":
            line = int(attributes.get("r", self._line + 1))
            if not self._line < line < 2**31:
                raise ValueError("Rows are out of order.")
            if line > self._line + 1:
                self._done.append(Row(line - 1, [], ""))
            self._line, self._column, self._size, self._cells, self._shown = line, 0, 0, [], []
            self.hidden_rows += attributes.get("hidden") in ("1", "true")
        elif name == "f":
            self.gathering = True
        elif name == "rPh":
            self._phonetic = True
        elif name == "mergeCell":
            last = attributes["ref"].rpartition(":")[2].lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ$")
            self.last_merged_row = max(self.last_merged_row, int(last or 0))

    def end(self, name: str) -> None:
        self.gathering = False
        if name == "c":
            self._end_cell()
        elif name == "row":
            self._done.append(Row(self._line, self._cells, f"[{', '.join(self._shown)}]"))
        elif name == "f":
            self._formula = self.take()
        elif name == "rPh":
            self._phonetic = False
        elif name in ("sheetData", "extLst"):
            self.pieces.clear()

    def _end_cell(self) -> None:
        reference = self._cell.get("r")
        column = _column_number(reference.rstrip("0123456789")) if reference else self._column + 1
        if column <= self._column:
            raise ValueError("Cells are out of order.")
        self._column = column
        text, shown = self._read(self.take())
        if text:
            if gap := column - 1 - len(self._cells):
                check_width(column)
                self._cells += [""] * gap
                self._shown += ["null"] * gap
            self._cells.append(text)
            self._shown.append(shown)
            self._size += len(text)
            if self._size > MAX_RECORD:
                raise too_long(self._line)

    def _read(self, stored: str) -> tuple[str, str]:
        """The cell's text, and its entry in the row's array."""
        kind = self._cell.get("t", "n")
        if self._formula is not None:
            has_result = bool(stored) or (kind == "str" and self._stored)
            if not has_result or (stored == "0" and self._workbook.never_calculated):
                return f"={self._formula}", f'{{"formula": {quoted("=" + self._formula)}}}'
        if kind == "e":
            return stored or "#N/A", f'{{"error": {quoted(stored)}}}'
        if not stored:
            return "", "null"
        if kind == "n":
            number, style = plain_number(stored), int(self._cell.get("s", 0))
            write = self._writers[style] if style < len(self._writers) else None
            text = write(number) if write else None
            return (text, quoted(text)) if text else (number, number)
        if kind == "b":
            text = "false" if stored.strip() in ("0", "false") else "true"
            return text, text
        text = self._workbook.string(int(stored)) if kind == "s" else stored
        return text, quoted(text)


@functools.lru_cache(2**14)
def _column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(letters)
    return functools.reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters.upper(), 0)
