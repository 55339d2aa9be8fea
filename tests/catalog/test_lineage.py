"""Lineage through what dbt adds around a query. Both ways in must agree."""

import pytest
from catalog import example
from catalog.example import column, filters, inputs, tags

from onetruth.catalog.stored import dump_catalog, load_catalog
from onetruth.errors import StorageError


@pytest.fixture(params=["attached", "released"])
def catalog(request):
    return getattr(example, request.param)()


def test_an_ephemeral_model_is_a_step_of_its_own(catalog):
    assert inputs(catalog, "gold.sales.euros") == {"silver.int_margin.euros"}
    assert inputs(catalog, "silver.int_margin.euros") == {"silver.int_converted.euros"}
    assert inputs(catalog, "silver.int_converted.euros") == {"silver.stg_sales.amount", "bronze.bank__fx.rate"}
    assert column(catalog, "silver.int_converted.mark").status == "constant"


def test_a_tag_on_an_ephemeral_column_flows_on(catalog):
    assert tags(catalog, "gold.sales.margin") == {"confidential"}


def test_join_keys_are_kept_apart_from_values(catalog):
    assert {"silver.stg_sales.currency", "bronze.bank__fx.valid_on"} <= filters(catalog, "silver.int_converted")
    assert tags(catalog, "gold.sales.region") == set()


def test_a_source_that_names_a_seeds_table_is_a_copy_of_it(catalog):
    assert inputs(catalog, "bronze.bank__fx.rate") == {"bronze.rates.rate"}
    assert tags(catalog, "bronze.rates.rate") == {"licensed"}
    assert tags(catalog, "gold.revenue.revenue") == {"licensed", "internal"}


def test_a_table_named_without_ref_is_an_input(catalog):
    assert inputs(catalog, "gold.by_hand.address") == {"silver.stg_people.email"}
    assert "silver.stg_people" in catalog.assets["gold.by_hand"].parents


def test_reading_its_own_table_is_no_unknown(catalog):
    sales = catalog.assets["gold.sales"]
    assert {found.status for found in sales.columns} == {"derived"}
    assert "gold.sales" not in sales.parents
    assert "silver.int_margin.sale_id" in filters(catalog, "gold.sales")
    assert not any(name.startswith("gold.sales.") for name in filters(catalog, "gold.sales"))


def test_a_timestamp_snapshots_columns_read_its_key_and_date(catalog):
    email, changed_at = "silver.stg_people.email", "silver.stg_people.changed_at"
    assert inputs(catalog, "silver.people_history.email") == {email}
    assert inputs(catalog, "silver.people_history.dbt_scd_id") == {email, changed_at}
    assert inputs(catalog, "silver.people_history.until") == {changed_at}
    assert tags(catalog, "silver.people_history.dbt_scd_id") == {"pii_direct"}


def test_a_check_snapshots_dates_are_constant_and_its_checked_columns_choose_rows(catalog):
    assert column(catalog, "silver.region_history.dbt_valid_from").status == "constant"
    assert filters(catalog, "silver.region_history") == {"silver.stg_people.person_id", "silver.stg_people.region"}


def test_each_version_has_its_own_lineage(catalog):
    first, second = catalog.assets["gold.people_v1"], catalog.assets["gold.people_v2"]
    assert (first.alias, second.alias, first.contract) == (None, "gold.people", True)
    assert first.deprecation_date.startswith("2099-01-01")
    assert inputs(catalog, "gold.people_v2.born") == {"silver.stg_people.born"}


def test_an_unknown_column_takes_every_tag_of_its_inputs_and_passes_them_on(catalog):
    assert "Python model" in column(catalog, "gold.scores.score").cause
    assert tags(catalog, "gold.scores.person_id") == {"pii_direct", "pii_indirect"}
    assert tags(catalog, "gold.ranking.score") == {"pii_direct", "pii_indirect"}


def test_a_declassification_lifts_its_tag_from_that_column_alone(catalog):
    assert tags(catalog, "gold.sales.buyer") == {"pii_direct"}
    assert tags(catalog, "gold.revenue.buyers") == set()


def test_an_edge_has_its_kind_and_function(catalog):
    (edge,) = column(catalog, "gold.revenue.revenue").edges
    assert (edge.kind, edge.function.lower()) == ("aggregate", "sum")


def test_descriptions_follow_unchanged_copies_only(catalog):
    region = column(catalog, "gold.sales.region")
    assert (region.description, region.described_by) == ("Where a person lives.", ("silver.stg_people", "region"))
    assert column(catalog, "silver.crm__people.email").description == "Where we write to a person."
    assert column(catalog, "silver.stg_people.email").description is None


def test_a_stored_catalog_comes_back_equal(catalog):
    assert load_catalog(dump_catalog(catalog)) == catalog


@pytest.mark.parametrize(("text", "cause"), [('{"format":99,"new":1}', "Upgrade"), ('{"format":1,"ass', "damaged")])
def test_a_stored_catalog_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(StorageError, match=cause):
        load_catalog(text)
