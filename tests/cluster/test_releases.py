"""The promises of a run, on either engine. The tests of this file take one shop through them, in order."""

import os
import signal
import time

import pytest
from cluster.lakes import configure, hosted
from projects import Shop

from onetruth.engines.duckdb import bucket_files
from onetruth.errors import Refusal

SLOW = """
    {% if target.type == 'trino' %}
    select count(*) as n from unnest(sequence(1, 9999)) a (x), unnest(sequence(1, 9999)) b (y),
        unnest(sequence(1, 9999)) c (z) where x + y = z
    {% else %}
    select count(*) as n from range(9999) a (x), range(9999) b (y), range(9999) c (z) where x + y + z = 7
    {% endif %}
"""
RUNNING = """
    select count(*) from system.runtime.queries where "user" = 'onetruth' and state = 'RUNNING' and query like '%9999%'
"""


@pytest.fixture(scope="module")
def shop(servers, engine, tmp_path_factory):
    with hosted(servers, Shop.start(tmp_path_factory.mktemp("shop") / "shop"), engine) as shop:
        shop.first = configure(shop, monitoring={"unprofiled": ["bronze.*", "silver.*", "gold.[pr]*"]}).publish()
        yield shop


def outside(servers, shop):
    """The revenue that a BI tool finds, in two tables."""
    both = "select (select sum(amount) from gold.sales), (select sum(revenue) from gold.regions)"
    ((one, other),) = servers.run(both, catalog=shop.home.catalog)
    assert one == other
    return one


def test_the_first_run_publishes_with_lineage_and_profiles(servers, shop):
    assert (shop.revenue(), outside(servers, shop), shop.first.tests, shop.first.warnings) == (55, 55, 4, [])
    buyer = shop.lineage().columns["gold.sales.buyer"]
    assert (list(buyer.inputs), list(buyer.tags)) == (["silver.stg_customers.email"], ["pii_direct"])
    measured = "select metric, value from governance.observability_metrics where asset = 'gold.sales'"
    figures = dict(shop.rows(f"{measured} and column_name = 'amount'"))
    assert figures == {"null_rate": 0, "distinct_count": 10, "mean": 5.5, "stddev": pytest.approx(3.02765)}
    assert shop.run().status == "unchanged"


def test_a_delivery_builds_only_what_reads_it(servers, shop, engine, monkeypatch):
    opened, locate = [], bucket_files.located
    monkeypatch.setattr(bucket_files, "located", lambda path: opened.append(path) or locate(path))
    shop.deliver("second", [11])
    assert sorted(shop.publish().built) == ["gold.regions", "gold.sales", "silver.stg_orders"]
    # On Trino this process reads what it lands, and no model's rows.
    assert any("/gold/" in path or "/built/" in path for path in opened) == (engine == "duckdb")
    assert (shop.revenue(), outside(servers, shop), shop.revenue(release=shop.first.release)) == (66, 66, 55)


def test_a_failed_test_leaves_readers_on_the_last_release(servers, shop):
    shop.deliver("refund", [], extra="12,1,-5.00,2026-01-01\n")
    assert "gold.sales no_refunds 1 row fails" in shop.blocked()
    assert shop.failures().failures[0].rows == ((12, "-5.00"),)
    assert (shop.revenue(), outside(servers, shop)) == (66, 66)
    shop.deliver("refund", [12])
    shop.publish()
    assert (shop.revenue(), outside(servers, shop)) == (78, 78)


def test_a_killed_run_leaves_readers_on_the_last_release(servers, shop, engine):
    shop.deliver("third", [13])
    shop.model("slow", SLOW + "-- after {{ ref('regions') }}", materialized="table")
    with shop.to_kill("run") as run:
        assert any(line.startswith(b"Building") for line in run.stderr)
        while engine == "trino" and run.poll() is None and servers.run(RUNNING) == [[0]]:
            time.sleep(0.5)
        os.killpg(run.pid, signal.SIGKILL)
    assert (shop.revenue(), outside(servers, shop)) == (78, 78)
    assert servers.run(RUNNING) == [[engine == "trino"]]

    (shop.root / "models/slow.sql").unlink()
    shop.publish()
    assert (shop.revenue(), outside(servers, shop), servers.run(RUNNING)) == (91, 91, [[0]])


def test_an_environment_builds_beside_production(servers, shop):
    shop.edit("models/marts/regions.sql", "sum(amount)", "2 * sum(amount)")
    assert shop.publish(env="dev").built == ["gold.regions"]
    shop.edit("models/marts/regions.sql", "2 * sum(amount)", "sum(amount)")
    assert shop.value("select sum(revenue) from gold.regions", env="dev") == "182.00"
    assert (shop.revenue(), outside(servers, shop)) == (91, 91)


def test_a_rollback_moves_every_reader(servers, shop):
    shop.rollback()
    assert (shop.revenue(), outside(servers, shop)) == (78, 78)
    shop.write("landing/customers/customers.csv", shop.CUSTOMERS.replace("Di Oake", "Di Pell"))
    shop.publish()
    assert (shop.revenue(), outside(servers, shop)) == (91, 91)
    history = "select name, dbt_valid_to is null from silver.people_history where customer_id = 4 order by 1"
    assert shop.rows(history) == [["Di Oake", False], ["Di Pell", True]]


def test_an_erasure_takes_them_out_of_every_table_and_environment(servers, shop):
    done = shop.erase("person", "email=cy@example.com", yes=True)
    assert (done.verified, done.unproven, sorted(done.published)) == (True, (), ["dev", "prod"])
    assert not [change for change in done.tables if change.stale]
    assert (shop.revenue(), outside(servers, shop)) == (91, 91)
    # The total of his region could only be put right by running the model's SQL again.
    regions = "select region, revenue from gold.regions order by 1 nulls last"
    assert shop.rows(regions) == [["EU", "24.00"], ["US", "49.00"], [None, "18.00"]]
    for table, column in (("gold.people", "email"), ("gold.sales", "buyer"), ("silver.people_history", "email")):
        left = f"select count(*) from {table} where {column} like 'cy%'"
        assert shop.value(left, env="dev") == servers.run(left, catalog=shop.home.catalog)[0][0] == 0
    with pytest.raises(Refusal, match="retired for good"):
        shop.revenue(release=shop.first.release)
    shop.deliver("fourth", [15])
    shop.publish()
    assert shop.revenue() == 106


def test_garbage_collection_leaves_a_whole_lake(servers, shop):
    assert shop.gc(days=0, releases=1).expired
    assert (shop.revenue(), outside(servers, shop), shop.gc(days=0, releases=1).files) == (106, 106, 0)
    # Trino opens every table to list their columns.
    listed = "select count(*) from information_schema.columns where table_name = 'sales'"
    assert servers.run(listed, catalog=shop.home.catalog) == [[6]]
    assert servers.run("select count(*) from information_schema.columns", catalog=shop.home.work_catalog)
