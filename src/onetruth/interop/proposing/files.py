"""Reads the text, the JSON records or the CSV rows of a file that another system wrote."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from onetruth.errors import UsageError

MAX_BYTES = 256 * 2**20
_HEADER_WITHIN = 30

Row = tuple[str, dict[str, str]]
"""Where it is in its file, and its values."""
Headers = Mapping[str, Sequence[str]]
"""For each value, the headers that it may stand under, best first and as `plain` spells them."""


def plain(label: str) -> str:
    """A label without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", label.casefold())


def require_file(file: Path) -> None:
    if not file.is_file():
        raise UsageError(f"{file}: {'is a folder. Name a file in it' if file.is_dir() else 'no such file'}.")


def read_text(file: Path) -> str:
    require_file(file)
    if file.stat().st_size > MAX_BYTES:
        raise UsageError(f"{file.name} is larger than {MAX_BYTES >> 20} MB. Export less at a time.")
    content = file.read_bytes()
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    with suppress(UnicodeError):
        if "\0" not in (text := content.decode("utf-16" if is_wide else "utf-8-sig")):
            return text
    raise UsageError(f"{file.name} is not UTF-8 text. Save it as UTF-8.")


def json_records(text: str, name: str) -> list[dict[str, Any]]:
    """Of a JSON array, or of JSON Lines."""
    records, decoder, space = [], json.JSONDecoder(), re.compile(r"[ \t\r\n]*")
    at = len(text) - len(text.lstrip())
    try:
        while at < len(text):
            value, end = decoder.raw_decode(text, at)
            records += value if isinstance(value, list) else [value]
            at = gap.end() if (gap := space.match(text, end)) else end
    except json.JSONDecodeError as error:
        raise UsageError(f"{name}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{name}: not valid JSON: it is nested too deeply, or a number is too long.") from None
    if wrong := [number for number, record in enumerate(records, 1) if not isinstance(record, dict)]:
        raise UsageError(f"{name}: record {wrong[0]} is not a JSON object.")
    return records


def json_rows(text: str, name: str, headers: Headers, needed: Sequence[str]) -> Iterator[Row]:
    for number, record in enumerate(json_records(text, name), 1):
        values, places = list(record.values()), _places(list(record), headers)
        if missing := [key for key in needed if key not in places]:
            raise UsageError(f'{name}: record {number} has no key for the {missing[0]}, such as "{missing[0]}".')
        yield f"{name}, record {number}", {k: "" if values[i] is None else str(values[i]) for k, i in places.items()}


def csv_rows(text: str, name: str, headers: Headers, needed: Sequence[str]) -> Iterator[Row]:
    """The header is the first line that has every needed value and one more, which also tells the delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    lines = io.StringIO(text, newline="")
    for above, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            header = next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
            places = _places(header, headers)
            if len(places) > 1 and all(key in places for key in needed):
                return _below(lines, name, above, delimiter, header, places)
    wanted = " and ".join(f'"{key}"' for key in needed)
    raise UsageError(f"{name} has no header with {wanted}. The columns that are read: {', '.join(headers)}.")


def _below(
    lines: io.StringIO, name: str, above: int, delimiter: str, header: list[str], places: Mapping[str, int]
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start, width = above + 1, len(header)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise UsageError(
                    f"{name}:{start}: more cells than the header has. Put text with {delimiter!r} in quotes."
                )
            if any(cell.strip() for cell in cells) and cells != header:
                cells += [""] * (width - len(cells))
                yield f"{name}:{start}", {key: cells[index].strip() for key, index in places.items()}
            start = above + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}:{start}: not valid CSV: {error}. Is a quote left open?") from None


def _places(header: Sequence[str], headers: Headers) -> dict[str, int]:
    given = list(map(plain, header))
    found = {key: [given.index(each) for each in spellings if each in given] for key, spellings in headers.items()}
    return {key: indexes[0] for key, indexes in found.items() if indexes}
