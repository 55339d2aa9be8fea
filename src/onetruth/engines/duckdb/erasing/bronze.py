"""Finds a contract's columns in Bronze rows, and follows those rows into the typed rows and the dead letters."""

import re
from collections.abc import Sequence
from typing import Literal

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing.rewrites import Rewrite, set_aside
from onetruth.engines.duckdb.loading.records import pointer
from onetruth.engines.duckdb.loading.rules import Place
from onetruth.engines.duckdb.quoting import identifier, literal


def text_at(place: Place, delimiter: str | None, position: int) -> str:
    """A column's text, even in a row that could not be split or parsed."""
    if place.column and delimiter:
        guess = f"trim(string_split(_payload, {literal(delimiter)})[{position + 1}], '\"')"
        return f"(case when _fault is null then {identifier(place.column)} else {guess} end)"
    if place.column:
        return identifier(place.column)
    sound = ", ".join(f"json_extract_string(_payload, {pointer(path)})" for path in place.paths)
    keys = "|".join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", path[-1]) for path in place.paths)
    broken = literal(rf'"(?:{keys})"\s*:\s*"?([^",}}]*)')
    return f"(case when _fault is null then coalesce({sound}) else regexp_extract(_payload, {broken}, 1) end)"


class Verdicts:
    """What becomes of each row of a batch. A line may hold many JSON records, so it does not identify a row."""

    def __init__(self, database: Database, rewrite: Rewrite) -> None:
        self._database = database
        ordered = rewrite.in_order()
        verdicts = ordered.verdicts(f"{_place('_line', '_row_hash')} as _place", "_line", f"{ordered.order} as _number")
        self._rows = set_aside(database, f"select _place as place, _line, _number, deleted, changed from ({verdicts})")

    def of_letters(self, verdict: Literal["deleted", "changed"]) -> str:
        return f"({_place('line', 'row_hash')} in (select place from ({self._rows}) where {verdict}))"

    def deleted_among(self, accepted: str, rejected: str | None) -> str:
        """The typed rows that go. A contract keeps the order of a line's rows that it accepts."""
        refused = f"place in (select {_place('line', 'row_hash')} from ({rejected}))" if rejected else "false"
        rank = "row_number() over (partition by _line order by _number) as _rank"
        lines = f"_line in (select _line from ({self._rows}) where deleted)"
        ranks = f"select _line, {rank}, deleted from ({self._rows}) where {lines} and not {refused}"
        numbered = f"select *, row_number() over () as _number from ({accepted})"
        typed = f"select * exclude (_number), {rank} from ({numbered}) where {lines}"
        theirs = f"select _line, _rank from ({ranks}) where deleted"
        gone = f"select * exclude (_rank) from ({typed}) semi join ({theirs}) using (_line, _rank)"
        return set_aside(self._database, gone)


def is_one_of(rows: str, columns: Sequence[Column]) -> str:
    whole = f"md5(cast(to_json([{', '.join(f'cast({identifier(c.name)} as varchar)' for c in columns)}]) as varchar))"
    return f"(_line in (select _line from ({rows})) and {whole} in (select {whole} from ({rows})))"


def typed_letters(letters: str, columns: Sequence[Column]) -> str:
    """Quarantined rows in their table's columns, with the ID of each letter as `_letter`."""
    values = ", ".join(
        f"try_cast(try(json_extract_string(raw, {pointer([c.name])})) as {c.type}) as {identifier(c.name)}"
        for c in columns
    )
    return f"select {values}, id as _letter from ({letters})"


def is_letter_of(typed: Rewrite, condition: str) -> str:
    return f"coalesce(id in (select _letter from ({typed.rows}) where {condition}), false)"


def _place(line: str, row_hash: str) -> str:
    return f"concat({line}, ':', {row_hash})"
