"""Runs a project's own rules over the Catalog's tables, in a database that can open nothing else."""

import json
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.answers import Answer, require_one_query
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.relations import confine, create_view, load_rows

Table = tuple[str, Sequence[tuple[str, str]], Iterable[Sequence[object]]]


def ask(sql: str, tables: Iterable[Table]) -> tuple[list[str], list[list[Any]]]:
    """`tables` are names, columns and rows. Gives the answer's columns, in lower case, and its rows."""
    with tempfile.TemporaryDirectory(prefix="onetruth-") as spill, Database(Path(spill)) as database:
        require_one_query(database, sql)
        for name, listed, rows in tables:
            columns = [Column(name=column, type=kind) for column, kind in listed]
            query = load_rows(database, name, columns, (json.dumps(row, default=str) for row in rows))
            create_view(database, ("memory", *name.split(".")), query)
        confine(database, ())
        answer = Answer(database, sql)
        return [name.lower() for name in answer.columns], list(answer.rows())
