"""Erasing from the shop: accidents, wrong calls, short identifiers, and the releases around an erasure."""

import json
import signal
import subprocess
import sys

import pytest
from erasure.traces import holders

from onetruth.errors import Refusal, UsageError

CY = ("person", "email=cy@example.com")
HIS = ("cy@example.com", "Cy Lund", "1990-11-12")
KILLED_AT = """
import os, signal, sys, onetruth
def progress(step):
    if step.startswith(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
onetruth.open(sys.argv[1], progress=progress).erase("person", "email=cy@example.com", yes=True)
"""


def cut_off(shop, step):
    def progress(now):
        if now.startswith(step):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        type(shop)(shop.root, progress=progress).erase(*CY, yes=True)


@pytest.mark.parametrize("step", ["Cleaning gold.sales", "Publishing", "Deleting", "Proving"])
def test_an_erasure_that_was_cut_off_resumes(shop, step):
    cut_off(shop, step)
    assert shop.revenue() == 55
    assert [each.status for each in shop.erasures().erasures] == ["unfinished"]
    done = shop.erase(resume=True) if step == "Deleting" else shop.erase("Person", "email=CY@example.com", yes=True)
    assert (done.id, done.verified, done.retired, done.published) == (1, True, (1,), {"prod": 2})
    assert ("gold.people", 1) in [(change.table, change.deleted) for change in done.tables]
    assert holders(shop, *HIS) == []
    assert shop.revenue() == 55


def test_after_a_kill_nothing_is_published_until_the_erasure_is_finished(shop):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, shop.root, "Publishing"], check=False)
    assert killed.returncode == -signal.SIGKILL
    shop.write("landing/customers/customers.csv", shop.CUSTOMERS.replace("cy@example.com", "cy.new@example.com"))
    assert "An erasure is unfinished" in shop.blocked()
    with pytest.raises(Refusal, match="Erasure 1 is unfinished"):
        shop.erase("person", "email=ada@example.com", yes=True)
    assert shop.erase(resume=True).verified
    assert holders(shop, *HIS, "cy.new") == []


