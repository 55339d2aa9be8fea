"""The type under which a contract's property is read."""

import re
from collections.abc import Callable
from contextlib import suppress

from onetruth.config.sources import ColumnType
from onetruth.interop.column_kinds import kind_of
from onetruth.interop.odcs.model import Property

Note = Callable[[str], None]

_SPELLINGS = {
    r"n?(var)?char2?|character( varying)?": "varchar",
    r"number|bignumeric": "decimal",
    r"int(8|64)": "bigint",
    # Warehouses disagree on whether FLOAT has 32 bits or 64.
    r"float\d*|real": "double",
    r"timestamp_l?tz|datetimeoffset": "timestamptz",
    r"timestamp_ntz|datetime2": "timestamp",
}
_BY_KIND = {"string": "varchar", "integer": "bigint", "boolean": "boolean", "date": "date", "time": "time"}
# Version 3.0 has no logical type for times, and a number may be a whole one.
_ALSO_FITS = {"date": ("timestamp", "time"), "number": ("integer",)}
_DATE_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d"}
_DATE_CODES |= {"HH": "%H", "mm": "%M", "ss": "%S"}


def type_of(found: Property, note: Note) -> str:
    physical, options = (found.physical_type or "").strip().lower(), found.logical_type_options
    kind = found.logical_type or kind_of(physical)
    if kind_of(physical) in (kind, *_ALSO_FITS.get(kind or "", ())):
        kind = kind_of(physical)
        for pattern, name in _SPELLINGS.items():
            physical = re.sub(rf"^({pattern})\b", name, physical)
        with suppress(ValueError):
            ColumnType.parse(
                physical := re.sub(r"(?<=[a-z]) ?\(\d\)", "", physical) if kind == "timestamp" else physical
            )
            return physical
    if kind in _BY_KIND:
        return _BY_KIND[kind]
    if kind == "timestamp":
        return "timestamptz" if str(options.get("timezone")).lower() == "true" else "timestamp"
    if kind in ("object", "array", "map", "vector"):
        return "json"
    if kind == "number" and options.get("format") in ("f32", "f64"):
        return "double"
    chosen = "decimal(38,9)" if kind == "number" else "varchar"
    note(f"has no {'digits' if kind == 'number' else 'known type'}, so it is read as {chosen}")
    return chosen


def date_format_of(found: Property, column_type: str, note: Note) -> str | None:
    """The standard writes these as Java does."""
    pattern = str(found.logical_type_options.get("format", ""))
    if kind_of(column_type) not in ("date", "timestamp") or not pattern or pattern.startswith("yyyy-MM-dd"):
        return None
    words = re.findall("[A-Za-z]+", pattern)
    pieces = [piece[0] for word in words for piece in re.finditer(r"(.)\1*", word)]
    codes = "".join(_DATE_CODES.get(piece, "?") for piece in pieces)
    if re.search(r"[?%']", pattern) or "?" in codes or not (re.search("[Yy]", codes) and re.search("[mbB]", codes)):
        note(f'has the format "{pattern}", which was left out. Give the column a date_format')
        return None
    return re.sub(r"([A-Za-z])\1*", lambda piece: _DATE_CODES[piece[0]], pattern)
