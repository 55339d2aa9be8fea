"""Calls of functions, aggregates and windows, with the lambdas and literals that they take."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from onetruth.lineage import functions
from onetruth.lineage.functions import function_name
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.names import path_of, reference, resolve
from onetruth.lineage.scope import Scope
from onetruth.lineage.shapes import SCALAR, Shape, list_of
from onetruth.lineage.stars import expanded, is_star
from onetruth.lineage.subqueries import scalar
from onetruth.lineage.tables import Column
from onetruth.lineage.terms import Step, Term, constant, derive, either, field, item, shared_shape, struct

_NOT_COLUMNS = {"main", "system", "pg_catalog"}


def call(node: exp.Expr, scope: Scope, head: exp.Expr | None = None, schema: str = "") -> Term:
    """A call by name. `head` is the value that it is called on as a method."""
    name = function_name(node)
    if not head and not schema:
        if name in functions.STRUCT_BUILDERS:
            return struct_literal(node, scope)
        if name in functions.LIST_BUILDERS:
            return list_literal(node, scope)
        if name == "struct_extract" and len(node.expressions) == 2 and node.expressions[1].is_string:
            return field(scope.term(node.expressions[0]), node.expressions[1].name)

    def plain() -> Term:
        terms = [*([scope.term(head)] if head else []), *_arguments(node, name, scope)]
        row_makers = functions.POSTGRES_ROW_MAKERS if scope.rules.dialect == "postgres" else functions.ROW_MAKERS
        if name in row_makers or name in functions.EXPLODERS:
            scope.rows = scope.rows.chosen_by(derive(name, "", terms), "join")
        if name == "unnest" and len(terms) == 1:
            return item(terms[0])
        text = f"{schema}{name.upper()}({', '.join(term.text for term in terms)})"
        term = derive(f"call {schema.lower()}{name}", text, terms, shape=_result_shape(name, terms))
        return term.doubted(f"{name}() reads data by name") if name in functions.READ_BY_NAME else term

    return classified(name, scope, plain)


def classified(name: str, scope: Scope, walk: Callable[[], Term], aggregate: bool = False) -> Term:
    """Walks a call, and marks what it reads if it is an aggregate."""
    if not aggregate and name not in functions.AGGREGATES:
        return walk()
    before = len(scope.ungrouped)
    term = walk()
    del scope.ungrouped[before:]
    scope.aggregates += 1
    return replace(term, reads=dict.fromkeys(term.reads, Step(2, "aggregate", name)), fields=(), item=None)


def _arguments(node: exp.Expr, name: str, scope: Scope) -> list[Term]:
    arguments = node.expressions
    if name in ("count", "count_big") and len(arguments) == 1 and _is_bare_star(arguments[0]):
        return [constant("*")]
    part = _date_part_position(name, len(arguments), scope)
    # The second argument of trunc() is a date part for a date, and a scale for a number.
    if name == "trunc" and part and len(arguments) > part and _is_column(arguments[part], scope):
        part = None
    return [
        constant(argument.name.upper()) if index == part and _is_date_part(argument) else _argument(argument, scope)
        for index, argument in enumerate(arguments)
    ]


def _argument(node: exp.Expr, scope: Scope) -> Term:
    if function_name(node) == "unpack" and len(node.expressions) == 1:
        listing, scope.listing = scope.listing, False
        try:
            return scope.term(node.expressions[0])
        finally:
            scope.listing = listing
    return scope.term(node)


def _is_bare_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star) and not any(node.args.values())


def _date_part_position(name: str, count: int, scope: Scope) -> int | None:
    if not scope.rules.bare_date_parts:
        return None
    if scope.rules.bigquery:
        return functions.BIGQUERY_DATE_PART_POSITIONS.get(name)
    if name in ("dateadd", "datediff", "date_add", "date_diff"):
        return 0 if count == 3 else None
    # In Spark these take a string, so a bare word is a column.
    if scope.rules.dialect in ("databricks", "spark", "hive") and count < 3:
        return None
    return functions.DATE_PART_POSITIONS.get(name)


def _is_date_part(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and not node.table and node.name.lower() in functions.DATE_PARTS


def _is_column(node: exp.Expr, scope: Scope) -> bool:
    path = path_of(node)
    return bool(path and resolve([scope.name(part) for part in path], scope, guess=False))


def _result_shape(name: str, terms: Sequence[Term]) -> Shape | None:
    if name in functions.SCALAR_LISTS:
        return list_of(SCALAR)
    if name in functions.SHAPE_SHARERS:
        return shared_shape(terms)
    if terms and name in functions.LIST_AGGREGATES:
        return list_of(terms[0].shape)
    if terms and name in functions.SHAPE_KEEPERS:
        return terms[0].shape
    return list_of(None) if name.endswith(("_transform", "_zip")) and name.startswith(("list", "array")) else None


def with_hidden_column(term: Term, keyword: exp.Expr, scope: Scope) -> Term:
    """Adds the column that the parser may have taken for a keyword."""
    if not isinstance(keyword, exp.Var) or keyword.name.lower() in functions.DATE_PARTS:
        return term
    column = resolve([scope.rules.built_in(keyword.name.lower())], scope, guess=False)
    return derive("keyword", term.text, [term, column]) if column else term


def dotted_call(node: exp.Dot, scope: Scope) -> Term:
    """schema.f(x), or DuckDB's x.f()."""
    function, path = node.expression, path_of(node.this)
    if path and (not scope.rules.duckdb or _is_schema(path, scope)):
        schema = "".join(f"{part.name}." for part in path)
        return call(function, scope, schema=schema) if isinstance(function, exp.Anonymous) else scope.term(function)
    if isinstance(function, exp.Anonymous):
        return call(function, scope, head=node.this)
    head, term = scope.term(node.this), scope.term(function)
    return derive("method", f"{head.operand}.{term.text}", [head, term])


