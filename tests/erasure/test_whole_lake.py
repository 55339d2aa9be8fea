"""One lake with someone in every kind of place, before and after they are erased."""

import gzip
import hashlib
import io
import json

import openpyxl
import pytest
from erasure.traces import fingerprints, holders
from projects import Workshop
from pyiceberg.catalog.sql import SqlCatalog

from onetruth.errors import Refusal

EMAIL, OLD_EMAIL = "zelda@example.com", "zq.old@example.com"
# What is hers alone. The addresses start a cell or follow a space, unlike those of her look-alikes.
HERS = (
    "quillfeather",
    "zq.old",
    "atlantis",
    "1953-03-14",
    *(hashlib.md5(e.encode()).hexdigest() for e in (EMAIL, OLD_EMAIL)),
)
HEADER = "id,name,email,manager_email,town,born\n"
OTHERS = (
    "1,Ada Lund,ada@example.com,,Oslo,1980-01-02\n"
    f'2,"Marsh, Bo",bo@example.com,{EMAIL},Oslo,1975-06-07\n'
    "4,Cy Oake,xzelda@example.com,ada@example.com,Rome,1990-11-12\n"
)
GOVERNANCE = """
entities:
  - name: person
    key: [email]
    attributes: [{name: email}, {name: name}, {name: born}]
sources:
  - name: crm.people
    path: landing/people/*
    mode: replace
    key: [id]
    expect: {max_rejected: 0.5}
    columns:
      - {name: id, type: bigint}
      - {name: name, type: varchar, attribute: person.name}
      - {name: manager_email, type: varchar, attribute: person.email}
      - {name: email, type: varchar, attribute: person.email}
      - {name: town, type: varchar}
      - {name: born, type: date, attribute: person.born}
  - name: web.orders
    path: landing/orders/*
    key: [order_id]
    columns:
      - {name: order_id, type: bigint}
      - {name: buyer_id, type: bigint}
      - {name: seller_id, type: bigint}
      - {name: amount, type: integer}
  - name: desk.tickets
    path: landing/tickets/*
    mode: merge
    key: [ticket]
    expect: {max_rejected: 0.5}
    columns:
      - {name: ticket, type: bigint}
      - {name: sender, type: varchar, header: from.address, attribute: person.email}
      - {name: body, type: varchar, optional: true}
      - {name: copies, type: json, optional: true}
      - {name: cost, type: "decimal(20,2)", optional: true}
    checks:
      - {kind: range, column: cost, min: 0, on_failure: quarantine}
assets:
  - name: bronze.vips
    columns: [{name: mail, attribute: person.email}]
"""
PEOPLE, ORDERS = "{{ ref('stg_people') }}", "{{ source('web', 'orders') }}"
NEW_ORDERS = "{% if is_incremental() %} where order_id > (select max(order_id) from {{ this }}) {% endif %}"


def ticket(number, sender, **more):
    return {"ticket": number, "from": {"address": sender}, **more}


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (("order_id", "buyer_id", "seller_id", "amount"), (5, 1, 2, 16)):
        book.active.append(row)
    book.create_sheet("Notes").append([f"Ask {EMAIL} (Quillfeather)"])
    book.save(content)
    return content.getvalue()


