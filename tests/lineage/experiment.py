"""Checks lineage against DuckDB itself: changes one input column at a time and sees what changes in the result."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import duckdb

from onetruth.lineage.model import Origin, QueryLineage, Relation

ROWS = 9


class Observation(NamedTuple):
    columns: list[str]
    rows: list[tuple]
    rows_after_changing: dict[Origin, list[tuple]]


class Laboratory:
    """Holds the tables once as they are, and once more for each column, with other data in that column alone."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self._relations = relations
        self._databases = {None: self._database(None)}
        for relation in relations:
            for column, _ in relation.columns:
                origin = Origin(relation=relation.id, column=column)
                self._databases[origin] = self._database(origin)

    def observe(self, sql: str) -> Observation:
        result = self._databases[None].execute(f"create or replace temp table result as {sql}; from result")
        columns, rows = [column[0] for column in result.description], result.fetchall()
        changed = {
            origin: database.execute(sql).fetchall()
            for origin, database in self._databases.items()
            if origin and origin.relation in sql.lower()
        }
        return Observation(columns, rows, changed)

    def _database(self, changed: Origin | None) -> duckdb.DuckDBPyConnection:
        database = duckdb.connect(config={"threads": 1, "lambda_syntax": "ENABLE_SINGLE_ARROW"})
        for relation in self._relations:
            lists, values = [], []
            for column, kind in relation.columns:
                is_changed = changed == Origin(relation=relation.id, column=column)
                draw = random.Random(f"{relation.id}.{column} {is_changed}")
                values.append(json.dumps([_value(column, duckdb.dtype(kind), draw) for _ in range(ROWS)], default=str))
                lists.append(f"unnest(?::json::{kind}[]) as {column}")
            database.execute(f"create table {relation.id} as select {', '.join(lists)}", values)
        return database


def _value(name: str, kind, draw: random.Random):
    if kind.id == "struct":
        return {field: _value(field, inner, draw) for field, inner in kind.children}
    if kind.id == "list":
        return [_value(name, kind.children[0][1], draw) for _ in range(draw.randint(1, 3))]
    if str(kind) == "JSON":
        return {"a": draw.randint(0, 9), "b": draw.choice([1, "x"]), "c": [draw.randint(0, 9)]}
    if kind.id == "date":
        return date(draw.randint(2000, 2020), draw.randint(1, 12), 15)
    if kind.id == "varchar":
        return draw.choice(["year", "month"] if name == "part" else "ab")
    return draw.randint(0, 4)


def surprises(lineage: QueryLineage, observation: Observation) -> list[Origin]:
    """The input columns whose change did something that the lineage does not allow for.

    A column that chooses rows may change anything. Any other may change only the columns that have an edge from it.
    """
    choosers = {edge.origin for edge in lineage.indirect}
    found = []
    for origin, rows in observation.rows_after_changing.items():
        steady = [
            index
            for index, column in enumerate(lineage.columns)
            if column.status != "unknown" and all(edge.origin != origin for edge in column.edges)
        ]
        if origin not in choosers and _bag(rows, steady) != _bag(observation.rows, steady):
            found.append(origin)
    return found


def _bag(rows: list[tuple], positions: list[int]) -> Counter:
    return Counter(repr([row[position] for position in positions]) for row in rows)
