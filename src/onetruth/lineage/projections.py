"""The columns that one item of a select list makes."""

import re
from collections.abc import Sequence

from sqlglot import exp

from onetruth.lineage.dialects import UNNAMED, Name
from onetruth.lineage.functions import EXPLODERS, function_name
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.name_patterns import regex
from onetruth.lineage.names import path_of
from onetruth.lineage.scope import Scope
from onetruth.lineage.stars import Expands, expanded, is_star
from onetruth.lineage.table_functions import generated
from onetruth.lineage.tables import Column, Gap, Slot, fitted, unfolded
from onetruth.lineage.terms import Term, fields, item, unknown

_ANY_DEPTH = 1000


def projection(node: exp.Expr, scope: Scope) -> list[Slot]:
    scope.listing = True
    try:
        return _slots(node, scope)
    except (Untraceable, RecursionError) as error:
        term = unknown(scope.walk.give_up(error))
        name = _name(node, scope)
        may_be_several = any(is_star(part) or function_name(part) == "unnest" for part in node.walk())
        return [Gap(term)] if may_be_several and not _is_one_name(name) else [Column(name, term)]
    finally:
        scope.listing, scope.current = False, None


def _is_one_name(name: Name) -> bool:
    return bool(name.key) and "\\" not in name.key


def _slots(node: exp.Expr, scope: Scope) -> list[Slot]:
    if isinstance(node, exp.Aliases):
        names = [scope.name(name) for name in node.expressions]
        columns = fitted(_slots(node.this, scope), len(names))
        if columns is None:
            raise Untraceable("a list of aliases does not match its columns")
        return [Column(name, column.read()) for name, column in zip(names, columns, strict=True)]
    value = node.this if isinstance(node, exp.Alias) else node
    name = _name(node, scope)
    if is_star(value) and not isinstance(value, exp.Columns):
        return [_named(slot, slot.read(), name, value, scope, True) for slot in expanded(value, scope)]
    try:
        return _values(value, name, scope)
    except Expands as expands:
        slots: list[Slot] = []
        for slot in expanded(expands.node, scope):
            scope.current = slot.read()
            made = _values(value, name, scope)
            if len(made) == 1 and isinstance(made[0], Column):
                made = [_named(slot, made[0].term, name, expands.node.this, scope, value is expands.node)]
            slots += made
        return slots


def _named(slot: Slot, term: Term, alias: Name, choice: exp.Expr, scope: Scope, unchanged: bool) -> Slot:
    """A result of a star or COLUMNS(). In its alias, \\0 is the column's name and \\1 a group of the pattern."""
    if isinstance(slot, Gap):
        return Gap(term, slot.find if unchanged and not alias.key else None)
    if not alias.key:
        return Column(slot.name, term, guessed=slot.guessed or not unchanged)
    match = regex(choice.name).search(slot.name.text) if choice.is_string else None
    groups = [slot.name.text, *(match.groups("") if match else ())]
    text = re.sub(r"\\(\d)", lambda found: "".join(groups[int(found[1]) : int(found[1]) + 1]), alias.text)
    return Column(scope.rules.stored(text) if text else slot.name, term)


def _values(node: exp.Expr, name: Name, scope: Scope) -> list[Slot]:
    node = node.unnest() if isinstance(node, exp.Paren) else node
    function = function_name(node)
    if function == "unnest" and scope.rules.duckdb and node.expressions:
        return _unnested(node, name, scope)
    if function in EXPLODERS or function == "json_tuple":
        slots = generated(node, scope)
        return [Column(name, slots[0].term)] if name.key and len(slots) == 1 else slots
    return [Column(name, scope.term(node), guessed=not name.key)]


def _name(node: exp.Expr, scope: Scope) -> Name:
    if isinstance(node, exp.Alias):
        alias = node.args["alias"]
        return scope.name(alias) if isinstance(alias, exp.Identifier) else scope.rules.stored(alias.name)
    node = node.unnest() if isinstance(node, exp.Paren) else node
    if path := path_of(node):
        return scope.name(path[-1])
    if isinstance(node, exp.DynamicIdentifier) and node.this.is_string:
        return _name(exp.to_column(node.name, dialect=scope.rules.dialect), scope)
    if isinstance(node, exp.PositionalColumn) and node.name.isdigit():
        slots = [slot for source in scope.sources for slot in source.table.slots][: int(node.name)]
        columns = [slot for slot in slots if isinstance(slot, Column)]
        return columns[-1].name if columns and len(columns) == int(node.name) else UNNAMED
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier) and not scope.rules.duckdb:
        return scope.name(node.expression)
    if scope.rules.dialect in ("postgres", "redshift", "databricks", "spark") and isinstance(node, exp.Cast):
        return _name(node.this, scope)
    if scope.rules.dialect in ("postgres", "redshift"):
        called = node.this if isinstance(node, exp.Window | exp.Filter) else node
        if isinstance(called, exp.Anonymous | exp.Max | exp.Min):
            return scope.rules.stored(function_name(called))
    return UNNAMED


def _unnested(node: exp.Expr, name: Name, scope: Scope) -> list[Slot]:
    """DuckDB's unnest, which makes rows of a list and columns of a struct."""
    argument, *rest = node.expressions
    options = {
        option.name.lower(): option.expression for option in rest if isinstance(option, exp.PropertyEQ | exp.Kwarg)
    }
    if len(options) != len(rest) or not all(isinstance(o, exp.Boolean | exp.Literal) for o in options.values()):
        raise Untraceable("the options of unnest() are not understood")
    depth = _ANY_DEPTH if "recursive" in options and options["recursive"].to_py() else 1
    if "max_depth" in options:
        depth = int(options["max_depth"].to_py())
    term = scope.term(argument)
    if not fields(term):
        scope.rows = scope.rows.chosen_by(term, "join")
    while depth and term.shape and term.shape.is_list:
        term, depth = item(term), depth - 1
    if depth and fields(term):
        dotted = "keep_parent_names" in options and bool(options["keep_parent_names"].to_py())
        return [slot for key, part in fields(term) for slot in _flattened([key], part, depth - 1, dotted, scope)]
    if depth and not term.shape:
        if not name.key:
            return unfolded(term, scope.rules)
        term = item(term)
    return [Column(name, term, guessed=not name.key)]


def _flattened(path: Sequence[str], term: Term, depth: int, dotted: bool, scope: Scope) -> list[Slot]:
    if depth and (inner := fields(term)):
        return [slot for key, part in inner for slot in _flattened([*path, key], part, depth - 1, dotted, scope)]
    return [Column(scope.rules.stored(".".join(path) if dotted else path[-1]), term, guessed=not path[-1])]
