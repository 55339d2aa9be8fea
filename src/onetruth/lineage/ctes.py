"""The WITH clause. Each CTE is walked once, and a recursive one until its lineage stops growing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlglot import exp

from onetruth.lineage.limits import Untraceable
from onetruth.lineage.scope import Scope
from onetruth.lineage.sources import column_aliases
from onetruth.lineage.tables import Column, Gap, Table, renamed, untraced


def with_ctes(clause: exp.With, scope: Scope) -> Scope:
    """A scope in which the clause's CTEs can be read."""
    if any(clause.args.get(key) for key in ("search", "cycle", "udfs")):
        raise Untraceable("SEARCH, CYCLE and WITH FUNCTION are not understood")
    recursive = bool(clause.args.get("recursive"))
    # A CTE that may read later ones shares the mapping that goes on growing.
    sees_later = recursive and scope.rules.dialect in ("postgres", "bigquery")
    ctes = dict(scope.ctes)
    own: list[Callable[[], Table]] = []
    for cte in clause.expressions:
        if cte.args.get("scalar") or not cte.args["alias"].this:
            raise Untraceable("a WITH that names a value is not understood")
        own.append(_once(cte, scope.inner(ctes if sees_later else dict(ctes)), scope, recursive))
        ctes[scope.name(cte.args["alias"].this).key] = own[-1]
    # Walked in order, a long chain of CTEs needs no deep recursion.
    for table in own:
        table()
    return scope.inner(ctes)


def _once(cte: exp.CTE, scope: Scope, outside: Scope, recursive: bool) -> Callable[[], Table]:
    results: list[Table] = []

    def table() -> Table:
        if not results:
            results.append(untraced(f"the CTE {cte.alias} reads itself by way of another"))
            results[0] = _walked(cte, scope, outside, recursive)
        return results[0]

    return table


def _walked(cte: exp.CTE, scope: Scope, outside: Scope, recursive: bool) -> Table:
    key, names = scope.name(cte.args["alias"].this).key, column_aliases(cte, scope)

    def walk(node: exp.Expr, itself: Callable[[], Table] | None) -> Table:
        within = scope
        if itself or recursive:
            ctes = {name: table for name, table in scope.ctes.items() if name != key}
            # Where a CTE does not recur, its name means what it meant outside the clause.
            named = itself or outside.ctes.get(key)
            within = scope.inner(ctes | {key: named} if named else ctes)
        table = within.table(node)
        return replace(table, slots=renamed(table.slots, names)) if names else table

    body = cte.this.unnest()
    may_recur = (recursive or scope.rules.implicit_recursion) and isinstance(body, exp.SetOperation)
    if not may_recur or not any(
        isinstance(table.this, exp.Identifier) and scope.name(table.this).key == key and table.db in ("", "recurring")
        for table in body.find_all(exp.Table)
    ):
        return walk(cte.this, None)

    anchor = body
    while isinstance(anchor, exp.SetOperation) and (anchor is body or not anchor.args.get("with_")):
        anchor = anchor.this
    if clause := body.args.get("with_"):
        scope = with_ctes(clause, scope)
    table = walk(anchor, None)
    while True:
        earlier = _as_step(table, cte.alias)
        table = walk(cte.this, partial(replace, earlier))
        if _reach(table) <= _reach(earlier):
            break
    for name in cte.args.get("key_expressions") or ():
        for column in table.lookup(scope.name(name)):
            table = replace(table, rows=table.rows.chosen_by(column.term, "group"))
    return table


def _as_step(table: Table, name: str) -> Table:
    """The rows so far. Its columns go by their names in the calculation, which would otherwise hold itself."""
    slots = [
        slot
        if isinstance(slot, Gap)
        else Column(
            slot.name, replace(slot.term, text=f"{name}.{slot.name.text}", compound=False, fields=(), item=None)
        )
        for slot in table.slots
    ]
    return replace(table, slots=slots)


def _reach(table: Table) -> set[object]:
    """All that another round could add to."""
    reach: set[object] = {*table.rows.links, *(["unknown rows"] if table.rows.cause else [])}
    for index, slot in enumerate(table.slots):
        term = slot.term
        reach.update((index, read, step.rank == 0) for read, step in term.reads.items())
        reach.update((index, link) for link in term.chosen)
        reach.update([(index, "unknown")] if term.cause else [])
    return reach
