"""What a run checks, and what it leaves in the observation tables."""

import pytest

from onetruth import ConfigError

METRICS = "select metric, value from governance.observability_metrics where asset = '{}' and column_name = 'amount'"
DRIFT = "select asset, column_name, change, severity from governance.schema_drift_events order by all"


def check(shop, asset, *checks):
    shop.write("governance/checks.yml", {"assets": [{"name": asset, "owner": "finance", "checks": checks}]})


def test_every_stage_and_dbts_tests_are_scored(built_shop):
    found = built_shop.rows(
        "select distinct stage, kind, dimension, status, score from governance.quality_results order by all"
    )
    assert found == [
        ["bronze", "delivery", "validity", "passed", 1],
        ["contract", "delivery", "validity", "passed", 1],
        ["deduplication", "unique", "uniqueness", "passed", 1],
        ["gold", "dbt_test", "consistency", "passed", 1],
        ["gold", "dbt_test", "uniqueness", "passed", 1],
    ]


def test_every_layer_is_profiled(built_shop):
    figures = {"null_rate": 0, "distinct_count": 10, "mean": 5.5, "stddev": pytest.approx(3.02765035)}
    for asset in ("silver.web__orders", "silver.stg_orders", "gold.sales"):
        assert dict(built_shop.rows(METRICS.format(asset))) == figures
    assert dict(built_shop.rows(METRICS.format("bronze.web__orders"))) == {"null_rate": 0, "distinct_count": 10}


def test_only_what_changed_is_profiled_and_a_release_shows_its_own_observations(shop):
    shop.deliver("second", range(11, 14))
    run = shop.publish()
    counts = "select asset, batch_id, value from governance.observability_metrics where metric = 'row_count'"
    new = shop.rows(f"{counts} and run_id = '{run.run_id}' and asset like 'silver.%' order by all")
    assert new == [["silver.stg_orders", None, 13], ["silver.web__orders", 3, 3], ["silver.web__orders", None, 13]]
    sales = f"{counts} and asset = 'gold.sales' order by value"
    assert [[row[2] for row in shop.rows(sales, release=number)] for number in (1, 2)] == [[10], [10, 13]]


def test_a_small_batch_is_profiled_without_the_rest_of_its_source(shop):
    shop.deliver("second", [11])
    own = f"from governance.observability_metrics where run_id = '{shop.publish().run_id}' and metric = 'mean'"
    found = shop.rows(f"select asset, batch_id, value {own} and column_name = 'amount' order by all")
    assert found == [["gold.sales", None, 6], ["silver.web__orders", 3, 11]]


def test_a_copy_takes_the_figures_of_its_original_only_if_it_has_all_its_rows(shop):
    shop.model("base", "select unnest([1, 2, 6]) as n")
    shop.model("all", "select n as amount from {{ ref('base') }}")
    shop.model("some", "select n as amount from {{ ref('base') }} limit 2")
    shop.model("doubled", "select n * 2 as amount from {{ ref('base') }}")
    shop.publish()
    assert [dict(shop.rows(METRICS.format(f"gold.{name}")))["mean"] for name in ("all", "some", "doubled")] == [
        3,
        1.5,
        6,
    ]


def test_a_profiler_that_crashes_delays_no_data_and_catches_up(shop, monkeypatch):
    shop.deliver("second", range(11, 14))
    with monkeypatch.context() as patch:
        patch.setattr("onetruth.quality.profiling.profile", lambda *_: 1 / 0)
        assert any("ZeroDivisionError" in warning for warning in shop.publish().warnings)
    assert shop.revenue() == 91
    shop.model("other", "select 1 as one")
    shop.publish()
    assert ["mean", 7] in shop.rows(METRICS.format("gold.sales"))


def test_a_check_blocks_warns_or_passes_by_its_threshold_and_runs_once(shop):
    small = {"kind": "range", "column": "revenue", "max": 28}
    check(shop, "regions", small)
    (failure,) = shop.run().failures
    assert (failure.check, failure.owner, failure.rows) == ("range_revenue", "finance", (("EU", "30.00"),))
    check(shop, "regions", small | {"on_failure": "warn"}, small | {"name": "half", "threshold": 0.5})
    run = shop.publish()
    assert (run.built, run.warnings) == ([], ["gold.regions  range_revenue  1 row fails."])
    shop.model("other", "select 1 as one")
    shop.publish()
    own = "select status, score, query from governance.quality_results where kind = 'range' order by checked_at, status"
    results = shop.rows(own)
    assert [row[:2] for row in results] == [["failed", 0.5], ["passed", 0.5], ["warned", 0.5]]
    assert shop.rows(results[0][2]) == [["EU", "30.00"]]


