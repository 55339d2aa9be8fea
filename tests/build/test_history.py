"""Rows that no rebuild could make again are never dropped without a word, nor kept once they were taken back."""

import pytest
from build.orders import NEW, ORDERS, SOURCE, deliver
from projects import Workshop

SNAPSHOT = "{{ config(unique_key='id', strategy='check', check_cols='all', alias='hist') }} select * from " + SOURCE


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):

    project = Workshop.start(tmp_path_factory.mktemp("history") / "project")
    project.source("s.orders", ORDERS, mode="replace")
    project.model(
        "m", f"select id, amount from {SOURCE} {NEW}", materialized="incremental", full_refresh=False, alias="m"
    )
    project.write("snapshots/s.sql", "{% snapshot old %}" + SNAPSHOT + "{% endsnapshot %}")
    for name, rows in (("day1", "0,5\n1,100"), ("day2", "0,5\n2,20")):
        deliver(project, name, rows)
        project.publish()
    return project


@pytest.fixture
def history(two_days, tmp_path):
    return two_days.copy(tmp_path / "project")


def test_an_unchanged_row_of_a_new_delivery_is_no_change(two_days):
    assert two_days.column("select id from silver.old order by id") == [0, 1, 2]


def test_history_follows_its_table_through_a_new_version_or_name(history):
    history.write("models/m.yml", {"models": [{"name": "m", "versions": [{"v": 1}]}]})
    history.edit("snapshots/s.sql", "snapshot old", "snapshot renamed")
    history.publish()
    assert history.rows("select (select sum(amount) from gold.m_v1), count(*) from silver.renamed") == [[125, 3]]


def test_a_protected_model_that_is_disabled_for_a_while_goes_on_from_its_rows(history):
    history.edit("models/m.sql", "alias='m'", "alias='m', enabled=False")
    history.publish()
    history.gc(days=0, releases=1)
    history.edit("models/m.sql", ", enabled=False", "")
    history.publish()
    assert history.value("select sum(amount) from gold.m") == 125


@pytest.mark.parametrize(("choice", "total"), [({"forward_only": True}, 125), ({"rebuild": "m"}, 25)])
def test_withdrawing_a_replaced_delivery_blocks_until_the_user_chooses(history, choice, total):
    history.withdraw("./landing/orders/day1.csv")
    assert "batch 1, which was withdrawn" in history.blocked()
    assert "silver.old is a snapshot" in "".join(history.publish(**choice).warnings)
    deliver(history, "day3", "3,1000")
    assert (history.publish().warnings, history.value("select sum(amount) from gold.m")) == ([], total + 1000)
