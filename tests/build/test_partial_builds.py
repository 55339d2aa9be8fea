"""Each rule that keeps a partial build equal to a full one."""

from datetime import datetime, timedelta

import pytest

from onetruth import UsageError

DOUBLED = ("o.amount, o.ordered_on", "o.amount * 2 as amount, o.ordered_on")
SALES = "models/marts/sales.sql"


def test_new_rows_are_appended_and_only_their_readers_are_built(shop):
    shop.edit("landing/customers/customers.csv", "EU", "APAC")
    shop.publish()
    shop.deliver("second", [12])
    assert shop.publish().built == ["silver.stg_orders", "gold.sales", "gold.regions"]
    assert shop.rows("select region, max(order_id) from sales group by 1 order by 1") == [
        ["APAC", 12],
        ["EU", 10],
        ["US", 9],
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "revenue"),
    [
        (SALES, *DOUBLED, 110),
        ("models/staging/stg_orders.sql", "amount,", "amount + 1 as amount,", 65),
        ("governance/sources.yml", '"decimal(18,2)"', '"decimal(18,2)", null_values: ["10.00"]', 45),
        ("landing/orders/first.csv", "1,2,1.00", "1,2,101.00", 155),
    ],
    ids=["its own code", "upstream code", "an upstream contract", "a corrected batch"],
)
def test_an_incremental_model_is_rebuilt_in_full_after_a_change_of(shop, file, old, new, revenue):
    shop.edit(file, old, new)
    assert any("gold.sales is rebuilt in full" in warning for warning in shop.publish().warnings)
    assert shop.revenue() == revenue


def test_a_withdrawn_batch_leaves_an_incremental_model(shop):
    shop.deliver("second", [11])
    shop.publish()
    shop.withdraw("landing/orders/first.csv")
    shop.publish()
    assert shop.revenue() == 11


def test_forward_only_keeps_the_old_rows_for_good(shop):
    shop.edit(SALES, *DOUBLED)
    shop.deliver("second", [11])
    shop.publish(forward_only=True)
    shop.deliver("third", [12])
    shop.publish()
    assert shop.revenue() == 55 + 22 + 24
    shop.publish(full_refresh=True)
    assert shop.revenue() == 110 + 22 + 24


def test_full_refresh_false_blocks_until_the_user_chooses(shop):
    shop.edit(SALES, "'incremental'", "'incremental', full_refresh=false")
    shop.edit(SALES, *DOUBLED)
    assert "--forward-only" in shop.blocked()
    assert "--rebuild gold.sales" in shop.blocked(full_refresh=True)
    shop.publish(rebuild="sales")
    assert shop.revenue() == 110


def test_a_snapshot_is_never_rebuilt(shop):
    shop.edit("models/staging/stg_customers.sql", "lower(email)", "upper(email)")
    shop.publish(full_refresh=True)
    assert shop.value("select count(*) from people_history") == 8


def test_a_selection_advances_only_its_sources_and_marks_the_rest_stale(shop):
    shop.deliver("second", [11])
    shop.edit("landing/customers/customers.csv", "Ada Quill", "Ada Reed")
    assert "gold.sales" not in shop.publish("people").built
    assert shop.value("select name from people where customer_id = 1") == "Ada Reed"
    assert (shop.revenue(), shop.value("select count(*) from stg_orders")) == (55, 10)
    assert shop.sql("from regions, people").receipt.stale == ["gold.regions"]
    assert shop.lineage().columns["gold.sales.buyer"].tags == ("pii_direct",)
    with pytest.raises(UsageError, match='Did you mean "people"'):
        shop.run("peple")
    shop.publish()
    assert (shop.revenue(), shop.status().stale) == (66, [])


def test_a_view_over_a_source_that_advances_is_tested_though_not_selected(shop):
    shop.model("marts/raw_count", "select count(*) as n from {{ source('web', 'orders') }}")
    shop.write("tests/small.sql", "select * from {{ ref('stg_orders') }} where amount > 50")
    shop.publish()
    shop.deliver("second", [51])
    assert "small" in shop.blocked("raw_count")


