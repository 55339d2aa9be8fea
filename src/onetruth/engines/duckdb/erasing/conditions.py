"""Conditions on a row. None is ever NULL, so each can be negated."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.normalising import composed
from onetruth.engines.duckdb.quoting import identifier, literal

NEVER, ALWAYS, NULL = "false", "true", "null"
EXACT = "\x1e"
"""Starts a value whose letter case matters."""

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DECIMAL(\(.*\))?|DOUBLE|FLOAT", re.IGNORECASE)
_NO_TEXT = re.compile(r"BOOLEAN|DATE|TIME[\w ]*|INTERVAL")
_PADDING = " \t\r\n\xa0\u2007\u202f\u3000\u200b\ufeff"
# The escapes of the characters that fold to plain letters and digits.
_HIDES_PLAIN_TEXT = r"\\u(00[3-7]|00df|013[01]|0307|1e9e|212a)"
# A pattern that outgrows its memory runs a hundred times as slowly.
_IN_A_PATTERN, _ENOUGH = 200, 10
_FUNCTIONS = itertools.count()


def any_of(conditions: Iterable[str]) -> str:
    possible = [condition for condition in dict.fromkeys(conditions) if condition != NEVER]
    return f"({' or '.join(possible)})" if possible else NEVER


def all_of(*conditions: str) -> str:
    return NEVER if NEVER in conditions else f"({' and '.join(conditions)})"


def negated(condition: str) -> str:
    return f"(not {condition})"


def either(condition: str, value: str, otherwise: str) -> str:
    return otherwise if condition == NEVER else f"(case when {condition} then {value} else {otherwise} end)"


def cell(name: str) -> str:
    return identifier(name)


def is_set(value: str) -> str:
    return f"({value} is not null)"


def is_number(kind: str) -> bool:
    return bool(_NUMBER.fullmatch(kind))


def holds_text(column: Column) -> bool:
    return not is_number(column.type) and not _NO_TEXT.fullmatch(column.type)


def text_of(column: Column) -> str:
    name = identifier(column.name)
    if column.type == "BLOB":
        return f"coalesce(try(decode({name})), cast({name} as varchar))"
    return f"cast(to_json({name}) as varchar)" if _is_nested(column) else f"cast({name} as varchar)"


def compared(text: str, numeric: bool = False) -> str:
    """A cell as it is compared: without case or padding, NULL if empty, and a whole number in its one spelling."""
    return f"nullif({_plain(text, numeric)}, '')"


def compared_cell(column: Column) -> str:
    return compared(text_of(column), is_number(column.type))


def trimmed(text: str) -> str:
    return f"nullif(trim({text}, {literal(_PADDING)}), '')"


def exact(text: str) -> str:
    return f"(chr({ord(EXACT)}) || {trimmed(text)})"


def key_cell(column: Column) -> str:
    """Two keys that differ only in case are two records."""
    return trimmed(text_of(column)) if column.type == "VARCHAR" else compared_cell(column)


def is_one_of(text: str, numeric: bool, values: Collection[str]) -> str:
    """Each of `values` is as `compared` gives it, or as `exact` does."""
    cased = {value for value in values if value.startswith(EXACT)}
    return any_of([among(_plain(text, numeric), {*values} - cased - {""}), among(exact(text), cased)])


def cell_among(column: Column, values: Collection[str]) -> str:
    return is_one_of(text_of(column), is_number(column.type), values)


def has_words(text: str, words: str) -> str:
    """`text` and `words` are as `compared` gives them."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)
    pattern = literal(rf"(^|[^\pL\pN]){escaped}($|[^\pL\pN])")
    return f"coalesce(regexp_matches({text}, {pattern}), false)"


def has_one_address(text: str) -> str:
    return f"coalesce(regexp_full_match({text}, '[^@]*@[^@]*'), false)"


def contains(text: str, part: str) -> str:
    return f"coalesce(contains({text}, {literal(part)}), false)"


def joined_cells(parts: Sequence[str]) -> str:
    """Never NULL."""
    return joined_key([f"coalesce({part}, '')" for part in parts])


