"""DuckDB's own parse tree of a query, and its own tokens."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import duckdb

from onetruth.engines.duckdb.database import Database

Node = dict[str, Any]
Name = tuple[str, ...]

_ENDS_A_PIVOT = frozenset({"using", "group", "order", "limit", "offset", "union", "except", "intersect", ";", ")"})


@dataclass(frozen=True)
class Word:
    kind: str
    """identifier, keyword, operator, string_const, numeric_const or comment."""
    text: str
    """With the space that follows it."""

    @property
    def bare(self) -> str:
        return self.text.strip().lower()


def words(sql: str) -> list[Word]:
    encoded = sql.encode(errors="replace")
    tokens: list[tuple[int, Any]] = list(duckdb.tokenize(encoded.decode()))
    ends = [start for start, _ in tokens[1:]] + [len(encoded)]
    return [
        Word(kind.name, encoded[start:end].decode(errors="replace"))
        for (start, kind), end in zip(tokens, ends, strict=False)
    ]


def parse(database: Database, sql: str) -> Node | None:
    """None for anything but queries, and for one that is nested too deeply to read."""
    tree = _serialized(database, sql)
    return _serialized(database, _with_pivot_values(sql)) if tree is None and "pivot" in sql.lower() else tree


def nodes(tree: Node) -> Iterator[tuple[Node, frozenset[str]]]:
    """Every node, with the names of the CTEs that it can see."""
    waiting: list[tuple[Any, frozenset[str]]] = [(tree, frozenset())]
    while waiting:
        node, ctes = waiting.pop()
        if isinstance(node, list):
            waiting += [(item, ctes) for item in node if isinstance(item, dict | list)]
            continue
        yield node, ctes
        parts = dict(node)
        # A CTE sees those before it, and itself only in the recursive half of a recursive one.
        for cte in parts.pop("cte_map", {}).get("map", []):
            waiting.append((cte["value"], ctes))
            ctes |= {cte["key"].lower()}
        if node.get("type") == "RECURSIVE_CTE_NODE":
            waiting.append((parts.pop("right"), ctes | {node["cte_name"].lower()}))
        waiting += [(part, ctes) for part in parts.values() if isinstance(part, dict | list)]


def table_named(node: Node, ctes: frozenset[str]) -> Name | None:
    """In lower case, if the node names a table or view."""
    if node.get("type") != "BASE_TABLE":
        return None
    name = tuple(part.lower() for part in node["qualified_name"]["path"])
    return name if len(name) > 1 or name[0] not in ctes else None


def _serialized(database: Database, sql: str) -> Node | None:
    text = database.value("select json_serialize_sql(?::varchar, skip_null := true, skip_empty := true)", [sql])
    try:
        tree: Node = json.loads(text)
    except RecursionError:
        return None
    return None if tree["error"] else tree


@dataclass
class _Level:
    """What is inside one pair of brackets."""

    state: str = ""
    """In a PIVOT: before its ON (pivot), in a term of the ON (on), or after that term's IN (in)."""
    term: int = 0
    """The piece that the term follows."""
    closing: str = ""
    """What must stand before its closing bracket."""


def _with_pivot_values(sql: str) -> str:
    """A PIVOT that finds its own columns has no tree. Once each term is an expression with a list of values, it has.

    Only brackets and that list are put in, between DuckDB's own tokens, so the tree names all that the query does.
    """
    pieces: list[str] = []
    levels, last = [_Level()], ""
    for sign, text in (*_signs(sql), (";", "")):
        level = levels[-1]
        if level.state in ("on", "in") and (sign in _ENDS_A_PIVOT or sign == ","):
            if level.state == "on":
                pieces[level.term] += " ("
                pieces.append("\n) in (null) ")
            level.state, level.term = "on" if sign == "," else "", len(pieces)
        elif (level.state, sign) == ("pivot", "on"):
            level.state, level.term = "on", len(pieces)
        elif (level.state, sign) == ("on", "in"):
            level.state = "in"
        elif sign in ("pivot", "pivot_wider"):
            level.state = "pivot"
        elif sign in ("select", "from", "with") and last == "(" and levels[-2].state == "in":
            pieces.append("null, (")  # the query that gives its values becomes one of a list
            level.closing = "\n)"
        if sign in ("(", "[", "{", "case"):
            levels.append(_Level())
        elif sign in (")", "]", "}", "end") and len(levels) > 1:
            pieces.append(levels.pop().closing)
        pieces.append(text)
        last = last if text.isspace() else sign
    return "".join(pieces)


def _signs(sql: str) -> Iterator[tuple[str, str]]:
    """Each keyword and sign with its text. Other words have no sign."""
    for word in words(sql):
        bare = word.bare if word.kind in ("keyword", "operator") else ""
        yield from zip(word.text, word.text, strict=True) if set(bare) & set("()[]{},;") else [(bare, word.text)]
