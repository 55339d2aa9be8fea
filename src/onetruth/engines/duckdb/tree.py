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


def _with_pivot_values(sql: str) -> str:
    """A PIVOT that finds its own columns has no tree. With a list of values put in, it has, and names the same."""
    pieces: list[str] = []
    # For each open bracket: whether it is in a PIVOT before its ON, after it, or after an IN of the user's own.
    states = [""]
    for word in words(sql):
        bare = word.bare if word.kind in ("keyword", "operator") else ""
        for sign, text in [(c, c) for c in word.text] if set(bare) & set("()[]{},;") else [(bare, word.text)]:
            if states[-1] in ("on", "in") and (sign in _ENDS_A_PIVOT or sign == ","):
                pieces.append("\n in (null) " if states[-1] == "on" else "")
                states[-1] = "on" if sign == "," else ""
            if sign in ("pivot", "pivot_wider") or (states[-1], sign) in (("pivot", "on"), ("on", "in")):
                states[-1] = sign.removesuffix("_wider")
            elif sign in ("(", "[", "{", "case"):
                states.append("")
            elif sign in (")", "]", "}", "end") and len(states) > 1:
                states.pop()
            pieces.append(text)
    return "".join(pieces) + ("\n in (null)" if states[-1] == "on" else "")
