"""PIVOT and UNPIVOT, both as a clause of FROM and as DuckDB's statements."""

from collections.abc import Sequence
from itertools import product

from sqlglot import exp

from onetruth.lineage.dialects import Name
from onetruth.lineage.limits import MAX_COLUMNS, TooLarge, Untraceable
from onetruth.lineage.scope import Scope
from onetruth.lineage.stars import expanded, is_star
from onetruth.lineage.tables import Column, Gap, Slot, Table
from onetruth.lineage.terms import COPY, Step, Term, constant, derive, either


def pivoted(node: exp.Pivot, scope: Scope) -> Table:
    """The result of a pivot whose input is the scope's sources."""
    scope.touched = []
    slots = _unpivot(node, scope) if node.args.get("unpivot") else _pivot(node, scope)
    return Table(slots, scope.rows.merged(scope.order), text="PIVOT")


def _untouched(scope: Scope) -> list[Slot]:
    used = {column.name.key for column in scope.touched}
    return [
        slot.only(lambda name: name.key not in used) if isinstance(slot, Gap) else Column(slot.name, slot.read())
        for slot in scope.joined.slots
        if isinstance(slot, Gap) or not (slot.hidden or slot.name.key in used)
    ]


def _pivot(node: exp.Pivot, scope: Scope) -> list[Slot]:
    is_statement = bool(node.this)
    ons = node.expressions if is_statement else node.args["fields"]
    aggregates = (node.args.get("using") if is_statement else node.expressions) or []
    keys = [scope.term(on.this if isinstance(on, exp.In) else on) for on in ons]
    values = [(part.alias, scope.term(part)) for part in aggregates] or [("", constant("COUNT(*)"))]
    groups = _groups(node, scope)
    for group in groups:
        scope.rows = scope.rows.chosen_by(group.read(), "group")
    for on in ons:
        if isinstance(on, exp.In) and (query := on.args.get("query") or on.find(exp.Select)):
            scope.rows = scope.rows.chosen_by(scope.term(query), "filter")
    default = [scope.term(fallback)] if (fallback := node.args.get("default_on_null")) else []
    chosen = frozenset(link for group in groups for link in group.term.links("group"))

    def cell(value: Term, label: str) -> Term:
        text = f"{value.text} FOR {', '.join(key.text for key in keys)} = {label}" if keys else value.text
        step = max(value.reads.values(), default=COPY)
        step = step if step.kind == "aggregate" else Step(2, "aggregate", "count")
        return derive(f"pivot {label}", text, [value, *keys, *default], step, compound=True).chosen_by(chosen)

    def pick(name: Name) -> Term:
        suffixed = [value for alias, value in values if name.key.lower().endswith(f"_{alias.lower()}")]
        named = all(alias for alias, _ in values)
        return either(
            [cell(value, name.text) for value in (suffixed if named and suffixed else [v for _, v in values])]
        )

    if not all(_is_listed(on) for on in ons):
        return [*groups, Gap(either([cell(value, "?") for _, value in values]), pick)]
    count = len(values)
    for on in ons:
        count *= len(on.expressions)
    if count > MAX_COLUMNS:
        raise TooLarge(f"the SQL makes more than {MAX_COLUMNS:,} columns")
    cells = list(product(product(*(on.expressions for on in ons)), values))
    parsed = node.args.get("columns") or []
    columns: list[Slot] = []
    for index, (entries, (alias, value)) in enumerate(cells):
        if len(parsed) == len(cells) and not scope.rules.duckdb:
            name = scope.name(parsed[index])
        else:
            suffix = alias or (aggregates[index % len(values)].sql("duckdb") if len(values) > 1 else "")
            name = scope.rules.stored("_".join(filter(None, [*map(_entry_name, entries), suffix])))
        label = ", ".join(entry.unalias().sql() for entry in entries)
        columns.append(Column(name, cell(value, label), guessed=True))
    return [*groups, *columns]


def _is_listed(on: exp.Expr) -> bool:
    return isinstance(on, exp.In) and bool(on.expressions) and not on.find(exp.PivotAny, exp.Select)


def _entry_name(entry: exp.Expr) -> str:
    if isinstance(entry, exp.Tuple):
        return "_".join(map(_entry_name, entry.expressions))
    return entry.alias or (entry.name if isinstance(entry, exp.Literal | exp.Column) else entry.sql().lower())


def _groups(node: exp.Pivot, scope: Scope) -> list[Slot]:
    group = node.args.get("group")
    if not group:
        return _untouched(scope)
    if not all(isinstance(part, exp.Column) for part in group.expressions) or group.args.get("all"):
        raise Untraceable("a pivot groups by something other than columns")
    return [Column(scope.name(part.this), scope.term(part)) for part in group.expressions]


def _unpivot(node: exp.Pivot, scope: Scope) -> list[Slot]:
    if node.this:
        into = node.args.get("into")
        label = _name(into.this, scope) if into else scope.rules.stored("name")
        names = [_name(part, scope) for part in into.expressions] if into else [scope.rules.stored("value")]
        entries = node.expressions
    elif len(node.args["fields"]) == 1:
        [listed] = node.args["fields"]
        label, entries = _name(listed.this, scope), listed.expressions
        names = [_name(part, scope) for target in node.expressions for part in _members(target)]
    else:
        raise Untraceable("UNPIVOT with several FOR clauses is not understood")
    rows: list[list[Term]] = []
    for entry in entries:
        rows += _unpivoted_rows(entry.unalias(), len(names), scope)
    if not rows or any(len(row) != len(names) for row in rows):
        raise Untraceable("the columns of UNPIVOT do not match its values")
    values: list[Slot] = [Column(name, either([row[index] for row in rows])) for index, name in enumerate(names)]
    if not node.args.get("include_nulls"):
        for value in values:
            scope.rows = scope.rows.chosen_by(value.term, "filter")
    labels = constant(" OR ".join(f"'{entry.alias or entry.name or entry.sql()}'" for entry in entries))
    made = [Column(label, labels), *values]
    return [*_untouched(scope), *(made[1:] + made[:1] if node.args.get("value_columns_first") else made)]


def _unpivoted_rows(entry: exp.Expr, width: int, scope: Scope) -> list[list[Term]]:
    if width == 1 and is_star(entry):
        return [[slot.read()] for slot in expanded(entry, scope)]
    # DuckDB takes a string here for the column of that name.
    parts = [exp.column(part.name, quoted=True) if part.is_string else part for part in _members(entry)]
    return [[scope.term(part) for part in parts]]


def _members(node: exp.Expr) -> Sequence[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]


def _name(node: exp.Expr, scope: Scope) -> Name:
    return scope.name(node.this if isinstance(node, exp.Column) else node)
