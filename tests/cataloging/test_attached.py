import shutil

import pytest
from catalog.example import artifact, attach, attached, column, filters, inputs, tags, target, write_artifacts

from onetruth.catalog.impact import impact
from onetruth.cataloging import from_artifacts
from onetruth.cataloging.attached import attached_catalog
from onetruth.config.governance import Governance
from onetruth.config.settings import Settings
from onetruth.errors import ConfigError

OF_SOURCE = "assets: [{name: bronze.crm__people, columns: [{name: email, sensitivity: [pii_direct]}]}]"


def edited(node, **changes):
    manifest = artifact("docs")
    manifest["nodes"][f"model.store.{node}"] |= changes
    return write_artifacts(manifest, artifact("catalog"))


def plain(artifacts, cache):
    return attached_catalog(artifacts.parent, artifacts, cache, Governance(), Settings())


def test_a_source_that_is_not_loaded_is_bronze():
    catalog = attach(OF_SOURCE, own="")
    assert column(catalog, "bronze.crm__people.email").status == "source"
    assert tags(catalog, "gold.sales.buyer") == {"pii_direct"}


def test_two_sources_that_name_one_table_share_their_tags():
    manifest, again = artifact("docs"), "source.store.legacy.people"
    tagged = {"unique_id": again, "source_name": "legacy", "meta": {"sensitivity": ["confidential"]}}
    manifest["sources"][again] = manifest["sources"]["source.store.crm.people"] | tagged
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")), own="")
    assert tags(catalog, "gold.sales.buyer") == {"confidential"}


def test_without_catalog_json_what_cannot_be_told_is_unknown_and_no_tag_is_lost():
    manifest = artifact("docs")
    manifest["nodes"]["model.store.stg_people"]["compiled_code"] = 'select * from "store"."crm"."people"'
    catalog = attach(OF_SOURCE, write_artifacts(manifest, None), own="")
    assert "dbt docs generate" in catalog.notices[0]
    assert column(catalog, "silver.stg_people.email").status == "unknown"
    assert "dbt docs generate" in column(catalog, "silver.stg_people.email").cause
    assert "pii_direct" in tags(catalog, "gold.people_v1.email") & tags(catalog, "gold.ranking.score")
    assert "board_pack" in impact(catalog, "crm__people.email").exposures


def test_uncompiled_sql_is_unknown_with_the_command_that_mends_it():
    catalog = attach(artifacts=write_artifacts(artifact("parsed"), artifact("catalog")))
    assert {found.status for found in catalog.assets["gold.sales"].columns} == {"unknown"}
    assert "dbt docs generate" in column(catalog, "gold.sales.euros").cause
    assert tags(catalog, "gold.revenue.revenue") >= {"pii_direct", "licensed", "confidential"}


def test_a_branch_that_was_not_compiled_and_may_change_values_makes_columns_unknown():
    assert "one branch" in column(attached(), "gold.contacts.contact").cause
    assert "pii_direct" in tags(attached(), "gold.contacts.contact")


@pytest.mark.parametrize(
    ("template", "status"),
    [
        ("select 1 from t {% if is_incremental() %} where born > {{ start }} {% endif %}", "derived"),
        ("select 1 from t {%- if x and is_incremental() -%} {% if y %} and born {% endif %} {% endif %}", "derived"),
        ("select 1 from t {% if not is_incremental() %} where born {% else %} where true {% endif %}", "derived"),
        ("select 1 from t {% if is_incremental() %} where born union all select 2 {% endif %}", "unknown"),
        ("select case when a {% if is_incremental() %} and born {% endif %} then 1 end", "unknown"),
        ("select 1 from t {% if is_incremental() %} {{ more() }} {% endif %}", "unknown"),
        (
            "select 1 {% if is_incremental() %} {% set q %} select 2 {% endset %} where born > {{ q }} {% endif %}",
            "derived",
        ),
        ("select {% if is_incremental() %} {% set c = 'born' %} where true {% endif %} {{ c }}", "unknown"),
        ("select {{ 'a' if is_incremental() else 'born' }}", "unknown"),
    ],
)
def test_a_branch_that_only_chooses_rows_adds_its_filters(template, status):
    catalog = attach(artifacts=edited("contacts", raw_code=template))
    assert column(catalog, "gold.contacts.contact").status == status
    assert status == "unknown" or "silver.stg_people.born" in filters(catalog, "gold.contacts")


def test_a_branch_in_a_macro_counts():
    manifest = artifact("docs")
    manifest["macros"]["macro.store.pick"] = {"macro_sql": "{% if is_incremental() %} a {% else %} b {% endif %}"}
    contacts = manifest["nodes"]["model.store.contacts"]
    contacts["raw_code"], contacts["depends_on"]["macros"] = "select {{ pick() }}", ["macro.store.pick"]
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")))
    assert column(catalog, "gold.contacts.contact").status == "unknown"


