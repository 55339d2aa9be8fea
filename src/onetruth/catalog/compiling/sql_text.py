"""Reads SQL as plain text, for the few jobs that must not cost an import of the parser."""

import re
from collections.abc import Iterable

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_NAME = r'"[^"]*"|`[^`]*`'
_PLAIN = rf"{_COMMENT}|\$(\w*)\$.*?\$\1\$|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|{_NAME}"
_ESCAPED = rf"""{_COMMENT}|\$\$.*?\$\$|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
_BRACKETS = {
    dialect: re.compile(f"{opaque}|[()]", re.DOTALL)
    for dialect, opaque in {
        "": _PLAIN,
        "snowflake": rf"//[^\n]*|{_ESCAPED}",
        "bigquery": rf"#[^\n]*|'''.*?'''|\"\"\".*?\"\"\"|{_ESCAPED}",
        **dict.fromkeys(("databricks", "spark", "redshift", "clickhouse"), _ESCAPED),
    }.items()
}
_WORDS = re.compile(rf"{_COMMENT}|'[^']*'|({_NAME}|\w+)", re.DOTALL)


def closing_bracket(sql: str, start: int, dialect: str) -> int | None:
    """Where the bracket that is open at `start` closes."""
    depth = 1
    for token in _BRACKETS.get(dialect, _BRACKETS[""]).finditer(sql, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return token.start()
    return None


def words(sql: str) -> list[str]:
    """The keywords and names, in lower case and without quotes."""
    return [word.strip('"`').lower() for word in _WORDS.findall(sql) if word]


def mentioned(sql: str, names: Iterable[str]) -> list[str]:
    """The names that an expression may read. It errs on the side of too many."""
    found = {*words(sql), sql.strip().lower()}
    return [name for name in names if name.lower() in found]
