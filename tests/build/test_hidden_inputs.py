"""What hooks, Python models and templates read or write behind dbt's back."""

import duckdb
import pytest
from build.orders import ORDERS, SOURCE, deliver


def configure(project, keys):
    project.write("dbt_project.yml", {"name": "workshop", "profile": "workshop", **keys})


def test_a_model_that_anothers_hook_writes_to_is_built_with_it(project):
    project.source("s.orders", ORDERS)
    project.model("people", "select unnest([1, 2, 3]) as id", materialized="table")
    project.model("apart", "select 1 as n", materialized="table", post_hook="update {{ this }} set n = 2")
    hook = "delete from {{ ref('people') }} where id in (select id from {{ this }})"
    project.model("optouts", f"select id from {SOURCE}", materialized="table", post_hook=hook)
    deliver(project, "a", "1,0")
    project.publish()
    deliver(project, "b", "2,0")
    assert project.publish("optouts").built == ["gold.people", "gold.optouts"]
    assert project.column("from people") == [3]


def test_the_projects_hooks_reach_a_model_once_for_as_long_as_they_are_there(project):
    project.model("a", "select 5 as x", materialized="table")
    project.model("m", "select x from {{ ref('a') }}", materialized="table")
    rows = {"rows": [{"x": 1}]}
    test = {"name": "u", "model": "m", "given": [{"input": "ref('a')", **rows}], "expect": rows}
    project.write("models/u.yml", {"unit_tests": [test]})
    for hooks, held in (([], [5]), (["insert into {{ ref('m') }} values (-1)"], [5, -1]), ([], [5])):
        configure(project, {"on-run-end": hooks})
        project.publish()
        assert project.column("from m") == held


def test_what_a_hooks_table_or_function_reads_is_an_input(project):
    project.source("s.orders", ORDERS)
    hooks = [f"create table lookup as from {SOURCE}", "create macro rate() as (select r from read_csv('rate.csv'))"]
    configure(project, {"on-run-start": hooks})
    project.write("rate.csv", "r\n2\n")
    project.model("by_table", "select sum(amount) from lookup", materialized="table")
    project.model("by_function", "select 100 * rate()", materialized="table")
    deliver(project, "a", "1,100")
    project.publish()
    deliver(project, "b", "2,50")
    project.publish()
    assert project.rows("from by_table, by_function") == [[150, 200]]
    project.write("rate.csv", "r\n3\n")
    project.publish()
    assert project.value("from by_function") == 300


def test_the_clock_in_a_hook_and_a_folder_of_files_are_inputs(project):
    project.write("onetruth.yml", "clock: run\n")
    hook = "delete from {{ this }} where day < current_date - 30"
    project.model("recent", "select date '2020-01-01' as day", materialized="table", post_hook=hook)
    project.model("summed", "select sum(x) as x from read_parquet('data')", materialized="table")
    (project.root / "data").mkdir()
    for number in (1, 2):
        duckdb.sql(f"copy (select {number} as x) to '{project.root}/data/{number}.parquet'")
        assert project.publish().built == ["gold.recent", "gold.summed"]
    assert project.value("from summed") == 3


def test_a_python_model_follows_its_meta_its_files_and_the_environment(project, monkeypatch):
    values = {
        "by_meta": 'dbt.config.get("meta")["rate"]',
        "by_name": 'open("data/rate").read()',
        "by_path": 'open(os.path.join("data", "rate")).read()',
        "by_environment": 'os.environ["RATE"]',
        "by_nothing": "1",
    }
    for name, value in values.items():
        code = f"import os\ndef model(dbt, session):\n    x = {value}\n    return session.sql(f'select {{x}} as x')\n"
        project.write(f"models/{name}.py", code)
    for rate in (2, 3):
        project.write("models/m.yml", {"models": [{"name": "by_meta", "config": {"meta": {"rate": rate}}}]})
        project.write("data/rate", str(rate))
        monkeypatch.setenv("RATE", str(rate))
        built = project.publish().built
    assert (project.rows(f"from {', '.join(values)}"), "gold.by_nothing" in built) == ([[3, 3, 3, 3, 1]], False)


def test_the_dispatch_order_is_in_the_key(project):
    macros = "{% macro rate() %}{{ return(adapter.dispatch('rate', 'lib')()) }}{% endmacro %}"
    for package, text in (("lib", macros + "{% macro default__rate() %}2"), ("shim", "{% macro default__rate() %}3")):
        project.write(f"dbt_packages/{package}/dbt_project.yml", f"name: {package}\n")
        project.write(f"dbt_packages/{package}/macros/rate.sql", text + "{% endmacro %}")
    project.model("m", "select {{ lib.rate() }} as x")
    project.publish()
    configure(project, {"dispatch": [{"macro_namespace": "lib", "search_order": ["shim", "lib"]}]})
    project.publish()
    assert project.value("from m") == 3


@pytest.mark.parametrize(
    ("sql", "config", "cause"),
    [
        ("select nextval('k') as k", {"materialized": "incremental", "pre_hook": "create sequence k"}, "nextval"),
        ("select 'a' collate nocase as x", {"materialized": "view"}, "column x has a collation"),
        ("select 'a' collate nocase as x", {"materialized": "table"}, "column x has a collation"),
    ],
)
def test_what_cannot_outlive_a_run_is_refused(project, sql, config, cause):
    project.model("m", sql, **config)
    assert cause in project.blocked()


def test_dbt_sees_a_sources_system_columns_only_when_it_is_asked_to(project):
    project.source("s.orders", ORDERS)
    project.model("stg_once", f"select distinct * from {SOURCE}")
    deliver(project, "a", "1,100\n1,100")
    project.publish()
    assert project.rows("from stg_once") == [[1, 100]]
    assert {column.status for column in project.describe("stg_once").columns} == {"derived"}
    project.model("lines", f"select _line from {SOURCE}")
    assert "system_columns: true" in project.blocked()
    project.source("s.orders", ORDERS, system_columns=True)
    project.publish()
    assert project.column("from lines") == [2, 3]


def test_a_value_that_no_query_shows_is_never_called_constant(project):
    people, table = "{{ ref('p') }}", {"materialized": "table"}
    project.model("p", "select 1 as id, 'a@b' as email", **table)
    asks = "{% set r = run_query('select max(email) from ' ~ ref('p')) %}"
    project.model("asked", asks + "select '{{ r[0][0] if execute }}' as x, 'own' as y", **table)
    empty = f"select id, null::varchar as x from {people}"
    replaces = f"create or replace table {{{{ this }}}} as select id, email as x from {people}"
    project.model("replaced", empty, post_hook=replaces, **table)
    updates = f"update /* fill */ {{{{ this }}}} set x = (select max(email) from {people})"
    project.model("updated", empty, post_hook=updates, **table)
    merges = {"incremental_strategy": "merge", "merge_update_set_expressions": {"x": "DBT_INTERNAL_SOURCE.email"}}
    project.model("merged", f"select *, 'z' as x from {people}", materialized="incremental", unique_key="id", **merges)
    project.publish()
    columns = project.lineage().columns
    assert {columns[f"gold.{name}.x"].status for name in ("asked", "replaced", "updated", "merged")} == {"unknown"}
    assert columns["gold.asked.y"].status == "constant"
