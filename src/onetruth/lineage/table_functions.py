"""Functions that stand in FROM, and those that make rows from a select list."""

from collections.abc import Sequence

from sqlglot import exp

from onetruth.lineage import functions
from onetruth.lineage.dialects import UNNAMED, Name
from onetruth.lineage.functions import function_name
from onetruth.lineage.scope import Scope
from onetruth.lineage.shapes import SCALAR
from onetruth.lineage.tables import Column, Gap, Slot, Table, fitted, unfolded, untraced
from onetruth.lineage.terms import Term, derive, either, fields, item


def table_function(node: exp.Expr, scope: Scope, alias: Name, width: int) -> Table:
    """The rows of a call. `width` is the number of column aliases that follow it."""
    name = function_name(node)
    if isinstance(node, exp.Unnest) or name == "unnest":
        return _unnest([scope.term(part) for part in node.expressions], scope, alias, width)
    known = functions.DUCKDB_TABLE_FUNCTIONS if scope.rules.duckdb else functions.TABLE_FUNCTIONS
    if name not in known and name not in functions.EXPLODERS:
        scope.walk.skipped = True
        what = f"{name}()" if name and not isinstance(node, exp.DynamicIdentifier) else "a stage or variable in FROM"
        return untraced(f"{what} may read data that is not in a known table")
    slots = generated(node, scope, alias)
    return Table(fitted(slots, width) or slots if width else slots, text=f"{name.upper()}(…)")


def generated(node: exp.Expr, scope: Scope, alias: Name = UNNAMED) -> list[Slot]:
    """The columns of a function that makes its rows from its arguments alone."""
    name, rules = function_name(node), scope.rules
    arguments = [scope.term(part) for part in node.iter_expressions() if part.arg_key != "this" or not _is_named(node)]
    call = derive(f"rows {name}", f"{name.upper()}({', '.join(term.text for term in arguments)})", arguments)
    scope.rows = scope.rows.chosen_by(call, "join")
    if name in functions.EXPLODERS and arguments:
        return _exploded(name, node, arguments, call, scope)
    columns = (functions.DUCKDB_TABLE_FUNCTIONS if rules.duckdb else functions.TABLE_FUNCTIONS).get(name)
    if columns is None:
        return [Gap(call)]
    if name == "range" and rules.dialect in ("databricks", "spark"):
        columns = ("id",)
    if columns == ("",):
        return [Column(alias if alias.key else rules.built_in(name), call, synonym=rules.built_in(name))]
    return [Column(rules.built_in(column), derive(column, f"{call.text}.{column}", [call])) for column in columns]


def _is_named(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous)


def _exploded(name: str, node: exp.Expr, arguments: Sequence[Term], call: Term, scope: Scope) -> list[Slot]:
    rules = scope.rules
    if name == "stack":
        count, values = node.expressions[0], arguments[1:]
        if not count.is_int or int(count.name) < 1:
            return [Gap(call)]
        width = -(-len(values) // int(count.name))
        return [Column(rules.stored(f"col{index}"), either(values[index::width])) for index in range(width)]
    source = arguments[0]
    if name.startswith("inline"):
        return unfolded(item(source), rules)
    position = [Column(rules.stored("pos"), derive("pos", f"{call.text}.pos", [call]))] if name[:3] == "pos" else []
    # A map gives two columns, and a list one.
    is_list = source.shape and source.shape.is_list
    return [*position, Column(rules.stored("col"), item(source)) if is_list else Gap(item(source))]


def _unnest(lists: Sequence[Term], scope: Scope, alias: Name, width: int) -> Table:
    rules = scope.rules
    items = [item(term) for term in lists]
    for term in lists:
        scope.rows = scope.rows.chosen_by(term, "join")
    text = ", ".join(term.text for term in items)
    if rules.value_tables and len(items) == 1:
        value = items[0]
        scalar: list[Slot] = [Column(alias, value, guessed=not alias.key)]
        return Table(scalar if value.shape == SCALAR else unfolded(value, rules), value=value, text=text)
    name = alias if alias.key and len(items) == 1 else rules.built_in("unnest")
    slots: list[Slot] = []
    for value in items:
        # Except in DuckDB, a list of rows gives a column for each field, and a map gives two.
        if rules.duckdb or value.shape == SCALAR or width == len(items):
            slots.append(Column(name, value, synonym=rules.built_in("unnest")))
        elif fields(value) or width or rules.dialect != "postgres":
            slots += unfolded(value, rules)
        else:
            slots += [Column(name, value)] if len(items) == 1 else [Gap(value)]
    return Table(fitted(slots, width) or slots if width else slots, text=text)
