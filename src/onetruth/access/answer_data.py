"""An answer as JSON or CSV, row by row."""

import json
import re
from collections.abc import Callable, Iterator

from onetruth.access.results import QueryResult

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$|^$')
_TEXT_TYPE = re.compile(r"VARCHAR|ENUM|JSON|BLOB|UNION|VARIANT")


def json_lines(result: QueryResult, **more: str) -> Iterator[str]:
    head = {"columns": result.columns, "types": result.types, "receipt": result.receipt.model_dump(mode="json")}
    yield json.dumps(head | more)[:-1] + ', "rows": ['
    for number, row in enumerate(result):
        yield (", " if number else "") + json.dumps(row)
    yield "]}\n"


def csv_lines(result: QueryResult, guard: Callable[[str], None] | None) -> Iterator[str]:
    """NULL is an empty cell, and empty text is "".

    With `guard`, text that a spreadsheet would run as a formula gets a leading apostrophe, and `guard` is told.
    """
    guarded = 0

    def cell(value: object, is_text: bool) -> str:
        nonlocal guarded
        if value is None:
            return ""
        spelt = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if guard and is_text and _FORMULA.match(spelt):
            guarded, spelt = guarded + 1, f"'{spelt}"
        return '"' + spelt.replace('"', '""') + '"' if _NEEDS_QUOTES.search(spelt) else spelt

    texts = [bool(_TEXT_TYPE.match(kind)) for kind in result.types]
    yield ",".join(cell(name, True) for name in result.columns) + "\n"
    for row in result:
        yield ",".join(map(cell, row, texts)) + "\n"
    if guard and guarded:
        guard(
            f"Text that a spreadsheet would run as a formula got a leading ' ({guarded:,} cells). See --format raw-csv."
        )