def as_compared(database: Database, value: str, numeric: bool) -> str | None:
    found: str | None = database.value(f"select {compared(literal(value), numeric)}")
    return found


def joined_key(parts: Sequence[str]) -> str:
    """NULL if any part is."""
    return f"({' || chr(31) || '.join(parts)})" if parts else "cast(null as varchar)"


def among(text: str, values: Collection[str]) -> str:
    return f"coalesce({text} in ({', '.join(map(literal, sorted(values)))}), false)" if values else NEVER


def is_in(value: str, rows: str) -> str:
    """Whether one of `rows` has the same `value`."""
    return f"coalesce({value} in (select {value} from ({rows})), false)"


def rehashed(row_hash: str, salt: str) -> str:
    """A row's old hash would let anyone test a guess at the cell that was blanked."""
    return f"md5({literal(salt)} || {identifier(row_hash)})"


def through_json(column: Column, edit: Callable[[str], str]) -> str:
    """The cell after `edit`, which takes and gives its JSON."""
    edited = f"cast({edit(f'cast(to_json({identifier(column.name)}) as varchar)')} as json)"
    value = edited if _is_nested(column) else f"({edited} ->> '$')"
    return f"cast({value} as {column.type})"


def function(database: Database, call: Callable[[str], object], gives: str) -> Callable[[str], str]:
    """Lets SQL call a Python function of one text."""
    name = f"erasing_{next(_FUNCTIONS)}"
    connection: Any = database.connection
    connection.create_function(
        name, lambda text: None if text is None else call(text), ["VARCHAR"], gives, null_handling="special"
    )
    return lambda text: f"{name}({text})"


class Finder:
    """Mentions of some texts. SQL picks the few cells that could hold one, and Python decides."""

    def __init__(
        self, database: Database, texts: Sequence[str], are_in: Callable[[str], bool], blank: Callable[[str], object]
    ) -> None:
        self._patterns = _likely(texts) if texts else []
        self._are_in, self._blank = function(database, are_in, "BOOLEAN"), function(database, blank, "VARCHAR")

    def in_text(self, text: str) -> str:
        if not self._patterns:
            return NEVER
        possible = " or ".join(f"regexp_matches({text}, {pattern})" for pattern in self._patterns)
        return f"(case when {possible} then {self._are_in(text)} else false end)"

    def in_column(self, column: Column) -> str:
        return self.in_text(text_of(column)) if holds_text(column) else NEVER

    def blanked(self, column: Column) -> str:
        """What is left of a cell that has a mention."""
        left = self._blank(text_of(column))
        return f"try_cast({f'cast({left} as json)' if _is_nested(column) else left} as {column.type})"


def _likely(texts: Sequence[str]) -> list[str]:
    """Patterns, as literals, of which one matches any cell that has one of `texts`."""
    each = [_HIDES_PLAIN_TEXT, *(".*".join(map(_in_any_case, re.findall(r"[a-z0-9]+", text))) for text in texts)]
    return [literal("(?is)" + "|".join(each[at : at + _IN_A_PATTERN])) for at in range(0, len(each), _IN_A_PATTERN)]


def _in_any_case(plain: str) -> str:
    """A pattern for its start, with the letters that fold to plain ones and are no other case of them."""
    return re.sub("s+", "[sß]+", plain[:_ENOUGH]).replace("i", r"[iİı]\x{307}?")


def _plain(text: str, numeric: bool) -> str:
    """`compared` without its nullif, for which DuckDB plans all this twice."""
    plain = f"trim({_folded(text)}, {literal(_PADDING)})"
    return rf"regexp_replace({plain}, '^\+?0*([0-9]+)(\.0*)?$', '\1')" if numeric else plain


def _folded(text: str) -> str:
    beyond_ascii = f"replace(translate(lower({composed(text)}), 'ıς', 'iσ'), 'ß', 'ss')"
    return f"(case when strlen({text}) = length({text}) then lower({text}) else {beyond_ascii} end)"


def _is_nested(column: Column) -> bool:
    return column.type.endswith("]") or column.type.startswith(("STRUCT", "MAP"))
