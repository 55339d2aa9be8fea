"""Write, audit, publish; time travel; rollback; environments."""

from datetime import timedelta

import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable

from onetruth import ConfigError, UsageError

REFUND = "99,1,-5.00,2026-02-01\n"


def files(project):
    return {path for path in project.root.rglob("*.parquet") if "governance" not in path.parts}


def test_the_first_run_publishes_every_layer(built_shop):
    assert built_shop.revenue() == 55
    (release,) = built_shop.releases().releases
    assert release.views == ["silver.stg_customers", "silver.stg_orders"]
    rows = {name: table.rows for name, table in release.tables.items()}
    assert rows == {
        **dict.fromkeys(("bronze.web__orders", "silver.web__orders", "gold.sales"), 10),
        **dict.fromkeys(("bronze.crm__customers", "silver.crm__customers", "silver.people_history", "gold.people"), 4),
        "gold.regions": 2,
    }


def test_a_run_with_nothing_changed_starts_no_dbt(shop, monkeypatch):
    monkeypatch.setattr("onetruth.dbt.client.Popen", lambda *_, **__: pytest.fail("dbt was started"))
    (shop.root / "models/marts/people.sql").touch()
    shop.deliver("first", range(1, 11))
    result = shop.run()
    assert (result.status, result.release, result.landed) == ("unchanged", 1, [])


def test_another_process_gives_each_node_the_same_key(shop, cold):
    """Forks share one order of sets, on which no key may depend."""
    shop.write("macros/unused.sql", "{% macro unused() %}{% endmacro %}")
    steps = []
    result = type(shop)(shop.root, progress=steps.append).run()
    assert "Parsing the dbt project" in steps
    assert (result.failures, result.built, result.tests) == ([], [], 0)


def test_a_failed_test_blocks_everything_and_shows_its_rows(shop):
    shop.deliver("second", [11], REFUND)
    (failure,) = shop.run().failures
    assert (failure.asset, failure.check, failure.owner) == ("gold.sales", "no_refunds", "finance")
    assert shop.failures("sales").failures[0].rows == ((99, "-5.00"),)
    assert (shop.revenue(), shop.value("select count(*) from silver.stg_orders")) == (55, 10)
    assert shop.status().sources[1].unpublished == ["landing/orders/second.csv"]
    assert "no_refunds" in shop.blocked()

    shop.deliver("second", [11])
    shop.publish()
    assert (shop.revenue(), shop.failures().failures) == (66, [])


def test_an_outside_engine_finds_only_what_is_published(shop):
    shop.deliver("second", [11])
    shop.publish()
    shop.deliver("third", [12], REFUND)
    shop.blocked()
    catalog = SqlCatalog("onetruth", uri=f"sqlite:///{shop.root}/.onetruth/state.db")
    counts = {name: len(catalog.load_table(name).scan().to_arrow()) for name in ("gold.sales", "silver.web__orders")}
    assert counts == {"gold.sales": 11, "silver.web__orders": 11}
    old = shop.releases().releases[-1].tables["gold.sales"].metadata_location
    assert sum(StaticTable.from_metadata(old).scan(row_filter="order_id > 8").to_arrow()["amount"].to_pylist()) == 19


def test_an_old_release_is_read_by_its_id_or_its_time(shop):
    shop.deliver("second", [11])
    shop.publish()
    second, first = (release.created_at for release in shop.releases().releases)
    assert [shop.revenue(release=when) for when in (1, "2", first, second.isoformat())] == [55, 66, 55, 66]
    assert shop.value("select count(*) from stg_orders", release=second - timedelta(microseconds=1)) == 10
    for when, cause in ((7, "no release 7"), ("2001-01-01", "Nothing had been published"), ("soon", "neither")):
        with pytest.raises(UsageError, match=cause):
            shop.revenue(release=when)


def test_a_rollback_stands_until_the_inputs_change_or_it_is_forced(shop):
    shop.deliver("second", [11])
    shop.publish()
    assert (shop.rollback().restored, shop.revenue()) == (1, 55)
    assert "rolled back" in shop.blocked()
    shop.publish(force=True)
    assert (shop.revenue(), shop.run().status) == (66, "unchanged")

    shop.rollback(1)
    shop.deliver("second", [12])
    shop.publish()
    assert shop.revenue() == 67


@pytest.mark.parametrize(("discard", "regions"), [(False, ["EU", "APAC", "LATAM"]), (True, ["EU", "LATAM"])])
def test_a_snapshot_goes_on_from_its_newest_history_after_a_rollback(shop, discard, regions):
    history = "select region from people_history where customer_id = 1 order by dbt_valid_from"
    shop.edit("landing/customers/customers.csv", "ada@example.com,EU", "ada@example.com,APAC")
    shop.publish()
    shop.rollback(discard_history=discard)
    assert shop.column(history) == ["EU"]
    shop.edit("landing/customers/customers.csv", "APAC", "LATAM")
    shop.publish()
    assert shop.column(history) == regions


def test_an_environment_shares_files_lands_nothing_and_can_be_dropped(shop):
    before = files(shop)
    shop.deliver("second", [11])
    shop.edit("models/marts/people.sql", "born from", "born, 1 as fresh from")
    result = shop.publish(env="dev")
    assert (result.built, result.landed, len(files(shop) - before)) == (["gold.people"], [], 1)
    assert (shop.revenue(env="dev"), shop.value("select max(fresh) from people", env="dev")) == (55, 1)
    assert "fresh" not in shop.sql("from people").columns
    assert [each.name for each in shop.env_list().environments] == ["dev", "prod"]

    shop.env_drop("dev")
    shop.gc()
    assert (files(shop), shop.revenue()) == (before, 55)
    with pytest.raises(UsageError, match='No environment is named "dev"'):
        shop.revenue(env="dev")
    with pytest.raises(UsageError, match="Production cannot be dropped"):
        shop.env_drop("prod")


def test_a_removed_model_leaves_the_release_and_stays_in_the_old_one(shop):
    (shop.root / "models/marts/people.sql").unlink()
    assert shop.publish().built == []
    assert shop.value("select count(*) from gold.people", release=1) == 4
    with pytest.raises(UsageError, match=r'no asset "gold\.people" in release 2'):
        shop.sql("from gold.people")


def test_a_project_that_does_not_parse_says_why_and_changes_nothing(shop):
    shop.model("marts/broken", "select * from {{ ref('nowhere') }}")
    with pytest.raises(ConfigError, match="nowhere"):
        shop.run()
    shop.model("marts/broken", "select nothing from {{ ref('people') }}")
    assert "gold.broken" in shop.blocked()
    assert len(shop.releases().releases) == 1
