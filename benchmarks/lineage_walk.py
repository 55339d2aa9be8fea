"""Cold column lineage beside sqlglot's parse and qualify alone, as a ratio measured in one run.

    python benchmarks/lineage_walk.py [FOLDER]

FOLDER holds dbt's manifest.json, with compiled SQL, and catalog.json. Without one, a project is generated.
"""

import argparse
import json
import logging
import random
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from onetruth.lineage.dialects import rules_for
from onetruth.lineage.model import Relation
from onetruth.lineage.query import trace_query


class Model(NamedTuple):
    id: str
    sql: str
    outputs: list[str] | None


class Project(NamedTuple):
    adapter: str
    relations: list[Relation]
    models: list[Model]


def read_project(folder: Path) -> Project:
    manifest, catalog = (json.loads((folder / name).read_bytes()) for name in ("manifest.json", "catalog.json"))
    relations = {key: _relation(key, entry) for key, entry in (catalog["nodes"] | catalog["sources"]).items()}
    models = [
        Model(key, sql, [name for name, _ in relations[key].columns or ()])
        for key, node in manifest["nodes"].items()
        if node["resource_type"] == "model" and node.get("language", "sql") == "sql" and key in relations
        if (sql := node.get("compiled_code") or node.get("compiled_sql"))
    ]
    return Project(manifest["metadata"]["adapter_type"], list(relations.values()), models)


def _relation(key: str, entry: dict[str, Any]) -> Relation:
    parts = tuple(filter(None, (entry["metadata"].get(part) for part in ("database", "schema", "name"))))
    columns = sorted(entry["columns"].values(), key=lambda column: column["index"])
    return Relation(id=key, parts=parts, columns=tuple((column["name"], column["type"]) for column in columns))


def generated_project(size: int = 700, width: int = 30) -> Project:
    """Models in dbt's usual style: imports, a join, a window, and a final star."""
    draw = random.Random(0)
    names = [f"c{index}" for index in range(width)]
    columns = tuple((name, "INTEGER") for name in names)
    relations = [Relation(id=f"t{index}", parts=("db", "main", f"t{index}"), columns=columns) for index in range(size)]
    forms = ["a.{0}"] * 4 + [
        "coalesce(a.{0}, b.{1}, 0)",
        "case when a.{0} > 0 then b.{1} else cast(a.{1} as integer) end",
        "sum(a.{0}) over (partition by b.{1})",
    ]
    models = []
    for index in range(1, size):
        items = ", ".join(f"{draw.choice(forms).format(*draw.sample(names, 2))} as {name}" for name in names)
        sql = (
            f"with a as (select * from db.main.t{draw.randrange(index)}), "
            f"b as (select * from db.main.t{draw.randrange(index)} where c1 > 0), "
            f"final as (select {items} from a left join b on a.c0 = b.c0) select * from final"
        )
        models.append(Model(f"t{index}", sql, names))
    return Project("duckdb", relations, models)


def sqlglot_schema(project: Project) -> MappingSchema:
    dialect = rules_for(project.adapter).dialect
    schema = MappingSchema(dialect=dialect)
    for relation in project.relations:
        table = exp.table_(*reversed(relation.parts), quoted=True)
        columns = {exp.to_identifier(name, quoted=True).sql(dialect): kind for name, kind in relation.columns or ()}
        schema.add_table(table, columns, match_depth=False)
    return schema


def measure(project: Project) -> None:
    dialect, schema = rules_for(project.adapter).dialect, sqlglot_schema(project)
    floor = walk = 0.0
    refused = 0
    statuses: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    # The two take turns, model by model, so that a busy machine slows both alike.
    for model in project.models:
        start = time.process_time()
        lineage = trace_query(model.sql, project.adapter, project.relations, model.outputs)
        middle = time.process_time()
        try:
            qualify(sqlglot.parse_one(model.sql, dialect), dialect, schema=schema, validate_qualify_columns=False)
        except SqlglotError:
            refused += 1
        walk, floor = walk + middle - start, floor + time.process_time() - middle
        statuses.update(column.status for column in lineage.columns)
        causes.update(column.cause for column in lineage.columns if column.cause)
    total = statuses.total()
    print(f"{len(project.models)} {project.adapter} models, {total} columns, {statuses['unknown']} unknown")
    for cause, count in causes.most_common(5):
        print(f"  {count:6}  {cause}")
    print(f"parse and qualify  {floor:6.2f} s" + (f"  (it refused {refused} models)" if refused else ""))
    print(f"cold lineage       {walk:6.2f} s")
    print(f"ratio              {walk / floor:6.2f}    (the goal is at most 1.5)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    project = read_project(folder) if folder else generated_project()
    if not project.models:
        parser.error(f"{folder} holds no compiled model that is in its catalog: run `dbt docs generate`")
    measure(project)
