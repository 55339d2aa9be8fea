"""`review --build`, with real dbt."""

import pytest
from paper import commit
from projects import Shop

from onetruth.engines.duckdb.comparing import Versions
from onetruth.engines.duckdb.database import Database
from onetruth.review.diffing import compared

ORDERS = "models/staging/stg_orders.sql"


def diffs(review):
    return {diff.asset: diff for diff in review.build.diffs}


def test_only_what_changed_is_built_and_its_rows_are_compared_by_key(shop):
    commit(shop.root)
    shop.edit(ORDERS, "amount,", "amount + (order_id = 3)::int * 100 as amount,")
    shop.edit(ORDERS, "}}", "}} where order_id != 10")
    review = shop.review("main", build=True)
    assert set(review.build.built) == {"silver.stg_orders", "gold.sales", "gold.regions"} and review.build.tests == 2
    sales = diffs(review)["gold.sales"]
    assert (sales.rows_before, sales.rows_after, sales.added, sales.removed, sales.changed) == (10, 9, 0, 1, 1)
    assert sales.examples == {"removed": ("10",), "changed": ("3",)}
    assert [(c.name, c.changed, c.before, c.after) for c in sales.columns] == [("amount", 1, "55.00", "145.00")]
    view = diffs(review)["silver.stg_orders"]
    assert (view.added, view.removed) == (1, 2)
    assert [found.name for found in shop.env_list().environments] == ["prod"] and shop.revenue() == 55


def test_rows_are_compared_past_a_failed_test_and_a_base_that_fails_hides_nothing(shop):
    check = "checks: [{kind: range, column: amount, max: 9}]"
    shop.edit("governance/sources.yml", "key: [order_id]", f"key: [order_id]\n    {check}")
    shop.edit(ORDERS, "amount,", "amount - 3 as amount,")
    commit(shop.root)
    shop.edit("models/marts/regions.sql", "sum(amount)", "2 * sum(amount)")
    review = shop.review("main", build=True)
    failures = [(failure.asset, failure.check) for failure in review.build.failures]
    assert review.blocked and failures == [("silver.web__orders", "range_amount"), ("gold.sales", "no_refunds")]
    assert [(c.name, c.before, c.after) for c in diffs(review)["gold.regions"].columns] == [
        ("revenue", "25.00", "50.00")
    ]
    assert "no_refunds" in review.markdown and "50.00" in review.markdown and shop.revenue() == 55


def test_a_change_cannot_unmask_its_own_diff(shop):
    more = """
        assets: [{name: stg_orders, columns: [{name: amount, sensitivity: [confidential]}]}]
        row_policies: [{name: own, assets: [gold.people], column: region, attribute: region}]
        """
    shop.write("governance/more.yml", more)
    shop.model("marts/mail", "select email, 1 as n from {{ ref('stg_customers') }}", unique_key="email")
    commit(shop.root)
    shop.write("governance/more.yml", "")
    shop.edit("governance/meaning.yml", "[pii_direct]", "[public]")
    shop.edit(ORDERS, "amount,", "amount * 1111 as amount,")
    shop.edit("models/marts/mail.sql", "1 as n", "2 as n")
    shop.edit("models/marts/people.sql", "}}", "}} where customer_id > 1")
    review = shop.review("main", build=True)
    found = diffs(review)
    assert (found["gold.mail"].changed, found["gold.mail"].examples) == (4, {})
    assert [(c.name, c.changed, c.after) for c in found["gold.sales"].columns] == [("amount", 10, None)]
    assert (found["gold.people"].rows_after, found["gold.people"].removed) == (3, None)
    assert not any(secret in review.model_dump_json() for secret in ("example.com", "61105", "55.00"))


def test_a_column_that_is_pointed_at_a_masked_header_is_masked(shop):
    shop.model(
        "marts/places", "select region, 1 as n from {{ source('crm', 'customers') }} limit 1", unique_key="region"
    )
    commit(shop.root)
    shop.edit("governance/sources.yml", "{name: region,", "{name: region, header: email,")
    shop.edit("governance/sources.yml", "{name: email,", "{name: email, header: region,")
    review = shop.review("main", build=True)
    assert diffs(review)["gold.places"].added == 1 and "example.com" not in review.model_dump_json()


def test_a_fresh_clone_builds_aside_and_a_failure_quotes_no_value(tmp_path):
    shop = Shop.start(tmp_path / "repository" / "shop")
    shop.write(".gitignore", "landing/\n")
    commit(shop.root.parent)
    shop.model("marts/wrong", "select cast(email as integer) as n from {{ ref('people') }}")
    shop.edit(ORDERS, "amount,", "amount - 3 as amount,")
    review = shop.review("main", build=True)
    failures = {(failure.asset, failure.message) for failure in review.build.failures}
    assert review.blocked and failures == {("gold.wrong", "does not build"), ("gold.sales", "2 rows fail")}
    assert "example.com" not in review.model_dump_json() and not shop._lake().exists


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ("(1, 1.5)", "(1, 1.50)", (0, 0, 0)),
        ("(1, 0.3::double)", "(1, 0.1::double + 0.2)", (0, 0, 0)),
        ("(1, 'nan'::double), (2, 'inf')", "(1, 'nan'::double), (2, 5)", (0, 0, 1)),
        ("(1, null::int), (null, 2)", "(1, 0), (null, 2)", (0, 0, 1)),
        ("(1, 7)", "('1', 'seven'), ('2', 'x')", (1, 0, 1)),
        ("(1, [1, 2])", "(1, [1, 3])", (0, 0, 1)),
        ("(1, 1), (1, 1)", "(1, 1), (1, 2), (1, 2)", (2, 1, None)),
        ("(1, 0.3::double), (1, 1)", "(1, 0.1::double + 0.2), (1, 1)", (0, 0, None)),
    ],
)
def test_rows_compare_by_value(before, after, wanted, tmp_path):
    queries = (f'select * from (values {rows}) as t(k, "v ""x""")' for rows in (before, after))
    found = compared(Versions(Database(tmp_path), *queries), ["K"], ())
    assert (found["added"], found["removed"], found.get("changed")) == wanted