def test_macros_variables_and_the_environment_are_in_the_key(project, monkeypatch):
    project.write("macros/m.sql", "{% macro outer() %}{{ inner() }}{% endmacro %}{% macro inner() %}1{% endmacro %}")
    project.model("by_macro", "select {% if execute %}{{ outer() }}{% endif %} as n")
    project.model("by_var", "select {{ var('n', 1) }} as n")
    project.model("by_env", "select {{ env_var('SHOP_N', '1') }} as n")
    project.publish()
    project.edit("macros/m.sql", "%}1{%", "%}2{%")
    assert project.publish().built == ["gold.by_macro"]
    assert project.publish(vars="{n: 3}").built == ["gold.by_var"]
    monkeypatch.setenv("SHOP_N", "4")
    assert project.publish(vars={"n": 3}).built == ["gold.by_env"]
    assert project.rows("from by_macro, by_var, by_env") == [[2, 3, 4]]


def test_a_model_that_inspects_its_input_follows_it(project):
    project.model("wide", "select 1 as a")
    count = "{{ adapter.get_columns_in_relation(ref('wide')) | length }}"
    project.model("width", f"select {count} as n")
    project.publish()
    project.model("wide", "select 1 as a, 2 as b")
    project.publish()
    assert project.value("from width") == 2


def test_a_model_that_reads_the_clock_has_the_date_in_its_key(project, monkeypatch):
    class Tomorrow(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=1)

    project.model("by_sql", "select current_date as today")
    project.model("by_jinja", "select '{{ run_started_at.date() }}' as today")
    project.model("timeless", "select 1 as n")
    project.publish()
    monkeypatch.setattr("onetruth.pipeline.context.datetime", Tomorrow)
    assert sorted(project.publish().built) == ["gold.by_jinja", "gold.by_sql"]
    project.write("onetruth.yml", "clock: run")
    for _ in range(2):
        assert sorted(project.publish().built) == ["gold.by_jinja", "gold.by_sql"]


def test_a_relation_or_a_file_named_without_ref_is_an_input(project):
    project.model("z_first", "select 1 as n", materialized="table")
    project.model("a_second", "select n * 10 as n from main.z_first", materialized="table")
    project.model("filed", "select * from read_csv('data/n.csv')")
    project.write("data/n.csv", "n\n5\n")
    project.publish()
    project.model("z_first", "select 2 as n", materialized="table")
    assert project.publish().built == ["gold.z_first", "gold.a_second"]
    project.write("data/n.csv", "n\n6\n")
    assert project.publish().built == ["gold.filed"]
    assert project.rows("from a_second, filed") == [[20, 6]]


def test_a_table_that_a_hook_writes_is_warned_of(project):
    project.model("plain", "select 1 as n", post_hook="create table main.audit as select 1 as n")
    (warning,) = project.publish().warnings
    assert "main.audit" in warning and "will not outlive this run" in warning


def test_a_silver_view_is_stored_if_it_is_volatile_or_needs_its_session(project):
    project.model("stg_plain", "select 1 as n")
    project.model("stg_chance", "select random() as n")
    project.model("copy", "select n from {{ ref('stg_chance') }}")
    project.publish()
    assert project.releases().releases[0].views == ["silver.stg_plain"]
    assert project.value("from stg_chance") == project.value("from copy")

    project.model("stg_hooked", "select twice(2) as n", pre_hook="create or replace macro twice(x) as x * 2")
    project.publish()
    assert project.value("from stg_hooked") == 4


def test_a_column_cast_for_storage_has_its_own_type_again(project):
    project.model("total", "select sum(range::integer) as n from range(5)", materialized="table")
    project.publish()
    project.model("share", "select n // 7 as n from {{ ref('total') }}")
    assert project.publish().built == ["gold.share"]
    assert project.rows("select share.n, total.n // 7, typeof(total.n) from share, total") == [[1, 1, "HUGEINT"]]