def build(root):
    lake = Workshop.start(root)
    lake.write("governance/all.yml", GOVERNANCE)
    lake.write("seeds/vips.csv", f"mail,perk\nada@example.com,tea\n{EMAIL},atlantis cruise\n")
    lake.model("stg_people", "select * replace (lower(trim(email)) as email) from {{ source('crm', 'people') }}")
    lake.model("towns", f"select town, count(*) as n, list(name) as names, now() as made from {PEOPLE} group by 1")
    lake.model(
        "hooked",
        f"select id, name from {PEOPLE}",
        materialized="table",
        post_hook="update {{ this }} set name = reverse(name)",
    )
    incremental = {"materialized": "incremental", "unique_key": "order_id"}
    joined = f"from {ORDERS} o left join {PEOPLE} b on b.id = o.buyer_id"
    lake.model(
        "sales", f"select order_id, amount, b.email, coalesce(b.town, '?') as town {joined} {NEW_ORDERS}", **incremental
    )
    lake.model("nameless", f"select order_id, amount, b.born {joined} {NEW_ORDERS}", materialized="incremental")
    two_roles = "b.email as buyer, b.name as buyer_name, s.email as seller, s.name as seller_name"
    lake.model(
        "deals",
        f"select order_id, {two_roles} {joined} join {PEOPLE} s on s.id = seller_id {NEW_ORDERS}",
        **incremental,
    )
    lake.model(
        "hashed",
        f"select sha1('salt' || email) as k, md5(email) as m, town from {PEOPLE}",
        materialized="incremental",
        unique_key="k",
    )
    lake.model(
        "ranked",
        f"select row_number() over (order by id) as n, name from {PEOPLE}",
        materialized="incremental",
        unique_key="n",
    )
    lake.write(
        "models/scored.py", "def model(dbt, session):\n    return dbt.ref('sales').project('*, amount * 2 as score')\n"
    )
    lake.write(
        "snapshots/history.sql",
        f"""
        {{% snapshot history %}} {{{{ config(unique_key='id', strategy='check', check_cols='all') }}}}
        select p.id, p.name, p.town, p.manager_email, m.name as manager
        from {PEOPLE} p left join {PEOPLE} m on m.email = p.manager_email {{% endsnapshot %}}""",
    )
    lake.write("landing/people/all.csv", f"{HEADER}{OTHERS}3,Zelda Quillfeather,{OLD_EMAIL},,Atlantis I,1953-03-14\n")
    lake.write("landing/orders/1.csv", "order_id,buyer_id,seller_id,amount\n1,1,3,1\n2,3,1,2\n3,2,1,4\n")
    copies = [{"mail": EMAIL, "name": "Z. Quillfeather"}, {"mail": "ada@example.com"}]
    tickets = [
        ticket(1, "ada@example.com", body=f"Fwd:\n{EMAIL.upper()}'s house in Atlantis", copies=copies, cost="COST"),
        ticket("bad", "bo@example.com", body="kept"),
        ticket(2, EMAIL, body="I am Quillfeather"),
        ticket("worse", EMAIL, body="Quillfeather again"),
        ticket(3, "bo@example.com", body="Write to xzelda@example.com or zelda@example.com.au"),
        ticket(4, EMAIL, body="Quillfeather, in quarantine", cost=-1),
        ticket(5, "bo@example.com", cost=-2),
    ]
    one_line = json.dumps(tickets).replace('"COST"', "1234567890123456.78").replace("@", "\\u0040")
    lake.write("landing/tickets/1.json.gz", gzip.compress(one_line.encode()))
    lake.publish()

    moved = OTHERS.replace("Ada Lund,ada@example.com,,Oslo", "Ada Lund,ada@example.com,,Bergen")
    hers = f"003,Zelda Quillfeather, {EMAIL.upper()} ,,Atlantis II,1953-03-14\n3,Quillfeather,has too few cells\n"
    lake.write("landing/people/all.csv", (HEADER + moved + hers).encode("utf-16"))
    lake.write("landing/orders/2.csv", "order_id,buyer_id,seller_id,amount\n4,3,2,8\n")
    lake.write("landing/orders/3.xlsx", workbook())
    lake.publish()
    lake.model("extra", f"select upper(name) as shouted from {PEOPLE}")
    lake.publish(env="dev")
    (root / "models/extra.sql").unlink()

    lake.write("landing/people/headless.csv", f"3,Zelda Quillfeather,{EMAIL},,Atlantis III,1953-03-14\n{OTHERS}")
    lake.write("landing/people/headless2.csv", f"3,Zelda Quillfeather,{EMAIL},Al,Atlantis III,1953-03-14\n{OTHERS}")
    lake.write(f"landing/tickets/{EMAIL}.json", f'[{{"ticket": 9, "note": "Quillfeather" oops "{EMAIL}"')
    lake.blocked()
    for delivery in lake.batches().batches[-3:]:
        lake.withdraw(delivery.batch)
    lake.write("tests/nobody.sql", f"select name from {PEOPLE}")
    lake.blocked()
    (root / "tests/nobody.sql").unlink()
    return lake


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return build(tmp_path_factory.mktemp("before") / "lake")


@pytest.fixture(scope="module")
def erased(before, tmp_path_factory):
    lake = before.copy(tmp_path_factory.mktemp("after") / "lake")
    lake.certificate = lake.erase("person", f"email={EMAIL.title()}", yes=True, reference="DSR-7")
    return lake


def test_the_plan_changes_nothing_and_says_what_the_erasure_does(before, erased):
    files = fingerprints(before)
    plan = before.erase("person", f"email={EMAIL}")
    assert fingerprints(before) == files
    assert (plan.status, plan.id, plan.verified) == ("planned", None, False)
    done = erased.certificate
    assert (plan.tables, plan.retired, plan.originals) == (done.tables, done.retired, done.originals)


def test_no_file_holds_anything_of_hers(before, erased):
    assert all(holders(before, text) for text in HERS)
    assert erased.certificate.unproven == ()
    assert erased.certificate.verified
    assert holders(erased, *HERS, "Quillfeather"[::-1], "zelda_example", f" {EMAIL} ", f"/{EMAIL}") == []


def test_the_certificate_is_kept_and_holds_nothing_of_hers(erased):
    (kept,) = erased.erasures().erasures
    assert kept == erased.certificate
    assert (kept.reference, kept.aliases, kept.proof) == ("DSR-7", 1, ("columns", "text"))
    assert "zelda" not in kept.model_dump_json().lower()
    assert {(each.kind, each.name) for each in kept.out_of_reach} >= {
        ("landing", "landing/people/all.csv"),
        ("landing", "landing/tickets/1.json.gz"),
        ("landing", "landing/orders/3.xlsx"),
        ("project", "seeds/vips.csv"),
        ("lineage", "gold.scored"),
        ("exports", "earlier exports and backups"),
    }
    assert "landing/orders/1.csv" not in [each.name for each in kept.out_of_reach]