def _is_schema(path: Sequence[exp.Expr], scope: Scope) -> bool:
    if resolve([scope.name(part) for part in path], scope, guess=False):
        return False
    return all(part.name.lower() in _NOT_COLUMNS | scope.walk.relations.schemas for part in path)


def _innermost_call(node: exp.Expr) -> str:
    while not function_name(node) and isinstance(node.this, exp.Expr):
        node = node.expression if isinstance(node, exp.Dot) else node.this
    return function_name(node)


def refined_aggregate(node: exp.Expr, scope: Scope) -> Term:
    """FILTER and WITHIN GROUP, which show the call before them to be an aggregate."""

    def refined() -> Term:
        value, refinement = scope.term(node.this), scope.term(node.expression)
        words = "FILTER" if isinstance(node, exp.Filter) else "WITHIN GROUP"
        return derive(words, f"{value.text} {words} ({refinement.text})", [value, refinement], shape=value.shape)

    return classified(_innermost_call(node.this), scope, refined, aggregate=True)


def window(node: exp.Window, scope: Scope) -> Term:
    value = scope.term(node.this)
    clauses = {key: node.args.get(key) for key in ("partition_by", "order", "spec")}
    base, seen = node.args.get("alias"), set()
    while base:
        key = scope.name(base).key
        if key in seen or key not in scope.windows:
            raise Untraceable(f"the window {base.name} is not defined")
        seen.add(key)
        for clause, own in clauses.items():
            clauses[clause] = own or scope.windows[key].args.get(clause)
        base = scope.windows[key].args.get("alias")
    keys = [scope.term(key) for key in clauses["partition_by"] or ()]
    rest = [scope.term(clause) for clause in (clauses["order"], clauses["spec"]) if clause]
    partition = [f"PARTITION BY {', '.join(key.text for key in keys)}"] if keys else []
    text = f"{value.text} OVER ({' '.join([*partition, *(term.text for term in rest)])})"
    if not clauses["order"]:
        scope.rows = scope.rows.merged(scope.order)
    step = Step(3, "window", _innermost_call(node.this))
    return derive(f"window {len(keys)}", text, [value, *keys, *rest], step, shape=value.shape)


