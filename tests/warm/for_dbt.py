"""Imported once by the process that dbt workers are forked from, to do there what each of them would do again.

It parses dbt's own macros, and a node of each kind, for dbt makes the code that reads a kind when it first meets one.
"""

import importlib
import shutil
import tempfile
from pathlib import Path

import psutil
from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching

from onetruth.dbt.shortcuts import take_shortcuts

_SOURCES = "sources: [{name: crm, tables: [{name: customers}]}, {name: web, tables: [{name: orders}]}]"
_SNAPSHOT = (
    "{% snapshot s %}{{ config(unique_key='n', strategy='check', check_cols='all') }}select 1 n{% endsnapshot %}"
)

for name in (
    *("onetruth.dbt.runner", "onetruth.mastering.step", "pandas", "dbt.task.build"),
    *("dbt_common.clients.agate_helper", "dbt.adapters.duckdb.environments.local"),
):
    importlib.import_module(name)
enable_test_caching()
take_shortcuts()
threads = psutil.Process().num_threads()
with tempfile.TemporaryDirectory() as scratch:
    folder = shutil.copytree(Path(__file__).parents[1] / "shop", Path(scratch, "shop"))
    (folder / "models/sources.yml").write_text(_SOURCES)
    (folder / "snapshots/people_history.yml").unlink()  # its ref() would go to the static parser
    (folder / "snapshots/s.sql").write_text(_SNAPSHOT)
    (folder / "profiles.yml").write_text("warming: {target: only, outputs: {only: {type: duckdb}}}")
    flags = ["--project-dir", str(folder), "--profiles-dir", str(folder), "--profile", "warming", "--no-static-parser"]
    flags += ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
    for _ in ("in full", "from what the first has saved"):
        result = dbtRunner().invoke(["parse", *flags])
        assert result.success, result.exception
for macro in result.result.macros.values():
    template_cache.get_node_template(macro)
assert psutil.Process().num_threads() <= threads, "A fork would wait for ever for the static parser's threads."
