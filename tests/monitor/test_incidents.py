"""A project that has had a delivery a day for twelve days, and a monitor that looks at it."""

import json
from datetime import UTC, datetime, time, timedelta

import pytest
from filelock import FileLock
from projects import Shop

from onetruth import UsageError
from onetruth.lake.store import Lake
from onetruth.monitor.watching import watch
from onetruth.state import batches

DAYS, ROWS = 12, 40
NOON = datetime.combine(datetime.now(UTC).date(), time(12), UTC)


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    shop = Shop.start(tmp_path_factory.mktemp("steady") / "shop")
    (shop.root / "landing/orders/first.csv").unlink()
    for day in range(DAYS):
        deliver(shop, day)
    labels = [{"name": "gold.regions", "tier": 1, "owner": "finance"}, {"name": "gold.people", "freshness": "5d"}]
    shop.write(
        "governance/labels.yml", {"assets": labels, "owners": [{"name": "finance", "channels": ["pager", "hook"]}]}
    )
    gates = ("tier1-contract", "tier1-key-tests", "tier1-upstream")
    shop.write("governance/rules.yml", {"rules": [{"name": name, "enabled": False} for name in gates]})
    shop.publish()
    state = Lake(shop.root).state
    ledger = enumerate(batches.ledger(state, "web.orders"), 1 - DAYS)
    batches.save_batches(state, *(b.model_copy(update={"loaded_at": NOON + timedelta(days=n)}) for n, b in ledger))
    return shop


def deliver(shop, day, rows=ROWS, amount="{}.00"):
    lines = "".join(f"{day * 1000 + n},{n % 4 + 1},{amount.format(n + 1)},2026-01-01\n" for n in range(rows))
    shop.write(f"landing/orders/day{day}.csv", f"order_id,customer_id,amount,ordered_on\n{lines}")


@pytest.fixture
def shop(steady, tmp_path, web, monkeypatch):
    shop = steady.copy(tmp_path / "shop")
    monkeypatch.setenv("SECRET", "s3cret")
    kinds = {"pager": "pagerduty", "hook": "webhook", "rest": "webhook"}
    channels = [{"name": n, "kind": kind, "url": f"{web.url}/{n}", "secret_env": "SECRET"} for n, kind in kinds.items()]
    shop.write("onetruth.yml", {"monitoring": {"channels": channels, "default_channels": ["rest"]}})
    return shop


def look(shop, days=0.0, accept=()):
    return watch(Lake(shop.root), accept, NOON + timedelta(days=days))


def heard(web):
    return [(path, body.get("event_action") or body["type"]) for path, body in web.take()]


def test_an_outage_is_found_with_no_run_and_pages_once(shop, web):
    assert (look(shop).incidents, look(shop, 1).incidents, web.requests) == ([], [], [])
    with FileLock(shop.root / ".onetruth/writer.lock"):
        (incident,) = look(shop, 2).incidents
    assert (incident.kind, incident.asset, incident.owner, incident.tier) == (
        "anomaly",
        "silver.web__orders",
        "finance",
        1,
    )
    assert set(incident.affected) == {"silver.stg_orders", "gold.sales", "gold.regions"}
    assert heard(web) == [("/pager", "trigger"), ("/hook", "incident.opened")]
    assert ([each.id for each in look(shop, 3).incidents], heard(web)) == ([incident.id], [])
    assert shop.sql("select * from gold.regions").receipt.incidents == [
        "gold.regions is downstream of open incident 1 (anomaly)."
    ]
    assert shop.sql("select * from gold.people").receipt.incidents == []


def test_a_bad_delivery_opens_an_incident_that_its_correction_closes(shop, web):
    deliver(shop, DAYS - 1, amount="{}7654.00")
    shop.publish()
    (incident,) = look(shop).incidents
    assert incident.findings == (f"the mean of amount is unusually high on {NOON.date()}",)
    assert "7654" not in str(web.take())
    deliver(shop, DAYS - 1)
    shop.publish()
    assert (look(shop).closed, sorted(heard(web))) == ([1], [("/hook", "incident.closed"), ("/pager", "resolve")])
    assert shop.column("select event from governance.incident_events order by 1") == ["closed", "opened"]