def test_a_hook_that_writes_to_its_model_makes_columns_unknown():
    config = {"materialized": "table", "post-hook": [{"sql": "update {{ this }} set region = 'x'"}]}
    assert "post-hook" in column(attach(artifacts=edited("people.v2", config=config)), "gold.people_v2.region").cause


def _with_macro(code, **config):
    manifest = artifact("docs")
    manifest["macros"]["macro.store.helper"] = {"macro_sql": code}
    node = manifest["nodes"]["model.store.people.v2"]
    node["depends_on"]["macros"].append("macro.store.helper")
    node["config"] |= config
    return manifest, node


@pytest.mark.parametrize(
    ("hook", "macro", "writes"),
    [
        ("{{ helper() }}", "update {{ this }} set region = email", True),
        ("{{ store.helper(this) }}", "merge into {{ relation }} using people", True),
        ("alter table {{ this }} rename email to region", "", True),
        ("{{ helper(this) }}", "insert into {{ target.schema }}.audit values ('{{ relation }}')", False),
        ("alter table {{ this }} add primary key (id)", "update {{ this }} set region = email", False),
    ],
)
def test_a_hook_is_followed_into_its_macros(hook, macro, writes):
    manifest, _ = _with_macro(macro, **{"post-hook": [{"sql": hook}]})
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")))
    assert (column(catalog, "gold.people_v2.region").status == "unknown") == writes


@pytest.mark.parametrize(
    ("definitions", "status"),
    [
        ("create or replace macro {{ target.schema }}.f(x) as (select email from {{ ref('p') }})", "unknown"),
        ("create macro g(x) as (from people select email); create temp function f(x) as g(x)", "unknown"),
        ("create macro f(x) as extract(year from x); create table t as select 1 from people", "constant"),
    ],
)
def test_a_function_that_runs_a_query_makes_its_callers_unknown(definitions, status):
    manifest, node = _with_macro(definitions)
    node["compiled_code"] = "select f(1) as region"
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")))
    assert column(catalog, "gold.people_v2.region").status == status


def test_names_that_snowflake_folds_are_shown_in_lower_case():
    manifest, warehouse = artifact("docs"), artifact("catalog")
    manifest["metadata"]["adapter_type"] = "snowflake"
    for node in manifest["nodes"].values():
        node["compiled_code"] = node.get("compiled_code", "").replace('"', "")
    for table in (warehouse["nodes"] | warehouse["sources"]).values():
        table["metadata"] = _upper(table["metadata"])
        table["columns"] = {name.upper(): _upper(found) for name, found in table["columns"].items()}
    catalog = attach(artifacts=write_artifacts(manifest, warehouse))
    assert inputs(catalog, "gold.sales.euros") == {"silver.int_margin.euros"}
    assert (column(catalog, "gold.sales.buyer").spelling, tags(catalog, "gold.sales.buyer")) == (
        "BUYER",
        {"pii_direct"},
    )


def _upper(fields):
    return {key: value.upper() if isinstance(value, str) else value for key, value in fields.items()}


def test_a_tag_on_a_field_of_a_struct_is_on_its_column():
    catalog = attach("assets: [{name: days, columns: [{name: date_day.year, attribute: person.email}]}]")
    assert tags(catalog, "gold.days.date_day") == {"pii_direct"}


def test_a_warm_call_compiles_nothing_until_a_file_changes(tmp_path, monkeypatch):
    artifacts = write_artifacts(artifact("docs"), artifact("catalog"))
    cold = plain(artifacts, tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(from_artifacts, "compile_artifacts")
        assert plain(artifacts, tmp_path) == cold
    manifest = artifacts / "manifest.json"
    manifest.write_text(manifest.read_text().replace("Where a person lives.", "Where a person works."))
    assert column(plain(artifacts, tmp_path), "gold.sales.region").description == "Where a person works."


def test_nothing_is_written_among_the_artifacts():
    artifacts = write_artifacts(artifact("docs"), artifact("catalog"))
    plain(artifacts, artifacts / ".onetruth/cache")
    assert sorted(path.name for path in artifacts.iterdir()) == ["catalog.json", "manifest.json"]


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    assert "gold.sales" in plain(target(), tmp_path / "file/cache").assets


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("absent", "no such folder"), ("target/manifest.json", "is a file"), (".", "Did you mean"), ("empty", "dbt docs")],
)
def test_a_wrong_folder_says_what_to_name(tmp_path, folder, expected):
    (tmp_path / "empty").mkdir()
    (tmp_path / "target").mkdir()
    shutil.copy(target() / "manifest.json", tmp_path / "target")
    with pytest.raises(ConfigError, match=expected):
        plain(tmp_path / folder, None)
