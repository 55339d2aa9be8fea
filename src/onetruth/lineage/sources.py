"""One item of FROM, as a table under its names."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from onetruth.lineage.dialects import UNNAMED, Name
from onetruth.lineage.functions import function_name
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.names import resolve
from onetruth.lineage.scope import Scope, Source
from onetruth.lineage.table_functions import table_function
from onetruth.lineage.tables import Column, Gap, Owner, Slot, Table, numbered, renamed, shadowed
from onetruth.lineage.terms import derive

# What a table's name may carry without changing its columns. Joins, laterals and pivots are the caller's to apply.
_TABLE_ARGUMENTS = {"this", "db", "catalog", "alias", "joins", "laterals", "pivots", "ordinality", "sample", "hints"}
_TABLE_ARGUMENTS |= {"version", "when", "system_time", "changes", "only", "partition", "indexed", "format", "pattern"}


def source(node: exp.Expr, scope: Scope) -> Source:
    if isinstance(node, exp.Table):
        if strange := [key for key, value in node.args.items() if value and key not in _TABLE_ARGUMENTS]:
            raise Untraceable(f"{strange[0].upper().replace('_', ' ')} in FROM is not understood")
        if isinstance(node.this, exp.Identifier | exp.Dot) and not node.this.find(exp.Func):
            return _named(node, node, scope)
    if isinstance(node, exp.Subquery | exp.Values | exp.Select):
        # DuckDB needs no LATERAL for a subquery to read the tables before it.
        return aliased((scope if scope.rules.duckdb else scope.beside()).table(_bare(node)), node, scope)
    if isinstance(node, exp.Lateral) and isinstance(node.this, exp.Subquery):
        return aliased(scope.table(node.this), node if node.args.get("alias") else node.this, scope)
    if isinstance(node, exp.AtIndex):
        return _indexed(node, scope)
    if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows):
        inner = node.this
        if literal := _table_by_string(inner):
            return _named(exp.to_table(literal.name, dialect=scope.rules.dialect), node, scope)
        return _called(inner, inner if isinstance(inner, exp.Unnest) and not node.args.get("alias") else node, scope)
    if isinstance(node, exp.Unnest):
        return _called(node, node, scope)
    raise Untraceable(f"{node.key.upper()} in FROM is not understood")


def _bare(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.Subquery) and not any(node.args.get(key) for key in ("order", "limit", "offset", "with_")):
        inner: exp.Expr = node.this
        return inner
    return node


def _table_by_string(node: exp.Expr) -> exp.Expr | None:
    """The literal in query_table('t'), IDENTIFIER('t') or TABLE('t')."""
    if isinstance(node, exp.DynamicIdentifier):
        node = node.this
    elif function_name(node) in ("query_table", "identifier") and len(node.expressions) == 1:
        node = node.expressions[0]
    elif not isinstance(node.parent, exp.TableFromRows):
        return None
    return node if node.is_string else None


def _named(table: exp.Table, node: exp.Expr, scope: Scope) -> Source:
    parts = table.parts
    names = [scope.name(part) for part in parts]
    is_cte = len(names) == 1 or (scope.rules.duckdb and len(names) == 2 and names[0].key == "recurring")
    if is_cte and names[-1].key in scope.ctes:
        return aliased(replace(scope.ctes[names[-1].key](), text=names[-1].text), node, scope, names[-1:])
    if scope.rules.value_tables and len(names) > 1 and (path := resolve(names, scope, guess=False)) and not path.cause:
        listed = exp.Unnest(expressions=[exp.Dot.build([part.copy() for part in parts])])
        return aliased(table_function(listed, scope, _alias(node, scope) or names[-1], 0), node, scope, names[-1:])
    if table.args.get("db") == "":
        parts = [parts[0], exp.Identifier(this=""), parts[-1]]
    return aliased(scope.walk.relations.table(parts), node, scope, names)


def _alias(node: exp.Expr, scope: Scope) -> Name | None:
    alias = node.args.get("alias")
    return scope.name(alias.this) if alias and alias.this else None


def column_aliases(node: exp.Expr, scope: Scope) -> list[Name]:
    alias = node.args.get("alias")
    columns = alias.columns if isinstance(alias, exp.TableAlias) else []
    return [scope.name(column.this if isinstance(column, exp.ColumnDef) else column) for column in columns]


def _called(call: exp.Expr, node: exp.Expr, scope: Scope) -> Source:
    alias, columns = _alias(node, scope), column_aliases(node, scope)
    offset = call.args.get("offset") if isinstance(call, exp.Unnest) else node.args.get("ordinality")
    if scope.rules.bigquery and isinstance(call, exp.Unnest) and not alias and columns:
        # The parser keeps the alias of BigQuery's UNNEST as that of a column.
        alias, columns = columns[0], []
    table = table_function(call, scope, alias or UNNAMED, len(columns) - bool(offset is True and len(columns) > 1))
    slots = list(table.slots)
    if offset:
        default = scope.rules.built_in("offset" if scope.rules.bigquery else "ordinality")
        position = derive("position", f"position in {table.text}", [slot.term for slot in slots])
        slots.append(Column(scope.name(offset) if isinstance(offset, exp.Identifier) else default, position))
    if len(slots) == 1 and alias and scope.rules.dialect == "postgres":
        table = replace(table, value=slots[0].term)
    names = [alias or scope.rules.built_in(function_name(call))]
    return bound(replace(table, slots=renamed(slots, columns)), names, scope)


def _indexed(node: exp.AtIndex, scope: Scope) -> Source:
    """Redshift's FROM t, t.list AS item AT position."""
    alias = scope.name(node.this.args["alias"]) if isinstance(node.this, exp.Alias) else UNNAMED
    table = table_function(exp.Unnest(expressions=[node.this.unalias().copy()]), scope, alias, 0)
    position = derive("position", f"position in {table.text}", [table.row()])
    return bound(replace(table, slots=[*table.slots, Column(scope.name(node.expression), position)]), [alias], scope)


def aliased(table: Table, node: exp.Expr, scope: Scope, names: Sequence[Name] = ()) -> Source:
    """The table under the node's alias and column list, or else under the given names."""
    if columns := column_aliases(node, scope):
        table = replace(table, slots=renamed(table.slots, columns))
    alias = _alias(node, scope)
    return bound(table, [alias] if alias else names, scope)


def bound(table: Table, names: Sequence[Name], scope: Scope) -> Source:
    scope.walk.spend(len(table.slots))
    owner = Owner(tuple(names))
    slots: Sequence[Slot] = table.slots
    if scope.rules.duckdb:
        slots = numbered(shadowed(slots) if table.gaps else slots)
    owned = [
        Gap(slot.read(), slot.find if slot.owner else slot.pick, owner)
        if isinstance(slot, Gap)
        else Column(slot.name, slot.read(), owner, synonym=slot.synonym)
        for slot in slots
    ]
    return Source(owner, Table(owned, table.rows, table.order, table.value, table.text))