def test_a_failed_transaction_changes_nothing(shop, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("onetruth.erasure.erasing.KeptOut.add", fail)
        with pytest.raises(Exception, match="disk is full"):
            shop.erase(*CY, yes=True)
    assert [release.id for release in shop.releases().releases] == [1]
    assert shop.value("select count(*) from bronze.crm__customers") == 4
    assert shop.erase(resume=True).verified


def test_releases_from_before_they_came_stay_and_a_rollback_still_stands(shop):
    shop.write("landing/customers/customers.csv", shop.CUSTOMERS + "5,Eve Rook,eve@example.com,EU,1999-09-09\n")
    shop.publish()
    shop.deliver("second", [11])
    shop.publish()
    shop.rollback()
    done = shop.erase("person", "email=eve@example.com", yes=True)
    assert (done.verified, done.retired) == (True, (2, 3, 4))
    assert shop.revenue(release=1) == shop.revenue() == 55
    assert "release 3, which was rolled back" in shop.blocked()
    shop.rollback(1)
    shop.gc(days=0, releases=1)
    assert shop.value("select count(*) from silver.people_history") == 4
    assert holders(shop, "eve@", "Eve Rook") == []


def test_someone_who_left_long_ago_is_found_in_history(shop):
    shop.write(
        "landing/customers/customers.csv", shop.CUSTOMERS.replace("3,Cy Lund,cy@example.com,EU,1990-11-12\n", "")
    )
    shop.publish()
    shop.gc(days=0, releases=1)
    assert shop.erase(*CY, yes=True).verified
    assert holders(shop, *HIS) == []
    assert shop.rows("select order_id, buyer, region from gold.sales where customer_id = 3 order by 1") == [
        [2, None, None],
        [6, None, None],
        [10, None, None],
    ]
    assert shop.revenue() == 55


def test_history_that_is_not_shown_is_cleaned_too(shop):
    snapshot = (shop.root / "snapshots/people_history.yml").read_text()
    (shop.root / "snapshots/people_history.yml").unlink()
    shop.model("everything", "select distinct * from {{ source('crm', 'customers') }}")
    shop.publish()
    done = shop.erase(*CY, yes=True)
    assert (done.verified, [change.table for change in done.tables if change.stale]) == (True, [])
    assert holders(shop, *HIS) == []
    shop.write("snapshots/people_history.yml", snapshot)
    shop.publish()
    kept = f"select customer_id from silver.people_history where dbt_valid_from < '{done.finished_at}' order by 1"
    assert shop.column(kept) == [1, 2, 4]


def test_a_short_value_is_matched_only_in_its_own_columns(shop):
    shop.edit("governance/meaning.yml", "    attributes:\n", "    attributes:\n      - {name: id}\n")
    mapped = "{name: customer_id, type: bigint, attribute: person.id"
    text = (shop.root / "governance/sources.yml").read_text()
    first, between, last = text.split("{name: customer_id, type: bigint")
    shop.write("governance/sources.yml", f"{first}{mapped}{between}{mapped}, on_erase: blank{last}")
    assert shop.erase("person", "id=003").tables == shop.erase(*CY).tables
    assert shop.erase("person", "id=003", yes=True).verified
    assert holders(shop, *HIS) == []
    assert shop.rows("select order_id, customer_id from gold.sales where order_id < 4 order by 1") == [
        [1, 2],
        [2, None],
        [3, 4],
    ]

    shop.edit("governance/meaning.yml", "{name: id}", "{name: number, previous_names: [id]}")
    shop.edit("governance/sources.yml", "person.id", "person.number")
    shop.deliver("second", [13, 14])
    shop.publish()
    assert shop.column("select customer_id from silver.web__orders where order_id > 10 order by order_id") == [2, None]
    assert shop.revenue() == 82


def test_a_refused_delivery_keeps_its_original_only_if_they_cannot_be_in_it(shop):
    shop.erase(*CY, yes=True)
    shop.write("landing/orders/login.csv", "<html>Please log in</html>")
    shop.write("landing/orders/welcome.csv", "<html>Hello, cy&#64;example.com (Cy Lund)</html>")
    shop.blocked()
    assert len(holders(shop, "Please log in")) == 1
    assert holders(shop, *HIS) == []


def test_an_address_that_someone_else_has_too_is_no_alias(shop):
    shared = shop.CUSTOMERS.replace("cy@example.com", "family@example.com").replace("di@example", "family@example")
    shop.write("landing/customers/customers.csv", shared)
    shop.publish()
    done = shop.erase(*CY, yes=True)
    assert (done.verified, done.aliases) == (True, 0)
    assert shop.rows("select customer_id, email from gold.people where customer_id > 2") == [[4, "family@example.com"]]


def test_a_value_that_several_people_have_is_refused(shop):
    shop.write("landing/customers/customers.csv", shop.CUSTOMERS.replace("Di Oake", "Cy Lund"))
    shop.publish()
    with pytest.raises(Refusal, match=r"belongs to 2 different records of crm\.customers.*by person\.email"):
        shop.erase("person", "name=cy lund", yes=True)
    assert shop.erasures().erasures == []
    assert shop.erase("person", "name=ada quill", yes=True).verified
    assert holders(shop, "ada@example.com", "Ada Quill") == []


def test_what_cannot_be_proven_is_said_with_exit_code_1(shop):
    shop.write(".onetruth/notes.txt", "Call CY@example.com.".encode("utf-16"))
    shop.write(".onetruth/scan.pdf", b"%PDF-1.7")
    reply = shop.call("erase", "person", "email=-", "--yes", "--json", input="cy@example.com\n")
    assert reply.returncode == 1
    assert json.loads(reply.stdout)["unproven"] == [
        ".onetruth/notes.txt still holds them",
        ".onetruth/scan.pdf cannot be decoded",
    ]
    assert "cy@" not in (reply.stdout + reply.stderr).lower()
    for name in ("notes.txt", "scan.pdf"):
        (shop.root / ".onetruth" / name).unlink()
    again = shop.erase(*CY, yes=True)
    assert (again.id, again.verified, again.tables, again.retired) == (2, True, (), ())
    listed = shop.call("erasures").stdout
    assert listed.index("verified") < listed.index("not proven")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("persn", "email=cy@example.com"), {}, 'Did you mean "person"'),
        (("person", "emial=cy@example.com"), {}, 'Did you mean "email"'),
        (("person", "cy@example.com"), {}, "ENTITY ATTRIBUTE=VALUE"),
        (("person", "email= "), {}, "is empty"),
        (("person", "email=cy@example.com\nada@example.com"), {}, "one value at a time"),
        (CY, {"license": "prices"}, "ENTITY ATTRIBUTE=VALUE"),
        (CY, {"reference": "for cy@example.com"}, "must not hold the value"),
        ((), {"license": "prices"}, "No licence is named"),
        ((), {"resume": True}, "No erasure is unfinished"),
    ],
)
def test_a_wrong_call_says_why_without_the_value(shop, arguments, options, message):
    with pytest.raises(UsageError, match=message) as raised:
        shop.erase(*arguments, **options, yes=True)
    assert "cy@" not in str(raised.value)
    assert shop.erasures().erasures == []


def test_a_value_is_never_read_as_sql_or_as_a_pattern(shop):
    for value in ("x' or '1'='1", "%@example.com", ".*@example.(com"):
        assert shop.erase("person", f"email={value}").tables == ()
