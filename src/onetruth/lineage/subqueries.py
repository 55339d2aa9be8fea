"""Queries that stand where a value does."""

from sqlglot import exp

from onetruth.lineage.scope import Scope
from onetruth.lineage.terms import EXPRESSION, Term, constant, derive


def scalar(node: exp.Expr, scope: Scope) -> Term:
    """The value reads the select list. What chooses the subquery's rows chooses this value."""
    table = scope.table(node)
    rows = table.rows.merged(table.order)
    scope.rows = scope.rows.merged(rows)
    value = table.value or (table.slots[0].read() if len(table.slots) == 1 else table.row())
    text = f"(SELECT {value.text} {table.text}".strip() + ")"
    term = derive(f"subquery {rows.mark}", text, [value], shape=value.shape)
    term.fields = tuple(
        (name, derive(f"subquery {rows.mark}", part.text, [part], compound=part.compound, shape=part.shape))
        for name, part in value.fields
    )
    return term.chosen_by(rows.links)


def exists(node: exp.Exists, scope: Scope) -> Term:
    """The answer is made of nothing but what chooses the subquery's rows, so the value reads those columns."""
    if not isinstance(node.this, exp.Query):
        # Spark's exists(list, lambda).
        parts = [scope.term(part) for part in node.iter_expressions()]
        return derive("exists", f"EXISTS({', '.join(part.text for part in parts)})", parts)
    table = scope.table(node.this)
    scope.rows = scope.rows.merged(table.rows)
    term = constant(f"EXISTS (SELECT 1 {table.text})")
    term.mark = f"exists {table.rows.mark}"
    term.reads = {(relation, column): EXPRESSION for relation, column, _ in table.rows.links}
    term.cause = table.rows.cause
    return term
