"""Takes a contract column's text out of a Bronze row, even out of one that could not be split or parsed."""

import re

from onetruth.engines.duckdb.loading.records import pointer
from onetruth.engines.duckdb.loading.rules import Place
from onetruth.engines.duckdb.quoting import identifier, literal


def text_at(place: Place, delimiter: str | None, position: int) -> str:
    if place.column and delimiter:
        guess = f"trim(string_split(_payload, {literal(delimiter)})[{position + 1}], '\"')"
        return f"(case when _fault is null then {identifier(place.column)} else {guess} end)"
    if place.column:
        return identifier(place.column)
    sound = ", ".join(f"json_extract_string(_payload, {pointer(path)})" for path in place.paths)
    keys = "|".join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", path[-1]) for path in place.paths)
    broken = literal(rf'"(?:{keys})"\s*:\s*"?([^",}}]*)')
    return f"(case when _fault is null then coalesce({sound}) else regexp_extract(_payload, {broken}, 1) end)"
