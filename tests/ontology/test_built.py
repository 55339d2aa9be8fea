"""What the generated models hold once dbt has built them."""

import json

import modelled
import pytest
from pyiceberg.table import StaticTable

from onetruth import Refusal

FILE = "governance/mining.yml"


def test_references_put_the_label_beside_the_id_and_keep_every_row(mine):
    result = mine.sql("from silver.site__operates order by site_id")
    assert result.columns[2:5] == ["operator_id", "operator__id", "operator__label"]
    assert [row[2:5] for row in result.rows] == [
        [2, "2", "Acme Mining"],
        [3, "3", "Acme Deep"],
        [3, "3", "Acme Deep"],
        [98, None, None],
        [4, "4", "O'Brien \\ {{ Sons }}"],
    ]


def test_compound_keys_and_pairs_are_looked_up(mine):
    assert mine.rows("select permit_no, covers__id from silver.permit__covers order by 1") == [
        ["P100", "A|1"],
        ["P250", "A|2%7Cx"],
        ["P70", "B|1"],
    ]
    stakes = mine.rows("select company__label, site__label from silver.company__staked order by all")
    assert stakes == [["Acme Holdings", "Amber"], *[["Acme Holdings", "Birch"]] * 2, ["Loop One", "Amber"]]
    assert mine.value("select count(*) from silver.edge__staked") == 3


def test_a_source_with_mappings_has_only_those(mine):
    assert mine.rows("select ore, yields__code, yields__label from silver.site__yields order by site_id") == [
        ["1", "CU", "Copper"],
        ["2", "AU", "Gold"],
        ["1", "CU", "Copper"],
        ["CU", None, None],
        ["zz", None, None],
    ]
    assert (
        mine.value("select definition from silver.vocabulary__metal where code = 'CU'") == "Red, {{ and }} {% soft %}'."
    )


def test_orphans_and_unmapped_codes_are_reported(tmp_path_factory):
    warnings = [
        " ".join(each.split()[1:]) for each in modelled.built(tmp_path_factory)[1].warnings if "warns on" in each
    ]
    assert sorted(warnings) == [
        "operates_has_no_orphans warns on 1 row.",
        "site__lies_in_has_no_unmapped_codes warns on 1 row.",
        "subsidiary_of_has_no_orphans warns on 1 row.",
        "wells_has_no_orphans warns on 1 row.",
        "yields_has_no_unmapped_codes warns on 2 rows.",
    ]


def test_contains_nests_and_aggregates(mine):
    assert mine.rows(
        "select node_id, wells__count, wells__deepest, wells from gold.site__wells order by 1 limit 3"
    ) == [
        ["A", 2, 250, [{"number": "1", "depth": 100}, {"number": "2|x", "depth": 250}]],
        ["B", 1, 70, [{"number": "1", "depth": 70}]],
        ["C", 0, None, None],
    ]


def test_is_a_hands_down_attributes_tags_and_relationships(mine):
    query = "select node_label, badge, name from silver.node__employee where badge = 11"
    assert mine.rows(query) == [["Ada Quill", 11, "Ada Quill"]]
    assert mine.rows(query, "ana") == [["***", 11, "***"]]
    assert mine.column("select distinct email from silver.reg__staff", "ana") == ["***"]
    assert mine.value("select lies_in__label from silver.site__lies_in where site_id = 'A'") == "Norway"


def test_derives_from_is_lineage_that_carries_tags(mine):
    columns = mine.lineage().columns
    assert [name for name, column in columns.items() if column.status == "unknown"] == []
    fee = columns["gold.permits.fee"]
    assert (list(fee.inputs), list(fee.tags)) == (["silver.reg__companies.rating"], ["confidential"])
    assert not any("fee_by_rating" in name for name in columns)


def test_a_label_is_as_secret_as_the_code_it_stands_for(mine):
    assert mine.rows(
        "select distinct rating, rated__code, rated__label from silver.company__rated where company_id = 1", "ana"
    ) == [["***"] * 3]
    assert mine.column("select distinct to_id from silver.edge__rated", "ana") == ["***"]
    assert mine.column("select distinct holder from gold.permits", "ana") == ["***"]


def test_a_row_policy_reaches_only_what_is_made_from_its_asset(mine):
    assert mine.column("select to_id from silver.edge__operates order by 1", "ana") == ["A", "C", "E/> 1"]
    assert mine.column("select distinct site__label from silver.company__staked", "ana") == ["Amber"]
    assert mine.value("select count(*) from silver.edge__subsidiary_of", "ana") == 5
    with pytest.raises(Refusal, match="own_region"):
        mine.sql("from gold.site__wells", "ana")


