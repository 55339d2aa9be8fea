import pytest
from catalog.example import artifact, attach, column, inputs, release, released, tags, write_artifacts

from onetruth.catalog.impact import impact
from onetruth.errors import ConfigError

SCORES = """
assets:
  - name: scores
    filters: []
    columns:
      - {name: person_id, inputs: [stg_people.person_id]}
      - {name: score, inputs: [silver.stg_people.email], calculation: The length of the address.}
"""
SYSTEMS = """
systems:
  - name: rate_sheet
    kind: spreadsheet
    feeds: [bronze.rates]
    columns: [{name: currency, sensitivity: [internal]}]
  - {name: mailer, kind: application, owner: marketing, reads: [gold.people_v1.email]}
"""


def with_meta(meta, column_meta=None, source="parsed"):
    manifest = artifact(source)
    node = manifest["nodes"]["model.store.sales"]
    node["meta"], node["config"]["meta"] = meta, {}
    node["columns"]["region"]["meta"] = column_meta or {}
    return manifest


def test_meta_groups_access_and_tests_come_from_dbt():
    sales = released().assets["gold.sales"]
    assert (sales.owner, sales.steward, sales.domain, sales.tier) == ("Fran", "Sam", "finance", 2)
    assert (sales.access, sales.key, sales.description) == ("public", ("sale_id",), "One row per sale, in euros.")
    assert sorted(test.kind for test in sales.tests) == ["not_null", "relationships", "unique"]
    assert released().assets["silver.stg_people"].tests == ()
    assert [test.columns for test in released().assets["silver.web__sales"].tests] == [("id",)]


def test_governance_wins_over_meta_but_tags_add_up():
    more = "assets: [{name: SALES, tier: 1, columns: [{name: Region, sensitivity: [internal]}]}]"
    catalog = release(more, manifest=with_meta({"tier": 2, "owner": "x"}, {"sensitivity": "confidential"}))
    assert (catalog.assets["gold.sales"].tier, catalog.assets["gold.sales"].owner) == (1, "x")
    assert tags(catalog, "gold.revenue.region") == {"internal", "confidential"}


def test_a_tag_on_an_asset_is_on_every_column():
    assert tags(release("assets: [{name: days, sensitivity: [licensed]}]"), "gold.days.date_day") == {"licensed"}


def test_a_product_gives_its_assets_what_they_lack():
    catalog = release("products: [{name: takings, owner: cfo, domain: money, assets: [gold.rev*, days]}]")
    revenue, days = catalog.assets["gold.revenue"], catalog.assets["gold.days"]
    assert (revenue.owner, revenue.domain, revenue.products, days.owner) == (
        "controlling",
        "money",
        ("takings",),
        "cfo",
    )
    assert catalog.products[0].assets == ("gold.days", "gold.revenue")


def test_declared_inputs_make_a_python_model_known():
    catalog = release(SCORES)
    assert inputs(catalog, "gold.scores.score") == {"silver.stg_people.email"}
    assert (tags(catalog, "gold.ranking.person_id"), tags(catalog, "gold.ranking.score")) == (set(), {"pii_direct"})
    assert "gold.scores" not in impact(catalog, "stg_people.born").assets


def test_declared_inputs_never_remove_an_edge_of_the_sql():
    catalog = release("assets: [{name: sales, columns: [{name: buyer, inputs: []}]}]")
    assert tags(catalog, "gold.sales.buyer") == {"pii_direct"}


def test_declared_edges_may_form_a_cycle():
    catalog = release("assets: [{name: bronze.rates, columns: [{name: valid_on, inputs: [sales.buyer]}]}]")
    assert tags(catalog, "bronze.bank__fx.valid_on") == {"pii_direct"}
    assert "gold.sales" in impact(catalog, "sales.buyer").assets


def test_outside_systems_feed_and_read():
    catalog = release(SYSTEMS)
    assert inputs(catalog, "bronze.rates.currency") == {"external.rate_sheet.currency"}
    assert tags(catalog, "bronze.bank__fx.currency") == {"internal"}
    reached = impact(catalog, "silver.crm__people.email")
    assert "mailer" in reached.exposures and "marketing" in reached.owners and "external.mailer" not in reached.assets
    assert "mailer" not in impact(catalog, "people_v1.person_id").exposures


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("assets:\n  - name: gold.salez", ':2: No asset is named "gold.salez". Did you mean "gold.sales"?'),
        ("assets: [{name: sales, columns: [{name: byer}]}]", 'no column "byer". Did you mean "buyer"?'),
        ("assets: [{name: sales, columns: [{name: buyer, attribute: persn.email}]}]", 'Did you mean "person"?'),
        ("assets: [{name: sales, columns: [{name: buyer, attribute: person.mail}]}]", 'Did you mean "person.email"?'),
        ("assets: [{name: scores, columns: [{name: score, inputs: [stg_people.mail]}]}]", 'Did you mean "email"?'),
        ("assets: [{name: scores, columns: [{name: score, inputs: [stg_people]}]}]", "a column is needed"),
        ("assets: [{name: revenue}]", "in assets twice. The other is at governance/store.yml:"),
        ("assets: [{name: crm__people}]", "could be bronze.crm__people or silver.crm__people"),
        ("row_policies: [{name: p, assets: [gold.nothing*], column: a, attribute: a}]", "No asset is named"),
        ("products: [{name: p, assets: [revenu]}]", 'Did you mean "revenue"?'),
        ("systems: [{name: s, kind: api, reads: [sales.eur]}]", 'Did you mean "euros"?'),
        ("entities: [{name: firm, key: [vat]}]", 'No attribute is named "firm.vat"'),
    ],
)
def test_a_name_that_fits_nothing_is_located(more, expected):
    with pytest.raises(ConfigError) as raised:
        release(more)
    assert str(raised.value).startswith("governance/with_more.yml:")
    assert expected in str(raised.value)


def test_two_assets_with_one_name_are_refused():
    manifest = artifact("parsed")
    manifest["nodes"]["model.store.days"] |= {"name": "Rates", "meta": {"layer": "bronze"}}
    with pytest.raises(ConfigError, match=r'would be the asset "bronze\.rates", and so is'):
        release(manifest=manifest)


def test_wrong_meta_stops_a_release():
    with pytest.raises(ConfigError, match=r"models/properties\.yml: meta\.sensitivity of sales\.region is wrong"):
        release(manifest=with_meta({}, {"sensitivity": ["pii_diret"]}))


def test_another_tools_meta_is_a_notice_in_an_attached_project():
    manifest = with_meta(
        {"tier": "gold", "layer": "mart"}, {"sensitivity": ["high", "internal"], "atribute": 1}, "docs"
    )
    catalog = attach(artifacts=write_artifacts(manifest, artifact("catalog")))
    assert column(catalog, "gold.sales.region").tags == ("internal",)
    assert len(catalog.notices) == 4
