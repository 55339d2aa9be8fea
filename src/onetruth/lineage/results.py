"""The walk over one query of any kind."""

from sqlglot import exp

from onetruth.lineage.ctes import with_ctes
from onetruth.lineage.joins import read_from
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.pivots import pivoted
from onetruth.lineage.scope import Scope
from onetruth.lineage.selects import INERT, ORDERING, check_clauses, ordered, select
from onetruth.lineage.set_operations import combined
from onetruth.lineage.sources import bound
from onetruth.lineage.tables import Column, Table, untraced
from onetruth.lineage.terms import Term, constant, either

_SET_ARGUMENTS = {"this", "expression", "distinct", "by_name", "side", "kind", "on"}


def result(node: exp.Expr, outer: Scope) -> Table:
    outer.walk.spend(1)
    try:
        if clause := node.args.get("with_"):
            outer = with_ctes(clause, outer)
        scope = outer.inner()
        if isinstance(node, exp.Select):
            return select(node, scope)
        table = _unordered(node, scope)
        if not any(node.args.get(key) for key in ORDERING):
            return table
        scope = outer.inner()
        source = bound(table, [], scope)
        scope.sources, scope.joined, scope.rows, scope.order = [source], source.table, table.rows, table.order
        return ordered(node, table, scope)
    except Untraceable as error:
        return untraced(outer.walk.give_up(error))


def _unordered(node: exp.Expr, scope: Scope) -> Table:
    if isinstance(node, exp.SetOperation):
        return _set_operation(node, scope)
    if isinstance(node, exp.Subquery):
        in_from = isinstance(node.parent, exp.From | exp.Join)
        check_clauses(node, {"this", "alias", *(("pivots",) if in_from else ())} | ORDERING | INERT)
        return scope.table(node.this)
    if isinstance(node, exp.Values):
        return _values(node, scope)
    if isinstance(node, exp.Pivot) and node.this:
        read_from(node.this, node.this, scope)
        return pivoted(node, scope)
    raise Untraceable(f"{node.key.upper()} is not a query that can be traced")


def _set_operation(node: exp.SetOperation, scope: Scope) -> Table:
    check_clauses(node, _SET_ARGUMENTS | ORDERING | INERT)
    # A union of many branches is as deep as it is long, so its left side is walked without recursion.
    chain = [node]
    while isinstance(left := chain[-1].this, exp.SetOperation) and all(
        key in _SET_ARGUMENTS for key, value in left.args.items() if value
    ):
        chain.append(left)
    table = scope.table(chain[-1].this)
    for operation in reversed(chain):
        table = combined(operation, table, scope.table(operation.expression), scope.rules)
        scope.walk.spend(sum(len(slot.term.reads) for slot in table.slots) // 20)
    return table


def _values(node: exp.Values, scope: Scope) -> Table:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    if len({len(row) for row in rows}) != 1:
        raise Untraceable("the rows of VALUES differ in length")
    spelling, first = {"duckdb": ("col", 0), "databricks": ("col", 1), "spark": ("col", 1), "trino": ("_col", 0)}.get(
        scope.rules.dialect, ("column", 1)
    )
    columns = [
        Column(scope.rules.built_in(f"{spelling}{first + index}"), _any_cell(cells, scope), guessed=True)
        for index, cells in enumerate(zip(*rows, strict=True))
    ]
    return Table(columns, scope.rows, text="VALUES")


def _any_cell(cells: tuple[exp.Expr, ...], scope: Scope) -> Term:
    # A seed written as VALUES has thousands of literals, which need no walk.
    return either([constant(f"'{cell.name}'") if cell.is_string else scope.term(cell) for cell in cells])
