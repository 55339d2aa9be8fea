"""Writes answers as the sheets of a workbook. Text is never a formula, and what Excel would round is text."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from onetruth.errors import Refusal

MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_LONGEST_NAME = 31
_DIGITS = 15
# Excel counts a 29 February 1900, which other programs do not.
_FIRST_DAY = datetime(1900, 3, 1)
_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)")
_MOMENT = re.compile(r"DATE|TIMESTAMP(_\w+| WITH TIME ZONE)?")
_PLAIN_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,3})?)?(\+00:00)?")
_ADVICE = "Export it as csv or parquet."


class Workbook:
    def __init__(self, path: Path) -> None:
        options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
        self._book = xlsxwriter.Workbook(str(path), options)
        self._names: set[str] = {"history"}  # Excel keeps that one for itself
        self._plain, self._bold = self._book.add_format(), self._book.add_format({"bold": True})
        patterns = {"day": "yyyy-mm-dd", "time": "yyyy-mm-dd hh:mm:ss", "utc": 'yyyy-mm-dd hh:mm:ss "UTC"'}
        self._formats = {name: self._book.add_format({"num_format": pattern}) for name, pattern in patterns.items()}

    def add(self, name: str, columns: Mapping[str, str], rows: Iterable[list[Any]]) -> tuple[str, int]:
        """`columns` has each one's type. Gives the sheet's name, and its number of rows."""
        if len(columns) > _MOST_COLUMNS:
            raise Refusal(f"{name} has more columns than a sheet holds. {_ADVICE}")
        sheet, count = self._book.add_worksheet(self._sheet_name(name)), 0
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns) - 1, 22)
        for place, column in enumerate(columns):
            self._text(sheet, 0, place, column, self._bold)
        kinds = [(bool(_NUMBER.fullmatch(kind)), bool(_MOMENT.fullmatch(kind))) for kind in columns.values()]
        for count, row in enumerate(rows, 1):
            if count > MOST_ROWS:
                raise Refusal(f"{name} has more than the {MOST_ROWS:,} rows that a sheet holds. {_ADVICE}")
            for place, value in enumerate(row):
                if value is not None:
                    self._cell(sheet, count, place, value, *kinds[place])
        return sheet.name, count

    def close(self) -> None:
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def _cell(self, sheet: Any, row: int, place: int, value: Any, is_number: bool, is_moment: bool) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, place, value)
        elif is_number and _fits_a_cell(value):
            sheet.write_number(row, place, float(value))
        elif is_moment and (moment := _moment(value)):
            pattern = "utc" if value.endswith("+00:00") else "time" if "T" in value else "day"
            sheet.write_datetime(row, place, moment, self._formats[pattern])
        else:
            self._text(sheet, row, place, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

    def _text(self, sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
        if len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT:
            raise Refusal(f"Row {row} of {sheet.name} has text longer than a cell holds. {_ADVICE}")
        if text.startswith("<r>") and text.endswith("</r>"):
            # The library would take it for XML of its own, and write it unescaped.
            sheet.write_rich_string(row, place, text[0], self._plain, text[1:])
        else:
            sheet.write_string(row, place, text, style)

    def _sheet_name(self, name: str) -> str:
        plain = candidate = re.sub(r"[^\w -]", "_", name)[:_LONGEST_NAME]
        number = 1
        while candidate.lower() in self._names:
            number += 1
            candidate = f"{plain[: _LONGEST_NAME - len(str(number)) - 1]}~{number}"
        self._names.add(candidate.lower())
        return candidate


def _fits_a_cell(value: float | str) -> bool:
    """A cell is a double, of which Excel shows 15 digits. NaN and the infinities come as text, and stay so."""
    if isinstance(value, float):
        return True
    number = Decimal(value)
    return number.is_finite() and Decimal(f"{float(number):.{_DIGITS}g}") == number


def _moment(text: str) -> date | None:
    moment = datetime.fromisoformat(text).replace(tzinfo=None) if _PLAIN_MOMENT.fullmatch(text) else None
    return moment if moment and moment >= _FIRST_DAY else None
