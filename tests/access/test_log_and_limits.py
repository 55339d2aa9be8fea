"""Every read is on record, and stays within its limits."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from onetruth import OnetruthError, Refusal, StorageError

LIMITS = """
workloads:
  - {name: dashboards, team: bi, limits: {rows: 2}}
  - {name: batch}
roles:
  - {name: small, read: [gold.*], limits: {rows: 3, seconds: 0.5, memory: 40MB}}
  - {name: large, limits: {rows: 5}, workloads: [batch, dashboards]}
users:
  - {name: sam, roles: [small]}
  - {name: lee, roles: [small, large]}
"""


def last(shop, columns):
    return shop.rows(f"select {columns} from governance.access_log order by read_at desc limit 1")[0]


@pytest.mark.parametrize(
    ("query", "read"),
    [
        ("select count(*) from people", ""),
        ("select region from people where email like 'a%'", "people.email people.region"),
        ("select 1 from people join regions using (region)", "people.region regions.region"),
        ("select r from regions r, people", "regions.region regions.revenue"),
        ("select * from (select name from people)", "people.name"),
        ("select b from regions r(a, b)", "regions.region regions.revenue"),
        ("select max(columns('rev.*')) from regions", "regions.region regions.revenue"),
        ("pivot regions on region", "regions.region regions.revenue"),
    ],
)
def test_the_log_has_the_columns_that_a_query_can_have_read(shared, query, read):
    shared.sql(query, "ana")
    assert last(shared, "columns_read") == [[f"gold.{name}" for name in read.split()]]


def test_an_answer_is_logged_with_its_route_and_without_its_literals(shared):
    query = """select email as "Ada Quill" from people /* Ada */ where name <> e'Ada' and $$Ada$$ <> 'é' limit 41"""
    assert shared.call("sql", query, "--as", "ANA", "--tag", "report=weekly").returncode == 0
    assert last(shared, "user_name, route, outcome, release, rows, masked, row_policies, tags ->> 'report', query") == [
        *("ana", "cli", "answered", 1, 2, ["gold.people.email", "gold.people.name"], ["own_region"], "weekly"),
        "select email as ? from people where name <> ? and ? <> ? limit ?",
    ]
    assert last(shared, "user_name, route") == [None, "python"]


@pytest.mark.parametrize(
    ("query", "user", "outcome", "assets"),
    [
        ("from stg_customers where name = 'Quill'", "ana", "refused", ["silver.stg_customers"]),
        ("from 'Quill.csv'", "ana", "refused", []),
        ('select "Ada Quill"()', "ana", "refused", []),
        ("from people", "nobody", "refused", []),
        ("from people where name = Quill", "ana", "failed", ["gold.people"]),
        ("select name::integer from people", "pat", "failed", ["gold.people"]),
        ("select 'Quill", "ana", "failed", []),
    ],
)
def test_a_refusal_or_a_failure_is_logged_with_no_value(shared, query, user, outcome, assets):
    with suppress(OnetruthError):
        shared.sql(query, user)
    *logged, text = last(shared, "user_name, outcome, assets, query || reason")
    assert (logged, "quill" in text.lower()) == ([user, outcome, assets], False)


def test_a_user_gets_no_answer_that_cannot_be_logged(shared, monkeypatch):
    def fail(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr("onetruth.state.pointers.spool", fail)
    with pytest.raises(StorageError):
        shared.sql("from people", "ana")
    assert shared.value("select count(*) from people") == 4


def test_metadata_gives_no_sql_and_no_statistic_of_what_is_hidden(shared):
    assert shared.column("select distinct calculation from governance.columns", "eli") == ["***"]
    assert shared.column("select distinct event from governance.lineage_events", "eli") == [None]
    metrics = (
        "select count(*), count(value) from governance.observability_metrics where asset = '{}' and column_name = '{}'"
    )
    for asset, column, seen in (
        ("silver.crm__customers", "region", (1, 1)),
        ("silver.crm__customers", "email", (1, 0)),
        ("gold.people", "region", (0, 0)),
    ):
        ((rows, _),) = shared.rows(metrics.format(asset, column))
        assert rows and shared.rows(metrics.format(asset, column), "eli") == [[rows * each for each in seen]]


def test_the_receipt_has_the_owner_tier_and_freshness_of_what_was_read(shared):
    receipt = shared.sql("select amount from sales", "ana").receipt
    (detail,) = receipt.details
    assert (receipt.user, receipt.masked, detail.owner, detail.tier) == ("ana", [], "finance", 3)
    assert detail.loaded_at == max(batch.loaded_at for batch in receipt.batches)


def test_limits_of_rows_time_and_memory_refuse_by_name(shop):
    shop.write("governance/limits.yml", LIMITS)
    assert len(shop.rows("from sales limit 3", "sam")) == 3
    for query, cause in (
        ("from sales limit 4", "limit of 3 rows"),
        ("select sum(hash(range)) from range(1_000_000_000_000)", "limit of 0.5 s"),
        ("select length(list(range)) from range(20_000_000)", "limit of (40MB|0.5 s)"),
    ):
        with pytest.raises(Refusal, match=cause):
            shop.sql(query, "sam")

    assert len(shop.rows("from people", "lee")) == 4
    assert last(shop, "workload") == ["batch"]
    with pytest.raises(Refusal, match="limit of 2 rows"):
        shop.sql("from people", "lee", workload="dashboards")
    assert last(shop, "workload, team") == ["dashboards", "bi"]
    with pytest.raises(Refusal, match="No role of sam has that workload"):
        shop.sql("select 1", "sam", workload="batch")


def test_users_who_share_a_project_object_never_get_each_others_rows(shared):
    users = ["ana", "noa", "pat", None] * 6
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda user: shared.sql("select count(*), min(name) from people", user), users))
    assert [result.rows[0] for result in results] == [[2, "***"], [0, None], [4, "Ada Quill"], [4, "Ada Quill"]] * 6
