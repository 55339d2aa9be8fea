"""What a log may say of a query: the columns that it can have read, and its text without any value."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from onetruth.engines.duckdb.tree import Name, Node, nodes, table_named, words


@dataclass(frozen=True)
class Mentions:
    names: frozenset[str]
    whole: frozenset[Name] | None
    """The tables of which it may read any column. None means all of them."""

    def reads(self, table: Name, column: str) -> bool:
        """It errs towards yes."""
        return self.whole is None or table in self.whole or column.lower() in self.names


def mentions(tree: Node | None) -> Mentions:
    if tree is None:
        return Mentions(frozenset(), None)
    every = list(nodes(tree))
    listed = (node.get(key, ()) for node, _ in every for key in ("column_names", "using_columns"))
    names = frozenset(name.lower() for each in listed for name in each)
    alone = {node["column_names"][-1].lower() for node, _ in every if "column_names" in node}
    whole: list[Node] = []
    for node, _ in every:
        if node.get("type") == "SELECT_NODE" and _takes_any_column(node):
            whole += _tables_in(node["from_table"])
        elif node.get("type") == "PIVOT" or node.get("ref_type") == "NATURAL":
            whole += _tables_in(node)
        elif node.get("type") == "BASE_TABLE":
            # A table's own name is its whole row, and a list of aliases renames columns by their place.
            whole += (
                [node]
                if (node.get("alias") or node["table_name"]).lower() in alone or "column_name_alias" in node
                else []
            )
    return Mentions(names, frozenset(name[-2:] for node in whole if (name := table_named(node, frozenset()))))


def without_literals(sql: str, known: Collection[str], ran: bool) -> str:
    """A name that is not `known` can be a value in the wrong quotes, or in none if the query did not run."""
    pieces = []
    for word in words(sql):
        name = word.bare.removeprefix('"').removesuffix('"')
        doubtful = word.kind == "identifier" and name not in known and (not ran or name != word.bare)
        if word.kind != "comment":
            space = " " if word.text[-1:].isspace() else ""
            plain = word.kind in ("keyword", "operator", "identifier") and not doubtful and "'" not in word.text
            pieces.append((word.text.strip() if plain else "?") + space)
    return "".join(pieces).strip()


def _takes_any_column(select: Node) -> bool:
    own = {key: value for key, value in select.items() if key not in ("from_table", "cte_map")}
    return any(node.get("class") in ("STAR", "POSITIONAL_REFERENCE") for node, _ in nodes(own))


def _tables_in(clause: Node) -> Iterator[Node]:
    waiting = [clause]
    while waiting:
        node = waiting.pop()
        if node["type"] == "BASE_TABLE":
            yield node
        waiting += [node[side] for side in ("left", "right", "source") if side in node]
