import gzip
import json

import pytest
from catalog.example import artifact, attach, attached, target, write_artifacts

from onetruth.artifacts.manifest import read_manifest
from onetruth.artifacts.warehouse import WarehouseTable, read_warehouse
from onetruth.errors import ConfigError

V12 = '{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}'


def test_what_dbt_writes():
    manifest = read_manifest(target() / "manifest.json")
    sales = manifest.nodes["model.store.sales"]
    assert (sales.relation, sales.config.unique_key, sales.group) == (
        ("store", "main", "sales"),
        ("sale_id",),
        "finance",
    )
    assert manifest.nodes["model.store.people.v1"].version == "1"
    assert manifest.sources["source.store.bank.fx"].columns["rate"].meta == {"sensitivity": "licensed"}


def test_the_shape_of_dbt_1_2():
    manifest = artifact("docs")
    manifest["metadata"]["dbt_schema_version"] = "https://schemas.getdbt.com/dbt/manifest/v6.json"
    for node in manifest["nodes"].values():
        node["raw_sql"], node["compiled_sql"] = node.pop("raw_code"), node.pop("compiled_code", None)
        node.pop("attached_node", None)
    del manifest["groups"], manifest["semantic_models"], manifest["saved_queries"]
    manifest["metrics"] = {
        "metric.store.old": {
            "unique_id": "metric.store.old",
            "name": "old",
            "type": "sum",
            "sql": "euros - margin",
            "timestamp": "sold_on",
            "filters": [{"field": "region", "operator": "=", "value": "'EU'"}],
            "depends_on": {"nodes": ["model.store.sales"]},
        }
    }
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")))
    for part in ("columns", "tests"):
        assert getattr(catalog.assets["gold.sales"], part) == getattr(attached().assets["gold.sales"], part)
    assert catalog.assets["silver.stg_people"].tests == ()
    (metric,) = catalog.metrics
    assert [name for _, name in metric.columns + metric.slices] == ["euros", "margin", "region", "sold_on"]


def test_a_metric_that_holds_its_own_expression_and_nulls_in_place_of_lists():
    manifest = artifact("docs")
    params = {"metric_aggregation_params": {"semantic_model": "sales", "agg": "sum"}, "expr": "euros"}
    manifest["metrics"]["metric.store.margin"]["type_params"] = params | {"input_measures": None}
    manifest["nodes"]["model.store.days"] |= {"columns": None, "depends_on": None, "description": None, "new": 1}
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")))
    assert catalog.metrics[0].columns == (("gold.sales", "euros"),)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "manifest.json").write_text(json.dumps(artifact("docs"), indent=1), encoding, newline="\r\n")
    assert read_manifest(tmp_path / "manifest.json") == read_manifest(target() / "manifest.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (V12[:40].encode(), "cut short"),
        (V12.encode(), "cut short"),
        (b"<html>Sign in</html>", "not valid JSON"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        (gzip.compress(b"{}"), "compressed"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[1]", "is not dbt's manifest.json"),
        (b'{"name": "an app", "icons": []}', "is not dbt's manifest.json"),
        (V12.replace("manifest", "run-results").encode() + b"}", "is dbt's run-results file"),
        (V12.replace("v12", "v2").encode() + b"}", "too old"),
        (V12.encode() + b"}", "nodes is not as dbt writes it"),
        (V12.encode() + b', "nodes": {"model.a.b": 3}}', "nodes.model.a.b is not as dbt writes it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "manifest.json"
    path.write_bytes(content)
    with pytest.raises(ConfigError) as raised:
        read_manifest(path)
    assert str(raised.value).startswith(str(path)) and cause in str(raised.value)


def test_the_two_files_swapped():
    with pytest.raises(ConfigError, match="is dbt's manifest file, not its catalog"):
        read_warehouse(target() / "manifest.json")


def test_the_fields_of_a_struct_are_not_columns():
    types = {"a.b": "STRING", "home.city": "STRING", "home": "STRUCT<city STRING>", "a": "INT64"}
    columns = {name: {"name": name, "type": kind, "index": -n} for n, (name, kind) in enumerate(types.items())}
    table = WarehouseTable.model_validate({"metadata": {}, "columns": columns})
    assert [column.name for column in table.top_columns()] == ["a", "home", "a.b"]
