"""The answers to `quality` and `cost`, and budgets."""

from datetime import UTC, datetime

import pytest
from projects import Shop

from onetruth import Refusal, UsageError
from onetruth.config.access import Workload
from onetruth.config.monitoring import Rates
from onetruth.lake import spending
from onetruth.lake.observation_tables import ACCESS_LOG, BUILD_LOG
from onetruth.lake.observations import observe
from onetruth.lake.store import Lake
from onetruth.monitor.cost import cost

RATES = {"engine_hour": 3600, "gb_month": 10}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = Shop.start(tmp_path_factory.mktemp("reports") / "shop")
    shop.edit("governance/sources.yml", "key: [order_id]", "key: [order_id]\n    mode: merge")
    shop.edit("models/marts/sales.sql", "left join", "join")
    shop.deliver(
        "second", range(10, 201), extra="".join(f"{n},77,1.00,2026-01-01\n" for n in range(201, 251)) + "251,1,x,\n"
    )
    products = [{"name": "revenue", "assets": ["gold.regions"]}, {"name": "book", "assets": ["gold.people"]}]
    workloads = [{"name": "marts", "team": "platform", "builds": ["gold.*"]}]
    shop.write("governance/products.yml", {"products": products, "workloads": workloads})
    shop.write("onetruth.yml", {"rates": RATES})
    shop.publish()
    return shop


@pytest.fixture
def shop(built, tmp_path):
    return built.copy(tmp_path / "shop")


def test_the_waterfall_points_to_the_join_that_loses_rows(built):
    customers, orders = built.quality().sources
    assert [(stage.stage, stage.asset, stage.records, stage.lost) for stage in orders.stages] == [
        ("bronze", "bronze.web__orders", 252, 0),
        ("contract", "silver.web__orders", 251, 1),
        ("deduplication", "silver.web__orders", 250, 1),
        ("gold", "gold.sales", 200, 50),
    ]
    assert (orders.drop_starts_at, orders.stages[-1].loss_rate, customers.drop_starts_at) == ("gold", 0.2, None)
    assert [source.source for source in built.quality("people").sources] == ["crm.customers"]
    assert "The drop starts at gold: 50 records filtered out" in built.call("quality").stdout


def test_builds_are_tagged_and_measured(built):
    query = "select workload, team, products, rows, seconds > 0 and bytes > 0 from governance.build_log where asset = "
    assert built.rows(f"{query} 'gold.people'") == [["marts", "platform", ["book"], 4, True]]
    assert built.rows(f"{query} 'bronze.web__orders'") == [["build", "finance", [], 252, True]]


def test_shared_cost_is_split_by_lineage_and_storage_by_time(shop):
    lake = Lake(shop.root)

    def build(asset, day, **figures):
        at = datetime(2021, *day, tzinfo=UTC)
        observe(
            lake, BUILD_LOG, built_at=at, asset=asset, environment="prod", published=True, workload="build", **figures
        )

    build("silver.stg_customers", (4, 2), seconds=8, team="crm")
    build("gold.sales", (4, 16), seconds=2, bytes=10**9, team="finance")
    build("gold.sales", (5, 1), seconds=1, bytes=0, team="finance")
    observe(lake, ACCESS_LOG, read_at=datetime(2021, 4, 3, tzinfo=UTC), products=["book"], seconds=3, workload="bi")
    (april,) = cost(lake, "2021-04").months
    assert april.total.cost == pytest.approx(8 + 2 + 5 + 3)
    assert {line.name: line.cost for line in april.products} == pytest.approx({"revenue": 4 + 2 + 5, "book": 4 + 3})
    assert {line.name: line.cost for line in april.teams} == pytest.approx({"crm": 8, "finance": 7, None: 3})
    assert {line.name: line.cost for line in april.workloads} == pytest.approx({"build": 15, "bi": 3})
    with pytest.raises(UsageError, match="not a month"):
        shop.cost("April")


def test_what_feeds_a_read_is_not_unread(shop):
    shop.rows("select * from gold.regions")
    assert {each.asset for each in shop.cost().unread} == {"gold.people", "silver.people_history"}
    assert "gold.people" in shop.call("cost").stdout


def test_a_budget_counts_the_month_so_far_then_warns_then_refuses(shop):
    lake, rates, load = Lake(shop.root), Rates(**RATES), Workload(name="bi", budget={"monthly": 10})
    may, june = (datetime(2021, month, 9, tzinfo=UTC) for month in (5, 6))
    observe(lake, ACCESS_LOG, read_at=may, seconds=7, workload="bi")
    assert spending.require_budget(lake, rates, load, may) == []
    spending.charge(lake, load, 1.5, may)
    assert spending.require_budget(lake, rates, load, may) == [
        "The workload bi has spent 8.50 of its 10.00 USD for 2021-05."
    ]
    spending.charge(lake, load, 1.5, may)
    with pytest.raises(Refusal, match="Raise its budget"):
        spending.require_budget(lake, rates, load, may)
    assert spending.require_budget(lake, rates, load, june) == []


def test_a_spent_budget_stops_its_queries_and_its_builds(shop):
    shop.edit("governance/products.yml", '"team"', '"budget": {"monthly": 0.001}, "team"')
    roles = [{"name": "analyst", "read": ["gold.*"], "workloads": ["marts"]}]
    shop.write("governance/access.yml", {"roles": roles, "users": [{"name": "ana", "roles": ["analyst"]}]})
    with pytest.raises(Refusal, match="The workload marts has spent"):
        shop.rows("select * from gold.regions", "ana")
    shop.model("new", "select 1 as one")
    assert "onetruth run --force" in shop.blocked()
    assert shop.publish(force=True).built == ["gold.new"]
