"""The walk over one expression. A node without a rule of its own reads everything beneath it."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from onetruth.lineage import calls, subqueries
from onetruth.lineage.functions import function_name
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.names import nearest_source, path_of, reference
from onetruth.lineage.scope import Scope
from onetruth.lineage.shapes import SCALAR, shape_of_type
from onetruth.lineage.stars import Expands, expanded
from onetruth.lineage.tables import Table
from onetruth.lineage.terms import Term, constant, derive, field, shared_shape, unknown
from onetruth.lineage.wording import is_operator, worded


def expression(node: exp.Expr, scope: Scope) -> Term:
    scope.walk.spend(1)
    if rule := _RULES.get(type(node)):
        return rule(node, scope)
    if isinstance(node, exp.Query):
        return subqueries.scalar(node, scope)
    if isinstance(node, exp.Func):
        return calls.classified(function_name(node), scope, lambda: _operation(node, scope))
    return _operation(node, scope)


def _operation(node: exp.Expr, scope: Scope) -> Term:
    # a + b + c + … is as deep as it is long, so its left side is walked without recursion.
    chain = [node]
    while isinstance(chain[-1], exp.Binary) and _is_plain_operator(chain[-1].this):
        chain.append(chain[-1].this)
    term = _applied(chain.pop(), scope, None)
    while chain:
        term = _applied(chain.pop(), scope, term)
    return term


def _is_plain_operator(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.Binary) and type(node) not in _RULES


def _applied(node: exp.Expr, scope: Scope, left: Term | None) -> Term:
    operands: dict[str, Term | list[Term]] = {}
    parts: list[Term] = []
    label = [node.key]
    for key, value in sorted(node.args.items()):
        if isinstance(value, exp.Expr):
            term = operands[key] = left if left and key == "this" else expression(value, scope)
            parts.append(term)
            label.append(key)
        elif isinstance(value, list) and value:
            terms = [expression(part, scope) if isinstance(part, exp.Expr) else constant(str(part)) for part in value]
            operands[key] = terms
            parts += terms
            label.append(f"{key}*{len(terms)}")
        elif value:
            label.append(f"{key}={value if key == 'this' else str(value).upper()}")
    text = worded(node, operands, scope.walk.writer)
    term = derive(" ".join(label), text, parts, compound=is_operator(node))
    if isinstance(node, exp.Cast):
        term.shape = shape_of_type(node.to)
    elif isinstance(node, exp.Order | exp.Distinct | exp.IgnoreNulls | exp.Limit | exp.Case | exp.If):
        term.shape = shared_shape(_results(node, operands))
    return term


def _results(node: exp.Expr, operands: dict[str, Term | list[Term]]) -> list[Term]:
    """The operands that may become the value of the node."""
    keys = {exp.Case: ("ifs", "default"), exp.If: ("true", "false"), exp.Distinct: ("expressions",)}
    found = [operands.get(key, []) for key in keys.get(type(node), ("this",))]
    return [term for terms in found for term in (terms if isinstance(terms, list) else [terms])]


def _column(node: exp.Column, scope: Scope) -> Term:
    if path := path_of(node):
        return reference(path, scope)
    if isinstance(node.this, exp.Star):
        return _all_of(node, scope)
    if isinstance(node.this, exp.Parameter) and node.this.name.isdigit():
        source = nearest_source([scope.name(node.args["table"])], scope)
        if source:
            return source.table.at(int(node.this.name))
    raise Untraceable("a column is named in a way that is not understood")


def _dot(node: exp.Dot, scope: Scope) -> Term:
    if path := path_of(node):
        return reference(path, scope)
    if isinstance(node.expression, exp.Star):
        return _all_of(node, scope)
    if isinstance(node.expression, exp.Identifier):
        return field(expression(node.this, scope), node.expression.name)
    return calls.dotted_call(node, scope)


def _bracket(node: exp.Bracket, scope: Scope) -> Term:
    whole = expression(node.this, scope)
    index = node.expressions[0] if len(node.expressions) == 1 else None
    if index and index.is_string and whole.shape and whole.shape.fields:
        return field(whole, index.name)
    term = _applied(node, scope, whole)
    if whole.shape and whole.shape.is_list:
        term.shape = whole.shape if isinstance(index, exp.Slice) else whole.shape.item
    return term


def _all_of(node: exp.Expr, scope: Scope) -> Term:
    terms = [slot.read() for slot in expanded(node, scope)]
    return derive("all", ", ".join(term.text for term in terms), terms)


def _columns(node: exp.Columns, scope: Scope) -> Term:
    if not scope.listing or node.args.get("unpack"):
        return _all_of(node, scope)
    if scope.current is None:
        raise Expands(node)
    scope.ungrouped.append(scope.current)
    return scope.current


def _positional(node: exp.Expr, scope: Scope) -> Term:
    if not node.name.isdigit() or not scope.sources:
        return unknown("it reads a variable or parameter", node.sql())
    term = Table([slot for source in scope.sources for slot in source.table.slots]).at(int(node.name))
    scope.ungrouped.append(term)
    return term


def _dynamic_name(node: exp.Expr, scope: Scope) -> Term:
    if not node.this.is_string or node.args.get("expressions"):
        raise Untraceable("IDENTIFIER() takes its name from a variable or calls a function")
    return expression(exp.to_column(node.name, dialect=scope.rules.dialect), scope)


def _extract(node: exp.Extract, scope: Scope) -> Term:
    term = _applied(node, scope, None)
    # PostgreSQL's date_part(part, x) parses as EXTRACT, and a column in the place of its part as a keyword.
    return calls.with_hidden_column(term, node.this, scope) if scope.rules.dialect == "postgres" else term


def _labelled(node: exp.Expr, scope: Scope) -> Term:
    """name := value, name => value, and the pairs of a struct or map, whose key may be a value itself."""
    if not isinstance(node.this, exp.Identifier | exp.Var):
        return _applied(node, scope, None)
    value = expression(node.expression, scope)
    return derive(f"argument {node.name.lower()}", f"{node.name} => {value.text}", [value], shape=value.shape)


def _written(node: exp.Expr, scope: Scope) -> Term:
    return constant(scope.walk.writer.sql(node), SCALAR)


def _definition(node: exp.Expr, scope: Scope) -> Term:
    """The columns that JSON_TABLE or the like declares. Their names are not read, but a default or path may be."""
    declared = _written(node, scope)
    return derive(declared.mark, declared.text, [expression(column, scope) for column in node.find_all(exp.Column)])


def _not_a_value(node: exp.Expr, scope: Scope) -> Term:
    raise Untraceable(f"{node.key.upper()} inside an expression is not understood")


_RULES: dict[type[exp.Expr], Callable[[Any, Scope], Term]] = {
    exp.Column: _column,
    # The parser leaves bare identifiers for the parameters of a lambda and for all that a method is called on.
    exp.Identifier: lambda node, scope: reference([node], scope),
    exp.Dot: _dot,
    exp.Bracket: _bracket,
    exp.Star: _all_of,
    exp.Columns: _columns,
    exp.DynamicIdentifier: _dynamic_name,
    exp.Extract: _extract,
    exp.Anonymous: calls.call,
    exp.Array: calls.list_literal,
    exp.Comprehension: calls.comprehension,
    exp.Lambda: calls.lambda_or_arrow,
    exp.Window: calls.window,
    exp.Exists: subqueries.exists,
    exp.Var: lambda node, scope: constant(node.name.upper()),
    **dict.fromkeys((exp.Paren, exp.Alias), lambda node, scope: expression(node.this, scope)),
    **dict.fromkeys((exp.Struct, exp.Tuple), calls.struct_literal),
    **dict.fromkeys((exp.Filter, exp.WithinGroup), calls.refined_aggregate),
    **dict.fromkeys((exp.PropertyEQ, exp.Kwarg), _labelled),
    **dict.fromkeys((exp.PositionalColumn, exp.Parameter), _positional),
    **dict.fromkeys((exp.Literal, exp.Null, exp.Boolean, exp.DataType, exp.JSONPath), _written),
    **dict.fromkeys((exp.ObjectIdentifier, exp.PseudoType), _written),
    **dict.fromkeys((exp.ColumnDef, exp.JSONSchema, exp.OpenJSONColumnDef), _definition),
    **dict.fromkeys((exp.Values, exp.Pivot), subqueries.scalar),
    **dict.fromkeys((exp.Table, exp.Placeholder, exp.Command, exp.QueryTransform, exp.Apply), _not_a_value),
}
