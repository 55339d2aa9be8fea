"""The operator's reads: exact values, in every form, with a receipt."""

from decimal import Decimal

import pytest

from onetruth import Refusal, UsageError


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("1234567890123456.78", "1234567890123456.78"),
        ("170141183460469231731687303715884105727::hugeint", 170141183460469231731687303715884105727),
        ("0.1::float", 0.1),
        ("'-inf'::double", "-Infinity"),
        ("date '2026-03-01'", "2026-03-01"),
        ("timestamp_ns '2026-03-01 01:02:03.123456789'", "2026-03-01T01:02:03.123456789"),
        ("timestamptz '2026-03-01 01:00:00+01'", "2026-03-01T00:00:00+00:00"),
        ("interval 1 month", "1 month"),
        ("[{'a': 1.50, 'b': null}]", [{"a": "1.50", "b": None}]),
        ("map {1: date '2026-03-01'}", {"1": "2026-03-01"}),
    ],
)
def test_rows_hold_exact_json_values(built_shop, value, shown):
    assert built_shop.value(f"select {value}") == shown


def test_arrow_and_pandas_keep_their_types(built_shop):
    result = built_shop.sql("select amount, 1 as n, nullif(order_id, 2) as n from sales order by order_id limit 2")
    assert result.arrow().column_names == ["amount", "n", "n"]
    frame = result.pandas()
    assert (list(frame["amount"]), str(frame.dtypes.iloc[2])) == ([Decimal("1.00"), Decimal("2.00")], "int64[pyarrow]")


def test_the_receipt_names_the_release_the_assets_and_their_batches(built_shop):
    receipt = built_shop.sql("with people as (from stg_orders) select count(*) from people").receipt
    assert (receipt.release, receipt.assets) == (1, ["silver.stg_orders"])
    assert [batch.file for batch in receipt.batches] == ["landing/orders/first.csv"]


def test_describe_and_the_catalog_tables_answer(built_shop):
    assert [row[:2] for row in built_shop.rows("describe gold.regions")] == [
        ["region", "VARCHAR"],
        ["revenue", "DECIMAL(38,2)"],
    ]
    assert built_shop.value("select owner from governance.assets where name = 'gold.sales'") == "finance"
    assert built_shop.column("select event_type from governance.lineage_events order by 1") == ["COMPLETE", "START"]


@pytest.mark.parametrize("query", ["drop view gold.sales", "select 1; select 2", "copy (select 1) to 'x.csv'"])
def test_only_one_query_runs(built_shop, query):
    with pytest.raises(Refusal, match="one SELECT or DESCRIBE"):
        built_shop.sql(query)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("from gold.sale", 'Did you mean "gold.sales"'),
        ("from silver.sales", 'Did you mean "gold.sales"'),
        ("select amont from sales", "amont"),
        ("selct 1", "syntax error"),
        ("  ", "empty"),
    ],
)
def test_a_wrong_query_names_its_cause(built_shop, query, cause):
    with pytest.raises(UsageError, match=cause):
        built_shop.sql(query)
