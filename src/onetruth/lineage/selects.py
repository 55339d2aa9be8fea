"""One SELECT, clause by clause."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from onetruth.lineage.joins import condition, note_implicit_joins, read_from
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.model import Role
from onetruth.lineage.projections import projection
from onetruth.lineage.scope import Scope
from onetruth.lineage.stars import without
from onetruth.lineage.tables import NO_ROWS, Column, Gap, Rows, Slot, Table, unfolded
from onetruth.lineage.terms import Term, clipped, derive, either

_SORTS = ("order", "sort", "cluster", "distribute")
ORDERING = {*_SORTS, "limit", "offset"}
# These change neither the columns nor, by any column, the rows.
INERT = {"with_", "hint", "locks", "sample", "settings", "options", "operation_modifiers"}
_WALKED = {"expressions", "kind", "exclude", "distinct", "from_", "joins", "laterals", "pivots", "windows"}
_WALKED |= {"prewhere", "where", "connect", "group", "having", "qualify"}
_CLAUSE_NAMES = {"match": "MATCH_RECOGNIZE"}


def check_clauses(node: exp.Expr, understood: set[str]) -> None:
    for key, value in node.args.items():
        if value and key not in understood:
            raise Untraceable(f"{_CLAUSE_NAMES.get(key, key.strip('_').upper())} is not understood here")


def select(node: exp.Select, scope: Scope) -> Table:
    check_clauses(node, _WALKED | ORDERING | INERT)
    rules = scope.rules
    scope.windows = {scope.name(window.this).key: window for window in node.args.get("windows") or ()}
    if rules.aliases != "never":
        aliased = (part for part in node.expressions if isinstance(part, exp.Alias))
        scope.later_aliases = {scope.name(part.args["alias"]).key: part.this for part in aliased}
    if clause := node.args.get("from_"):
        read_from(clause.this, node, scope)
    where = node.args.get("where")
    if where and any(not (join.args.get("on") or join.args.get("using")) for join in node.args.get("joins") or ()):
        note_implicit_joins(where.this, scope)

    scope.sees_aliases, scope.aliases_compete = rules.aliases != "never", rules.aliases == "unsure"
    slots, aggregated = _select_list(node, scope)
    ungrouped, result = list(scope.ungrouped), Table(slots)
    filters = _choose([node.args[key].this for key in ("prewhere", "where") if node.args.get(key)], "filter", scope)
    if connect := node.args.get("connect"):
        _choose(list(connect.iter_expressions()), "join", scope)

    scope.sees_aliases = True
    if group := node.args.get("group"):
        scope.aliases_compete |= rules.bigquery
        keys = [*_group_keys(group, result, scope), *(ungrouped if group.args.get("all") else ())]
        grouping = derive("group", "", keys)
        scope.rows = scope.rows.chosen_by(grouping, "group")
        links = grouping.links("group")
        slots = [replace(slot, term=slot.term.chosen_by(links)) if slot in aggregated else slot for slot in slots]
    if qualify := node.args.get("qualify"):
        scope.aliases_compete |= rules.dialect not in ("duckdb", "snowflake")
        _choose([qualify.this], "filter", scope)
    # Which of an alias and a column wins from here on depends on the engine and on what is grouped, so both count.
    scope.aliases_compete = True
    if having := node.args.get("having"):
        _choose([having.this], "filter", scope)
    if scope.aggregates:
        scope.rows, scope.order = scope.rows.merged(scope.order), NO_ROWS
    if distinct := node.args.get("distinct"):
        on = distinct.args.get("on")
        keys = [_sort_key(key, result, scope) for key in _members(on)] if on else [slot.term for slot in slots]
        scope.rows = scope.rows.chosen_by(derive("distinct", "", keys), "group")

    text = f"FROM {', '.join(_source_name(source.table) for source in scope.sources)}" if scope.sources else ""
    text += f" WHERE {filters[-1].text}" if filters else ""
    table = ordered(node, Table(slots, text=clipped(text)), scope, chooses=bool(distinct and distinct.args.get("on")))
    return _as_value(table, node.text("kind").upper(), scope)


def _source_name(table: Table) -> str:
    return f"(SELECT … {table.text})" if table.text.startswith("FROM ") else table.text or "(…)"


def _select_list(node: exp.Select, scope: Scope) -> tuple[list[Slot], set[Slot]]:
    """The columns, and which of them are aggregates."""
    slots: list[Slot] = []
    aggregated: set[Slot] = set()
    scope.ungrouped = []
    for part in node.expressions:
        alias = scope.name(part.args["alias"]).key if isinstance(part, exp.Alias) else None
        scope.later_aliases.pop(alias or "", None)
        before = scope.aggregates
        made = projection(part, scope)
        slots += made
        if scope.aggregates > before:
            aggregated.update(made)
        for column in made if alias else ():
            if isinstance(column, Column):
                earlier = None if scope.rules.duckdb else scope.aliases.get(column.name.key)
                scope.aliases[column.name.key] = either([earlier, column.term]) if earlier else column.term
    for excluded in node.args.get("exclude") or ():
        slots = without(slots, excluded, scope)
    return slots, aggregated


def _choose(nodes: Sequence[exp.Expr], role: Role, scope: Scope) -> list[Term]:
    terms = [condition(node, scope) for node in nodes]
    for term in terms:
        scope.rows = scope.rows.chosen_by(term, role)
    return terms


def _members(node: exp.Expr) -> Sequence[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node]


def _group_keys(node: exp.Expr, result: Table, scope: Scope) -> list[Term]:
    if isinstance(node, exp.Group | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple | exp.Paren):
        return [key for part in node.iter_expressions() for key in _group_keys(part, result, scope)]
    return [result.at(int(node.name)) if _is_ordinal(node) else condition(node, scope)]


def _is_ordinal(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) and not node.is_string and node.name.isdigit()


def _sort_key(node: exp.Expr, result: Table, scope: Scope) -> Term:
    """In ORDER BY and DISTINCT ON, a bare name or a number is a column of the result before it is anything else."""
    node = (node.this if isinstance(node, exp.Ordered) else node).unnest()
    if _is_ordinal(node) or isinstance(node, exp.PositionalColumn):
        return result.at(int(node.name))
    if isinstance(node, exp.Column) and not node.table and (found := result.named(scope.name(node.this))):
        return either([column.term for column in found])
    if isinstance(node, exp.Var | exp.Column) and node.sql().upper() == "ALL":
        return derive("all", "ALL", [slot.term for slot in result.slots])
    return condition(node, scope)


def ordered(node: exp.Expr, result: Table, scope: Scope, chooses: bool = False) -> Table:
    """The result after ORDER BY and LIMIT, with all that the scope has gathered about its rows."""
    order = scope.order
    for clause in (node.args[key] for key in _SORTS if node.args.get(key)):
        keys = [_sort_key(key, result, scope) for key in clause.expressions]
        directions = [(key.args.get("desc") or False, key.args.get("nulls_first")) for key in clause.expressions]
        order = order.chosen_by(derive(f"order {directions}", "", keys), "order")
    if limits := [node.args[key] for key in ("limit", "offset") if node.args.get(key)]:
        _choose([part for limit in limits for part in limit.iter_expressions()], "filter", scope)
    rows: Rows = scope.rows.merged(order) if limits or chooses else scope.rows
    return replace(result, rows=rows, order=order)


def _as_value(table: Table, kind: str, scope: Scope) -> Table:
    """BigQuery's SELECT AS STRUCT and SELECT AS VALUE."""
    if kind == "STRUCT":
        return replace(table, value=table.row())
    if kind == "VALUE" and len(table.slots) == 1 and not isinstance(table.slots[0], Gap):
        value = table.slots[0].term
        return replace(table, slots=unfolded(value, scope.rules), value=value)
    return table