def test_an_accepted_anomaly_closes_and_stays_closed(shop):
    look(shop, 2)
    assert (look(shop, 2, accept=[1]).closed, look(shop, 4).incidents) == ([1], [])
    with pytest.raises(UsageError, match="No incident 1 is open"):
        look(shop, 4, accept=[1])


def test_an_alert_that_fails_is_sent_by_a_later_look(shop, web):
    web.statuses = [500] * 3
    assert [(sent.channel, sent.problem) for sent in look(shop, 2).alerts] == [("pager", "HTTP 500"), ("hook", None)]
    web.take()
    look(shop, 2.1)
    assert heard(web) == [("/pager", "trigger")]


def test_tier_3_waits_for_the_digest(shop, web):
    stale = look(shop, 6).incidents[-1]
    assert (stale.kind, stale.asset, stale.tier) == ("freshness", "gold.people", 3)
    look(shop, 6.8)
    assert "/rest" not in dict(heard(web))
    for days in (6.9, 7.9):
        look(shop, days)
    assert heard(web) == [("/rest", "incident.digest")]
    with pytest.raises(UsageError, match="Only an anomaly, a drift or a gap"):
        look(shop, 8, accept=[stale.id])


def test_a_receipt_says_what_is_past_its_sla(shop):
    assert shop.sql("select * from gold.people").receipt.overdue == []
    state = Lake(shop.root).state
    (batch,) = batches.ledger(state, "crm.customers")
    batches.save_batches(state, batch.model_copy(update={"loaded_at": NOON - timedelta(days=6)}))
    assert shop.sql("select * from gold.people").receipt.overdue == ["gold.people"]


def test_a_blocked_run_and_its_drift_close_when_the_file_is_withdrawn(shop, web):
    shop.write("landing/customers/customers.csv", "customer_id,name,region,born\n1,Ada Quill,EU,1980-01-02\n")
    (delivery,) = shop.run().landed
    done = shop.call("monitor", "--json")
    found = [(each["kind"], each["asset"], each["owner"]) for each in json.loads(done.stdout)["incidents"]]
    assert found == [("blocked", "silver.crm__customers", "sales-ops"), ("drift", "bronze.crm__customers", "sales-ops")]
    assert done.returncode == 1 and "Ada" not in str(web.take())
    assert "the column email was dropped" in shop.call("monitor").stdout
    assert [each.file for each in shop.quality("crm.customers").sources[0].unpublished] == [delivery.file]
    shop.withdraw(delivery.batch)
    shop.run()
    assert shop.monitor().closed == [1, 2]


def test_only_the_rows_that_readers_see_keep_an_incident_open(shop):
    checks = [
        {"kind": "range", "column": "amount", "max": 100, "on_failure": "warn"},
        {"kind": "range", "column": "amount", "max": 1000, "name": "absurd"},
    ]
    shop.edit("governance/sources.yml", "key: [order_id]", f"key: [order_id]\n    checks: {json.dumps(checks)}")
    shop.publish()
    deliver(shop, DAYS, rows=1, amount="5000")
    (delivery,) = shop.run().landed
    assert [incident.kind for incident in look(shop).incidents] == ["blocked"]
    shop.withdraw(delivery.batch)
    shop.run()
    assert look(shop).incidents == [] and {check.status for check in shop.quality().checks} == {"passed"}

    deliver(shop, DAYS + 1, rows=1, amount="500")
    shop.edit("models/marts/regions.sql", "group by", "where false group by")
    shop.model("marts/extra", "select 1 as one", materialized="table")
    shop.publish()
    days = "select value from governance.observability_metrics where asset = 'gold.regions' and metric = 'row_count'"
    assert ("check", "silver.web__orders") in {(incident.kind, incident.asset) for incident in look(shop).incidents}
    shop.rollback()
    assert "check" not in {incident.kind for incident in look(shop).incidents}
    assert shop.column(f"{days} order by measured_at")[-2:] == [0, 2]
    stored = "select bytes > 0 from governance.build_log where asset = 'gold.extra' order by built_at"
    assert shop.column(stored) == [True, None]
