"""Makes `dbt compile` leave a view for each node, so that macros which inspect an unbuilt input compile rightly.

No hook and no Python model runs. Runs in the worker.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt.context.providers import generate_runtime_model_context
from dbt.task.compile import CompileRunner, CompileTask

from onetruth.dbt.graph import Sketch
from onetruth.dbt.profile import SOURCES_PACKAGE
from onetruth.engines.duckdb.stand_ins import no_rows, seed_rows, view_statements, with_more, with_types

_SNAPSHOT_COLUMNS = {"dbt_scd_id": "varchar"} | dict.fromkeys(
    ("dbt_updated_at", "dbt_valid_from", "dbt_valid_to"), "timestamp"
)


@contextmanager
def sketching() -> Iterator[dict[str, Sketch]]:
    sketches: dict[str, Sketch] = {}

    class Sketcher(CompileRunner):
        def compile(self, manifest: Any) -> Any:
            try:
                node = super().compile(manifest)
                sketches[node.unique_id] = _sketch(self, node, manifest)
            except Exception as error:  # one model that does not compile must not hide the findings on all others
                lines = str(getattr(error, "msg", None) or error).strip().splitlines()
                sketches[self.node.unique_id] = Sketch(problem=" ".join(map(str.strip, lines[:2])))
            return self.node

    with patch.object(CompileTask, "get_runner_type", lambda *_: Sketcher):
        yield sketches


def _sketch(runner: Any, node: Any, manifest: Any) -> Sketch:
    if node.resource_type == "seed":
        return Sketch(columns=_view(runner.adapter, node, _seed(runner, node, manifest)))
    if str(node.language) != "sql":
        typed = [(column.name, column.data_type) for column in node.columns.values()]
        is_known = node.package_name == SOURCES_PACKAGE
        return Sketch(columns=_view(runner.adapter, node, [no_rows(typed)]) if is_known else None)
    sql = node.compiled_code
    if node.is_ephemeral_model:
        return Sketch(sql)
    queries = [sql]
    if node.resource_type == "snapshot":
        names = node.config.snapshot_meta_column_names
        added = _SNAPSHOT_COLUMNS | (
            {"dbt_is_deleted": "varchar"} if node.config.get("hard_deletes") == "new_record" else {}
        )
        queries = [with_more(sql, ((getattr(names, name, None) or name, kind) for name, kind in added.items()))]
    columns = _view(runner.adapter, node, queries)
    declared = {column.name.lower(): column for column in node.columns.values() if column.data_type}
    if columns and node.config.contract.enforced and {name.lower() for name, _ in columns} == declared.keys():
        types = [(name, declared[name.lower()].data_type) for name, _ in columns]
        columns = _view(runner.adapter, node, [with_types(sql, types)]) or columns
    return Sketch(sql, columns)


def _seed(runner: Any, node: Any, manifest: Any) -> list[str]:
    table = generate_runtime_model_context(node, runner.config, manifest)["load_agate_table"]()
    columns = [
        (name, node.config.column_types.get(name) or runner.adapter.convert_type(table, index))
        for index, name in enumerate(table.column_names)
    ]
    return [seed_rows(Path(node.root_path, node.original_file_path), node.config.delimiter, columns), no_rows(columns)]


def _view(adapter: Any, node: Any, queries: list[str]) -> tuple[tuple[str, str], ...] | None:
    """Makes the view from the first query that binds, and gives its columns."""
    for query in queries:
        create, describe = view_statements((node.database, node.schema, node.alias), query)
        with suppress(Exception):
            adapter.execute(create)
            adapter.cache_added(adapter.Relation.create(node.database, node.schema, node.alias, type="view"))
            _, cursor = adapter.connections.add_query(describe, auto_begin=False)
            return tuple((name, kind) for name, kind, *_ in cursor.fetchall())
    return None