def test_a_row_that_only_mentions_her_loses_just_those_cells(erased):
    assert erased.rows("select id, name, email, manager_email from silver.crm__people order by id") == [
        [1, "Ada Lund", "ada@example.com", None],
        [2, "Marsh, Bo", "bo@example.com", None],
        [4, "Cy Oake", "xzelda@example.com", "ada@example.com"],
    ]
    assert erased.rows("select ticket, body, copies ->> '$[*].mail', cost from silver.desk__tickets order by 1") == [
        [1, None, ["ada@example.com"], "1234567890123456.78"],
        [3, "Write to xzelda@example.com or zelda@example.com.au", None, None],
    ]
    payloads = erased.column("select _payload from bronze.desk__tickets")
    assert len(payloads) == 4
    assert "1234567890123456.78" in payloads[0]


def test_only_her_dead_letters_go(erased):
    assert erased.column("select raw ->> 'ticket' from governance.dead_letters order by 1") == ["5", "bad"]


def test_history_keeps_everyone_else(erased):
    assert erased.rows("select id, town, manager_email, manager from silver.history order by id, dbt_valid_from") == [
        [1, "Oslo", None, None],
        [1, "Bergen", None, None],
        [2, "Oslo", None, None],
        [2, "Oslo", None, None],
        [4, "Rome", "ada@example.com", "Ada Lund"],
    ]
    assert erased.column("select town from gold.hashed order by 1") == ["Bergen", "Oslo", "Rome"]
    assert erased.column("select name from gold.ranked where name is not null order by n") == [
        "Ada Lund",
        "Marsh, Bo",
        "Cy Oake",
    ]


def test_her_orders_stay_as_a_left_join_would_leave_them(erased):
    assert erased.rows("select order_id, amount, email, town from gold.sales order by 1") == [
        [1, 1, "ada@example.com", "Oslo"],
        [2, 2, None, "?"],
        [3, 4, "bo@example.com", "Oslo"],
        [4, 8, None, "?"],
        [5, 16, "ada@example.com", "Bergen"],
    ]
    assert erased.rows("select sum(amount), count(born) from gold.nameless") == [[31, 3]]
    assert erased.rows("select order_id, buyer_name, seller_name from gold.deals where order_id < 3 order by 1") == [
        [1, "Ada Lund", None],
        [2, None, "Ada Lund"],
    ]


def test_tables_are_worked_out_again_unless_their_sql_does_not_give_them(erased):
    assert erased.rows("select town, n from gold.towns order by 1") == [["Bergen", 1], ["Oslo", 1], ["Rome", 1]]
    assert erased.column("select name from gold.hooked order by id") == ["dnuL adA", "oB ,hsraM", "ekaO yC"]
    assert erased.rows("select sum(amount), count(email) from gold.scored") == [[31, 3]]
    assert erased.status().stale == ["gold.hooked", "gold.scored"]
    assert erased.column("select * from gold.extra order by 1", env="dev") == ["ADA LUND", "CY OAKE", "MARSH, BO"]


def test_old_releases_are_retired_and_say_why(erased):
    assert (erased.certificate.retired, erased.certificate.published) == ((1, 2, 3), {"prod": 4, "dev": 5})
    assert [release.id for release in erased.releases().releases] == [4]
    for ask in (lambda: erased.sql("select 1", release=2), lambda: erased.rollback(2)):
        with pytest.raises(Refusal, match="Release 2 was retired for good by erasure 1"):
            ask()


def test_an_outside_engine_reads_the_clean_tables(erased):
    catalog = SqlCatalog("onetruth", uri=f"sqlite:///{erased.root}/.onetruth/state.db")
    assert catalog.load_table("silver.crm__people").scan().to_arrow()["id"].to_pylist() == [1, 2, 4]
    assert catalog.load_table("bronze.crm__people").scan().to_arrow().num_rows == 3


def test_nothing_brings_her_back(erased, tmp_path):
    lake = erased.copy(tmp_path / "lake")
    rebuilt = lake.publish()
    assert {"gold.hooked", "gold.scored"} <= set(rebuilt.built)
    assert lake.value("select town from gold.sales where order_id = 1") == "Oslo"
    assert lake.status().stale == []

    hers = f"3,Zelda Quillfeather,new@example.com,,Atlantis,\n7,Quillfeather,{OLD_EMAIL.upper()},,Atlantis,\n"
    lake.write("landing/people/all.csv", f"{HEADER}{OTHERS}{hers}5,Di Ash,di@example.com,,Rome,\n")
    lake.write("landing/tickets/2.jsonl", json.dumps(ticket(6, EMAIL, body="Quillfeather")) + "\n")
    lake.write("landing/orders/copy.xlsx", (lake.root / "landing/orders/3.xlsx").read_bytes())
    assert "landing/people/all.csv holds what was erased: 2 rows kept out, and 1 blanked" in str(
        lake.publish().warnings
    )
    assert lake.column("select id from silver.crm__people order by 1") == [1, 2, 4, 5]
    assert holders(lake, *HERS) == []

    lake.edit("seeds/vips.csv", "tea", "coffee")
    assert "seeds/vips.csv brings back someone who was erased" in lake.blocked()
    assert holders(lake, *HERS) == []
