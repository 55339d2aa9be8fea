"""A hash of what chooses a query's rows. It may change when they do not, but never the other way round."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlglot import exp

from onetruth.rules.code.inputs import selects_of
from onetruth.values import digest

_CHOOSING = ("from_", "joins", "laterals", "where", "group", "having", "qualify", "limit", "offset", "distinct")


def rows_mark(nodes: Sequence[exp.Expr]) -> str:
    """`nodes` are all of the query's."""
    parts = [part for node in nodes if isinstance(node, exp.Select | exp.SetOperation) for part in _clauses(node)]
    defined: dict[str, list[exp.Expr]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, exp.Alias):
            defined[node.alias.lower()].append(node)
    # A name in a filter may stand for a calculation in a CTE, which no output column need show.
    for part in parts:
        for name in part.find_all(exp.Identifier):
            parts += defined.pop(name.name.lower(), ())
    kinds = [(node.key, node.args.get("distinct")) for node in nodes if isinstance(node, exp.SetOperation)]
    return digest(kinds, [list(_words(part)) for part in parts])


def _clauses(query: exp.Expr) -> Iterator[exp.Expr]:
    is_cut = query.args.get("limit") or query.args.get("distinct")
    for key in (*_CHOOSING, "order") if is_cut else _CHOOSING:
        found = query.args.get(key)
        yield from (part for part in (found if isinstance(found, list) else [found]) if isinstance(part, exp.Expr))
    if not isinstance(query, exp.Select):
        return
    group, around = query.args.get("group"), query.parent
    is_compared = isinstance(around, exp.SetOperation) and around.args.get("distinct")
    is_condition = query.find_ancestor(exp.Where, exp.Having, exp.Qualify, exp.Predicate)
    if query.args.get("distinct") or is_compared or is_condition or (group and not group.expressions):
        yield from query.expressions
    elif group:
        places = (int(item.name) for item in group.expressions if item.is_int)
        yield from (query.expressions[place - 1] for place in places if 0 < place <= len(query.expressions))


def _words(clause: exp.Expr) -> Iterator[str]:
    def is_apart(node: exp.Expr) -> bool:
        is_place = isinstance(node.parent, exp.Table) and node.arg_key in ("db", "catalog")
        return is_place or bool(selects_of(node))

    for node in clause.dfs(prune=is_apart):
        if not is_apart(node):
            own = [str(value) for key, value in node.args.items() if value and key != "quoted" and _is_plain(value)]
            text = " ".join([node.key, *own])
            yield text if isinstance(node, exp.Literal) else text.lower()


def _is_plain(value: object) -> bool:
    return not isinstance(value, exp.Expr | list)
