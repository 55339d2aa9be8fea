"""The project's columns that another system's SQL reads."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

from onetruth.catalog.model import Asset, ColumnId
from onetruth.interop.proposing.tables import Tables, column_of
from onetruth.lineage.dialects import rules_for
from onetruth.lineage.model import Origin, Relation
from onetruth.lineage.query import trace_query


@dataclass(frozen=True)
class Reads:
    assets: frozenset[str]
    outputs: Mapping[str, frozenset[ColumnId]]
    """By the output's name in lower case."""
    choosing: frozenset[ColumnId]
    """Those that join, filter or group its rows."""
    is_whole: bool
    """Whether these are known to be all the columns that it reads."""
    unknown_tables: frozenset[str]


def statements_in(sql: str, dialect: str) -> list[exp.Expr] | None:
    """None if it does not parse. sqlglot's errors are of many kinds, and quote the SQL."""
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # so do its warnings
    try:
        return [tree for tree in sqlglot.parse(sql, rules_for(dialect).dialect) if tree]
    except Exception:
        return None


def parts_of(table: exp.Table) -> list[str]:
    return [part.name for part in table.parts]


def reads_of(query: exp.Expr, dialect: str, tables: Tables, within: Sequence[str]) -> Reads:
    own = rules_for(dialect).dialect
    query = normalize_identifiers(query.copy(), dialect=own)
    assets, relations, unknown = dict[str, Asset](), dict[str, Relation](), set[str]()
    schemas = {(table.db, table.name) for table in query.find_all(exp.Table) if table.db}
    for column in query.find_all(exp.Column):
        if (column.db, column.table) in schemas:
            column.set("db", None)
            column.set("catalog", None)
    # However a table is spelt, it gets a schema of its own, so that the tracer finds just what `tables` found.
    for table in _tables_in(query):
        asset = tables.find(parts_of(table), within)
        if asset is None:
            unknown.add(".".join(parts_of(table)))
        else:
            assets[asset.name] = asset
            columns = tuple((each.spelling or each.name, each.type or "") for each in asset.columns)
            key = f"{asset.name} as {table.name}".replace(".", "_")
            relations[key] = Relation(
                id=asset.name, parts=(key, table.name), columns=columns if asset.complete else None
            )
        table.set("db", exp.to_identifier(key if asset else "unknown", quoted=True))
        table.set("catalog", None)
    if not assets:
        return Reads(frozenset(), {}, frozenset(), True, frozenset(unknown))
    lineage = trace_query(query.sql(own, comments=False), dialect, list(relations.values()))

    def held(origins: Sequence[Origin]) -> frozenset[ColumnId]:
        return frozenset((o.relation, name) for o in origins if (name := column_of(assets[o.relation], o.column)))

    is_told = not lineage.cause and all(column.status != "unknown" for column in lineage.columns)
    outputs: dict[str, frozenset[ColumnId]] = {}
    for each in lineage.columns:
        read = held([*(edge.origin for edge in each.edges), *(edge.origin for edge in each.indirect)])
        outputs[each.name.lower()] = outputs.get(each.name.lower(), frozenset()) | read
    return Reads(
        assets=frozenset(assets),
        outputs=outputs,
        choosing=held([edge.origin for edge in lineage.indirect]),
        is_whole=is_told and all(asset.complete for asset in assets.values()),
        unknown_tables=frozenset(unknown),
    )


def _tables_in(query: exp.Expr) -> list[exp.Table]:
    """Without the names of CTEs, and without table functions."""
    named = [table for table in query.find_all(exp.Table) if isinstance(table.this, exp.Identifier)]
    try:
        scopes = traverse_scope(query)
        ctes = {id(t) for scope in scopes for t in scope.tables if not t.db and t.name in scope.cte_sources}
    except Exception:
        names = {cte.alias for cte in query.find_all(exp.CTE)}
        ctes = {id(table) for table in named if not table.db and table.name in names}
    return [table for table in named if id(table) not in ctes]