def struct_literal(node: exp.Expr, scope: Scope) -> Term:
    fields: list[tuple[str, Term]] = []
    # The keys of a map are values, and so may be those of an object in Snowflake.
    exact = not isinstance(node.parent, exp.ToMap)
    for part in node.expressions:
        if function_name(part) == "unpack" and len(part.expressions) == 1:
            part, unpacked = part.expressions[0], True
        else:
            unpacked = bool(part.args.get("unpack")) or (is_star(part) and not isinstance(part, exp.Columns))
        if unpacked:
            slots = expanded(part, scope)
            exact = exact and all(isinstance(slot, Column) for slot in slots)
            fields += [(slot.name.text if isinstance(slot, Column) else "", slot.read()) for slot in slots]
        elif isinstance(part, exp.PropertyEQ) and (isinstance(part.this, exp.Identifier) or part.this.is_string):
            fields.append((part.this.name, scope.term(part.expression)))
        else:
            exact = exact and not isinstance(part, exp.PropertyEQ)
            named = isinstance(part, exp.Alias | exp.Column) and function_name(node) == "struct"
            fields.append((part.output_name if named else "", scope.term(part)))
    listed = f"({', '.join(term.text for _, term in fields)})" if isinstance(node, exp.Tuple) else None
    term = struct(fields, listed)
    return term if exact else replace(term, fields=(), shape=None)


def list_literal(node: exp.Expr, scope: Scope) -> Term:
    parts = node.expressions
    if len(parts) == 1 and isinstance(parts[0], exp.Comprehension):
        return scope.term(parts[0])
    if len(parts) == 1 and isinstance(parts[0], exp.Query):
        terms = [scalar(parts[0], scope)]
    else:
        terms = [_argument(part, scope) for part in parts]
    term = derive("list", f"[{', '.join(term.text for term in terms)}]", terms)
    term.item = either(terms) if terms else None
    term.shape = list_of(term.item.shape if term.item else None)
    return term


def _bound(names: Sequence[exp.Expr], bodies: Sequence[exp.Expr], scope: Scope) -> list[Term]:
    """Walks expressions in which the names are parameters. What they range over is read by the call around them."""
    outer = scope.parameters
    own = {scope.name(name).key: Term(name.name, f"${len(outer) + index}", {}) for index, name in enumerate(names)}
    scope.parameters = {**outer, **own}
    try:
        return [scope.term(body) for body in bodies]
    finally:
        scope.parameters = outer


def lambda_or_arrow(node: exp.Lambda, scope: Scope) -> Term:
    names = [next(name.find_all(exp.Identifier), name) for name in node.expressions]
    if len(names) == 1 and _is_json_arrow(node, scope):
        document, path = reference(names, scope), scope.term(node.this)
        return derive("arrow", f"{document.operand} -> {path.text}", [document, path], compound=True)
    [body] = _bound(names, [node.this], scope)
    return derive("lambda", f"({', '.join(name.name for name in names)}) -> {body.text}", [body])


def _is_json_arrow(node: exp.Lambda, scope: Scope) -> bool:
    """The parser takes f(x -> y) for a lambda wherever it stands."""
    if node.args.get("colon") or not node.parent:
        return False
    if scope.rules.dialect in ("postgres", "mysql", "sqlite", "materialize", "risingwave"):
        return True
    is_method = isinstance(node.parent.parent, exp.Dot) and node.parent.arg_key == "expression"
    is_lambda = function_name(node.parent) in functions.TAKE_LAMBDAS and (
        is_method or node.index != 0 or function_name(node.parent) == "invoke"
    )
    return scope.rules.duckdb and not is_lambda


def comprehension(node: exp.Comprehension, scope: Scope) -> Term:
    source = scope.term(node.args["iterator"])
    names = [name for name in (node.expression, node.args.get("position")) if name]
    body, *test = _bound(names, [part for part in (node.this, node.args.get("condition")) if part], scope)
    text = f"[{body.text} FOR {', '.join(name.name for name in names)} IN {source.text}"
    text += f" IF {test[0].text}]" if test else "]"
    return derive("comprehension", text, [source, body, *test], shape=list_of(body.shape))