def test_new_decisions_protect_before_the_next_run(mine, tmp_path):
    project = mine.copy(tmp_path / "copy")
    project.edit(FILE, "{name: permit_no}", "{name: permit_no, sensitivity: [pii_direct]}")
    numbers = "select distinct permit_no from gold.permits"
    assert set(project.column(numbers, "jo")).isdisjoint(mine.column(numbers, "jo"))
    policy = {"name": "own_name", "assets": ["silver.reg__companies"], "column": "name", "attribute": "region"}
    project.write("governance/more.yml", {"row_policies": [policy]})
    # Its own side has a copy of the column, but the parent's label would show unfiltered.
    with pytest.raises(Refusal, match="own_name"):
        project.sql("from silver.company__subsidiary_of", "ana")


def test_the_glossary_is_in_the_catalog(mine):
    employee = mine.describe("employee")
    assert (employee.is_a, employee.domain, employee.version, employee.owner) == (
        ("person",),
        "mining",
        "2.1.0",
        "geology",
    )
    assert "works_for" in [each.name for each in employee.relationships]
    assert mine.describe("employee.email").mapped == ("silver.reg__people.email", "silver.reg__staff.email")
    assert mine.describe("silver.site__yields").description.endswith("What {{ it }} gives.")
    assert [(hit.kind, hit.name) for hit in mine.find("copper").hits] == [("term", "metal.CU")]
    assert "in reg: 1" in mine.call("describe", "metal.CU").stdout
    assert mine.describe("subsidiaries").from_properties == ("company.parent_id",)


def test_a_domain_gives_its_models_their_tier_and_certifies_those_for_readers(mine):
    named = "where name in ('silver.edge__subsidiary_of', 'silver.link__subsidiary_of__to') order by name"
    assert mine.rows(f"select tier, certified from governance.assets {named}") == [[2, True], [2, False]]


def test_bronze_has_its_relationships_as_iceberg_properties(mine):
    location = mine.releases().releases[0].tables["bronze.reg__wells"].metadata_location
    properties = StaticTable.from_metadata(location).properties
    assert json.loads(properties["onetruth.relationship.wells"]) == {
        "type": "contains",
        "from": ["site.site_id"],
        "to": ["well.site_id"],
        "cardinality": "one-to-many",
    }
    assert "onetruth.relationship.rated" not in properties
    assert [each.partition(":")[0] for each in mine.describe("bronze.reg__wells").relationships] == ["wells", "covers"]


def test_a_run_with_nothing_new_is_unchanged(mine, tmp_path):
    assert mine.copy(tmp_path / "copy").run().status == "unchanged"


def test_a_broken_cardinality_or_a_wrong_column_blocks_and_names_its_line(mine, tmp_path):
    project = mine.copy(tmp_path / "copy")
    project.edit(FILE, "inverse: people}", "inverse: people, cardinality: one-to-one}")
    project.edit(FILE, "to: company.company_id, inverse: subsidiaries", "to: company.rating, inverse: subsidiaries")
    project.edit(FILE, "to: nation}", "to: nation, orphans: fail}")
    project.edit(FILE, "permit.well_number", "permit.well_no")
    lines = (project.root / FILE).read_text().splitlines()
    place = {
        word: f"{FILE}:{n}"
        for word in ("inverse: people", "well_no")
        for n, line in enumerate(lines, 1)
        if word in line
    }
    said = project.blocked()
    assert f"works_for_is_one_to_one_at_from 1 row fails (declared at {place['inverse: people']})" in said
    assert "subsidiary_of_is_many_to_one_at_to 2 rows fail" in said
    assert "site__lies_in_has_no_unmapped_codes 1 row fails" in said
    assert f'{place["well_no"]}: gold.permits has no column "well_no".' in said


def test_erasure_reaches_heirs_nodes_and_edges(mine, tmp_path):
    project = mine.copy(tmp_path / "copy")
    assert project.erase("employee", "email=cy@example.com", yes=True).verified
    assert project.column("select badge from silver.node__employee order by 1") == [11, 12]
    assert project.column("select from_id from silver.edge__works_for order by 1") == [
        "ada@example.com",
        "bo@example.com",
    ]
