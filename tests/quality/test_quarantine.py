"""Rows that fail a check go to the dead letters, stay out of everything downstream, and come back."""

import json

import pytest
from projects import Workshop

from onetruth import ConfigError

SMALL = {"kind": "range", "column": "amount", "max": 100, "on_failure": "quarantine"}
KNOWN = {"kind": "references", "column": "customer_id", "to": "crm.customers", "on_failure": "quarantine"}
ORDERS = {"order_id": "bigint", "customer_id": "bigint", "amount": "decimal(18,2)"}
HEADER = "order_id,customer_id,amount\n"
JOINED = (
    "select q.check_name, d.source, d.line from (select check_name, unnest(failing_row_ids) as id "
    "from governance.quality_results) as q left join governance.dead_letters as d using (id) order by all"
)


def declare(project, *checks, **keys):
    project.source("web.orders", ORDERS, key=["order_id"], checks=checks, expect={"max_rejected": 0.5}, **keys)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Workshop.start(tmp_path_factory.mktemp("quarantine") / "project")
    project.source("crm.customers", {"customer_id": "bigint"})
    declare(project, SMALL, KNOWN)
    project.write("landing/customers/a.csv", "customer_id\n1\n")
    project.write("landing/orders/a.csv", HEADER + "1,1,500.10\n2,9,20\n3,1,30\n4,1,lots\n5,1,50\n6,,60\n")
    project.model(
        "ledger",
        """select order_id, amount from {{ source('web', 'orders') }}
        {% if is_incremental() %} where order_id > (select max(order_id) from {{ this }}) {% endif %}""",
        materialized="incremental",
    )
    project.model("stg_kept", "select * from {{ ref('ledger') }}")
    project.model("total", "select sum(amount) as amount from {{ ref('stg_kept') }}")
    odd = {"kind": "expression", "name": "odd", "expression": "order_id % 2 = 1 or '{{ x }}' = '{% y'"}
    project.write(
        "governance/assets.yml", {"assets": [{"name": "stg_kept", "checks": [odd | {"on_failure": "quarantine"}]}]}
    )
    assert not [warning for warning in project.publish().warnings if "outlive" in warning]
    return project


@pytest.fixture
def copied(built, tmp_path):
    return built.copy(tmp_path / "project")


def letters(project, **options):
    return project.rows("select source, line, reason from governance.dead_letters order by all", **options)


def test_failing_rows_reach_nothing_downstream(built):
    assert built.column("select order_id from gold.ledger order by 1") == [3, 5, 6]
    assert built.value("select amount from gold.total") == "80.00"
    assert [letter for letter in letters(built) if letter[1] != 5] == [
        ["silver.stg_kept", None, "fails the check odd"],
        ["web.orders", 2, "fails the check range_amount"],
        ["web.orders", 3, "fails the check references_customer_id"],
    ]


def test_a_letter_holds_its_row_and_its_place_in_bronze(built):
    ((raw, file),) = built.rows(
        "select d.raw, d.file from governance.dead_letters as d "
        "join bronze.web__orders as b on b._row_hash = d.row_hash where d.line = 2"
    )
    assert (json.loads(raw), file) == (
        {"order_id": "1", "customer_id": "1", "amount": "500.10"},
        "landing/orders/a.csv",
    )


def test_failing_row_ids_join_to_the_dead_letters(built):
    assert built.rows(JOINED) == [
        ["contract", "web.orders", 5],
        ["odd", "silver.stg_kept", None],
        ["range_amount", "web.orders", 2],
        ["references_customer_id", "web.orders", 3],
    ]


def test_the_waterfall_gives_each_stage_its_own_loss(built):
    (orders,) = built.quality("web.orders").sources
    assert [(stage.stage, stage.records, stage.lost) for stage in orders.stages] == [
        ("bronze", 6, 0),
        ("contract", 5, 1),
        ("deduplication", 5, 0),
        ("quarantine", 3, 2),
    ] + [("gold", 3, 0)] * (len(orders.stages) > 4)
    assert (orders.drop_starts_at, [(day.bronze, day.silver) for day in orders.divergence]) == ("contract", [(6, 3)])


def test_a_row_comes_back_when_what_it_refers_to_arrives(copied):
    copied.write("landing/customers/b.csv", "customer_id\n9\n")
    copied.publish()
    # The incremental model is past order 2 already, so it must start afresh.
    assert copied.column("select order_id from gold.ledger order by 1") == [2, 3, 5, 6]
    assert [line for source, line, _ in letters(copied) if source == "web.orders"] == [2, 5]


def test_relaxed_rules_restore_rows_with_no_reload_and_a_rollback_takes_them_out(copied):
    before = letters(copied)
    (copied.root / "landing/orders/a.csv").unlink()
    declare(copied, SMALL | {"max": 1000})
    (copied.root / "governance/assets.yml").unlink()
    assert copied.publish().landed == []
    assert (copied.value("select amount from gold.total"), len(letters(copied))) == ("660.10", 1)
    copied.gc(days=0, releases=2)
    copied.rollback()
    assert letters(copied) == before


def test_a_quarantine_below_its_threshold_blocks_and_shows_the_rows(copied):
    declare(copied, SMALL | {"threshold": 0.9}, KNOWN)
    (failure,) = copied.run().failures
    assert failure.message == "1 of 5 rows would go into quarantine: the pass rate is 80%, and must be 90%"
    assert [row[1] for row in failure.rows] == [2]


def test_a_merge_keeps_rows_that_were_in_quarantine_in_mind(copied):
    declare(copied, KNOWN, mode="merge")
    copied.publish()
    copied.write("landing/customers/b.csv", "customer_id\n9\n")
    copied.write("landing/orders/b.csv", HEADER + "3,8,31\n")
    copied.publish()
    assert copied.column("select order_id from silver.web__orders order by 1") == [1, 2, 5, 6]


@pytest.mark.parametrize(
    ("asset", "words"),
    [
        ("gold.ledger", "the materialization incremental cannot honour"),
        ("silver.web__orders", "the source's own entry"),
    ],
)
def test_a_quarantine_that_cannot_be_kept_is_refused_by_name(copied, asset, words):
    copied.write("governance/assets.yml", {"assets": [{"name": asset, "checks": [SMALL | {"name": "small"}]}]})
    with pytest.raises(ConfigError, match=f"{asset}: the check small .*{words}"):
        copied.run()
