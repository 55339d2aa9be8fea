import csv
import json
from datetime import date

import pytest

from onetruth.errors import OnetruthError

HEADER = ("QUERY_TEXT", "USER_NAME", "START_TIME", "SCHEMA_NAME", "EXECUTION_STATUS")
LOG = [
    ("select amount\nfrom dwh.gold.sales where buyer = 'canary@x.org'", "SVC_BILLING", "2026-03-01 09:00:00", "", ""),
    ("insert into mart.t select sum(s.amount) from sales s", "SVC_BILLING", "2026-03-04T01:00:00Z", "GOLD", "SUCCESS"),
    ("with people as (select 1 as name) select name from people", "ana", "2026-03-02", "GOLD", "SUCCESS"),
    ("select count(*) from gold.people", "ana", "2026-03-02", "", "SUCCESS"),
    ("select * from gold.regions", "ana", "2026-03-02", "", "FAIL"),
    ("select * from regions", "ana", "2026-03-02", "SCRATCH", "SUCCESS"),
    ("create table gold.regions as select * from gold.sales", "builder", "2026-03-02", "", "SUCCESS"),
    ('/* {"app": "dbt"} */ select * from gold.regions', "builder", "2026-03-02", "", "SUCCESS"),
    ("select ((( 'canary", "ana", "2026-03-02", "", "SUCCESS"),
]


@pytest.fixture
def log(tmp_path):
    with (tmp_path / "log.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *LOG])
    return tmp_path / "log.csv"


def test_usage_is_counted_and_an_undeclared_consumer_can_be_declared(shop, log):
    shop.write("governance/ana.yml", "users: [{name: ana}]")
    usage = shop.import_queries(log, dialect="snowflake")
    assert [(a.name, a.queries, a.last_read, a.columns) for a in usage.assets] == [
        ("gold.sales", 2, date(2026, 3, 4), {"amount": 2, "buyer": 1}),
        ("gold.people", 1, date(2026, 3, 2), {}),
    ]
    assert [(c.account, c.declared, c.reads) for c in usage.consumers] == [
        ("svc_billing", False, ("gold.sales.amount", "gold.sales.buyer")),
        ("ana", True, ("gold.people",)),
    ]
    assert (usage.unread, usage.files) == (("gold.regions",), ())
    assert "1 of 9 statements" in usage.notices[0]
    done = shop.call("import", "queries", str(log), "--declare", "SVC_BILLING")
    assert done.returncode == 0 and "canary" not in done.stdout + done.stderr
    shop.publish()
    assert shop.impact("silver.web__orders.amount").exposures == ("svc_billing",)
    assert shop.impact("gold.sales.ordered_on").exposures == ()


def test_bigquerys_jobs_are_read_as_json_lines(built_shop, tmp_path):
    jobs = [
        {"query": "select region from `p.gold.regions`", "user_email": "a@x.org", "error_result": None},
        {"query": "select name from `p.gold.people`", "user_email": "a@x.org", "error_result": {"reason": "x"}},
        {"query": "merge m.t t using gold.sales s on false when not matched then insert row", "user_email": "b@x.org"},
    ]
    (tmp_path / "log").write_text("\n".join(map(json.dumps, jobs)))
    usage = built_shop.import_queries(tmp_path / "log", dialect="bigquery")
    assert [consumer.reads for consumer in usage.consumers] == [("gold.regions.region",), ("gold.sales",)]


def test_a_wrong_log_or_option_is_refused(built_shop, log):
    with pytest.raises(OnetruthError, match='Did you mean "svc_billing"'):
        built_shop.import_queries(log, declare="svc_biling")
    with pytest.raises(OnetruthError, match="not a dialect"):
        built_shop.import_queries(log, dialect="snowflak")
    log.write_text(log.read_text().replace("2026-03-01", "01/03/2026"))
    with pytest.raises(OnetruthError, match=r"log\.csv:2: its start_time is not an ISO time"):
        built_shop.import_queries(log)
    log.write_text(",".join(HEADER))
    with pytest.raises(OnetruthError, match="holds no query"):
        built_shop.import_queries(log)
