"""Follows a query's inputs through its CTEs and subqueries, down to the tables."""

from collections.abc import Iterator

from sqlglot import exp

from onetruth.rules.code.model import Table, TableColumn

INLINED = "__dbt__cte__"
"""An ephemeral model counts as a table, since its SQL is in a file of its own."""


def own_nodes(query: exp.Expr) -> Iterator[exp.Expr]:
    return query.dfs(prune=lambda node: isinstance(node, exp.CTE) and node.alias.lower().startswith(INLINED))


def inputs_of(select: exp.Expr) -> list[exp.Expr]:
    clauses = (select.args.get("from_"), *(select.args.get("joins") or ()), *(select.args.get("laterals") or ()))
    return [clause if isinstance(clause, exp.Lateral) else clause.this for clause in clauses if clause]


def selects_of(query: exp.Expr) -> list[exp.Select]:
    """The SELECTs that give a query its rows. None for anything but a query."""
    found, waiting = [], [query]
    while waiting:
        part = waiting.pop()
        if isinstance(part, exp.Select):
            found.append(part)
        elif isinstance(part, exp.SetOperation):
            waiting += [part.expression, part.this] if isinstance(part, exp.Union) else [part.this]
        elif isinstance(part, exp.Subquery | exp.Paren):
            waiting.append(part.this)
    return found


def name_of(table: exp.Table) -> Table:
    return tuple(part.name.lower() for part in table.parts)


class Inputs:
    def __init__(self) -> None:
        self._tables: dict[int, set[Table]] = {}

    def query_of(self, source: exp.Expr) -> exp.Expr | None:
        """The subquery or CTE that an input is."""
        if not isinstance(source, exp.Table):
            return source if selects_of(source) else None
        name = source.name.lower()
        if source.db or name.startswith(INLINED):
            return None
        inner: exp.Expr = source
        while around := inner.parent:
            if isinstance(around, exp.With):
                visible = around.expressions[: (inner.index or 0) + bool(around.args.get("recursive"))]
            else:
                ctes = around.args.get("with_")
                visible = ctes.expressions if ctes and ctes is not inner else []
            if found := next((cte for cte in visible if cte.alias.lower() == name), None):
                body: exp.Expr = found.this
                return body
            inner = around
        return None

    def tables(self, source: exp.Expr) -> set[Table]:
        query = self.query_of(source)
        if query is None:
            return {name_of(source)} if _is_table(source) and isinstance(source, exp.Table) else set()
        if id(query) not in self._tables:
            found = self._tables[id(query)] = set()
            for select in selects_of(query):
                for inner in inputs_of(select):
                    found |= self.tables(inner)
        return self._tables[id(query)]

    def stars(self, query: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Table]]:
        """Each table whose columns reach the output unnamed, with the outermost * on their way."""
        waiting: list[tuple[exp.Expr, exp.Expr | None]] = [(query, None)]
        seen: set[int] = set()
        while waiting:
            part, outermost = waiting.pop()
            for select in selects_of(part) if id(part) not in seen else ():
                for star, source in _starred(select):
                    if inner := self.query_of(source):
                        waiting.append((inner, outermost or star))
                    elif isinstance(source, exp.Table) and _is_table(source):
                        yield outermost or star, source
            seen.add(id(part))

    def origin(self, select: exp.Select, value: exp.Expr) -> TableColumn | None:
        """The table's column that `value` is a plain copy of."""
        if not isinstance(value, exp.Column) or value.db:
            return None
        sources = [s for s in inputs_of(select) if value.table.lower() in ("", s.alias_or_name.lower())]
        return self.column_of(sources[0], value.name) if len(sources) == 1 else None

    def column_of(self, source: exp.Expr, name: str) -> TableColumn | None:
        query = self.query_of(source)
        if _is_reshaped(source) or (query and query.parent and query.parent.alias_column_names):
            return None
        if query is None:
            return (name_of(source), name.lower()) if isinstance(source, exp.Table) and _is_table(source) else None
        select = query.unnest()
        if not isinstance(select, exp.Select):
            return None
        for item in select.expressions:
            if item.alias_or_name.lower() == name.lower():
                return self.origin(select, item.unalias())
        starred = list(_starred(select))
        if len(starred) != 1 or any(any(star.args.values()) for star in starred[0][0].find_all(exp.Star)):
            return None
        return self.column_of(starred[0][1], name)


def _starred(select: exp.Select) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    for item in select.expressions:
        if isinstance(item, exp.Star) or (isinstance(item, exp.Column) and isinstance(item.this, exp.Star)):
            table = item.table.lower() if isinstance(item, exp.Column) else ""
            for source in inputs_of(select):
                only_filters = isinstance(source.parent, exp.Join) and source.parent.kind in ("SEMI", "ANTI")
                if table in ("", source.alias_or_name.lower()) and not only_filters:
                    yield item, source


def _is_table(source: exp.Expr) -> bool:
    return isinstance(source.this, exp.Identifier)


def _is_reshaped(source: exp.Expr) -> bool:
    return bool(source.args.get("pivots") or source.alias_column_names)