def test_checks_across_tables_and_releases(shop):
    shop.edit(
        "governance/sources.yml",
        "    key: [order_id]\n",
        "    key: [order_id]\n    checks: [{kind: volume_change, tolerance: 0.5}]\n",
    )
    shop.edit(
        "governance/sources.yml",
        "{name: customer_id, type: bigint}",
        "{name: customer_id, type: bigint, attribute: buyer.id}",
    )
    shop.write("governance/buyer.yml", {"entities": [{"name": "buyer", "key": ["id"], "attributes": [{"name": "id"}]}]})
    shop.write(
        "models/staging/checks.yml",
        """
        models:
          - name: stg_orders
            config:
              meta:
                checks:
                  - {kind: references, column: customer_id, entity: buyer, on_failure: warn}
                  - {kind: volume_change, tolerance: 0.1, on_failure: warn}
                  - {kind: reconcile, to: gold.regions, sum: amount, to_sum: revenue}
        """,
    )
    shop.deliver("second", range(11, 19), extra="19,77,1.00,2026-01-01\n")
    assert shop.publish().warnings == [
        "silver.stg_orders  references_customer_id  1 row fails.",
        "silver.stg_orders  volume_change  went from 10 rows to 19, and may change by 10%.",
    ]
    shop.deliver("third", range(20, 22))
    assert "volume_change went from 9 rows to 2" in shop.blocked()


def test_a_models_declared_key_is_checked_and_an_ephemeral_model_takes_no_check(shop):
    shop.model("twice", "select unnest([1, 1, 2]) as id", materialized="incremental", unique_key="id")
    assert shop.publish().warnings == ["gold.twice  unique_key  2 rows have a duplicate key (id)."]
    shop.model("pasted", "select 1 as id", materialized="ephemeral")
    check(shop, "pasted", {"kind": "not_null", "column": "id"})
    with pytest.raises(ConfigError, match="pasted has checks, but no release holds its rows"):
        shop.run()


def test_drift_is_raised_by_a_contracted_consumer(shop):
    shop.model("marts/due", "select order_id, amount from {{ ref('stg_orders') }}", materialized="table")
    columns = [{"name": "order_id", "data_type": "bigint"}, {"name": "amount", "data_type": "decimal(18,2)"}]
    shop.write(
        "models/due.yml", {"models": [{"name": "due", "config": {"contract": {"enforced": True}}, "columns": columns}]}
    )
    shop.model("shape", "select order_id as a, 1::int as b, 1 as c, 2 as d from {{ ref('stg_orders') }}")
    shop.publish()
    shop.model("shape", "select order_id as z, 1::bigint as b, 'x' as c, 3 as e from {{ ref('stg_orders') }}")
    shop.publish()
    shop.write("landing/orders/second.csv", "order_id,customer_id,coupon\n11,1,x\n")
    shop.blocked()
    assert shop.rows(DRIFT) == [
        ["bronze.web__orders", "amount", "dropped", "error"],
        ["bronze.web__orders", "coupon", "added", "info"],
        ["bronze.web__orders", "ordered_on", "dropped", "warning"],
        ["gold.shape", "b", "widened", "info"],
        ["gold.shape", "c", "retyped", "error"],
        ["gold.shape", "d", "dropped", "warning"],
        ["gold.shape", "e", "added", "info"],
        ["gold.shape", "z", "renamed", "info"],
    ]


def test_a_row_that_was_taken_for_a_header_gets_into_no_event(shop):
    shop.write(
        "landing/customers/customers.csv", "five,Eve Stone,eve@example.com,EU,never\nsix,Fay,fay@example.com,US,never\n"
    )
    shop.blocked()
    assert {change for _, _, change, _ in shop.rows(DRIFT)} == {"dropped"}
