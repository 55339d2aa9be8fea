"""People who are easily taken for the subject, and the places where the subject is easily missed."""

import json

import pytest
from erasure.traces import holders
from projects import Workshop

from onetruth.errors import Refusal

GOVERNANCE = """
entities:
  - name: person
    key: [email]
    attributes: [{name: email}, {name: name}, {name: born}, {name: phone}, {name: account}]
sources:
  - name: crm.people
    path: landing/people/*
    mode: replace
    key: [id]
    columns:
      - {name: id, type: varchar}
      - {name: name, type: varchar, attribute: person.name}
      - {name: email, type: varchar, attribute: person.email}
      - {name: born, type: date, attribute: person.born}
      - {name: town, type: varchar}
  - name: app.accounts
    path: landing/accounts/*
    key: [account]
    columns:
      - {name: account, type: varchar, attribute: person.account}
      - {name: email, type: varchar, attribute: person.email}
  - name: web.visits
    path: landing/visits/*
    mode: replace
    key: [visit]
    columns: [{name: visit, type: integer}, {name: person_id, type: varchar}]
  - name: web.orders
    path: landing/orders/*
    key: [order_id]
    columns:
      - {name: order_id, type: integer}
      - {name: buyer_email, type: varchar, attribute: person.email, on_erase: blank}
      - {name: buyer_name, type: varchar, attribute: person.name}
      - {name: phone, type: varchar, attribute: person.phone}
      - {name: seller_email, type: varchar, attribute: person.email, on_erase: blank}
      - {name: seller_name, type: varchar, attribute: person.name}
      - {name: lines, type: json, optional: true}
  - name: desk.tickets
    path: landing/tickets/*
    columns:
      - {name: sender, type: varchar, attribute: person.email}
      - {name: body, type: varchar}
"""
TESTS = """
models:
  - name: visits
    columns:
      - name: person_id
        data_tests: [{relationships: {name: visitor_is_known, arguments: {to: "source('crm', 'people')", field: id}}}]
  - name: orders
    columns:
      - {name: buyer_email, data_tests: [{not_null: {name: has_a_buyer}}]}
      - {name: order_id, data_tests: [not_null]}
"""
HEADER = "id,name,email,born,town\n"
ALWAYS = (
    "aB,Di Oake,di@example.com,2001-03-04,Rome\n"
    "Ab,Ed Rook,ed@example.com,2002-03-04,Rome\n"
    "m1,Ann Marsh,ann@example.com,1960-01-01,Oslo\n"
    "m2,Mary Ann Marsh,mary_ann@example.com,1961-01-01,Oslo\n"
    "s1,Kit Elm,shop@example.com,1950-01-01,Oslo\n"
    "s2,Lu Fir,shop@example.com,1951-01-01,Oslo\n"
    "s3,Max Yew,shop@example.com,1952-01-01,Oslo\n"
    "t1,Jo Twin,jo1@example.com,1970-01-01,Oslo\n"
    "t2,Jo Twin,jo2@example.com,1971-01-01,Oslo\n"
)
FIRST = (
    "7,Ada Quillfeather,ada@example.com,1980-01-02,Atlantis\n"
    "8,Cy Lund,unknown,1990-11-12,Oslo\n"
    "9,Flo Ash,flo@example.com,1991-01-01,Oslo\n"
)
SECOND = (
    "7,Bo Birchwood,bo@example.com,1975-06-07,Bergen\n"
    "8,Cy Lund,cy@example.com,1990-11-12,Oslo\n"
    "9,Gil Stone,gil@example.com,1991-01-01,Oslo\n"
)
LINES = [
    {"sku": "mug", "name": "Blue mug", "quantity": 2, "gift_email": "ada@example.com", "gift_name": "Quillfeather"},
    {"sku": "pen", "quantity": 1},
]


def order(number, buyer, seller, **more):
    names = ("buyer_email", "buyer_name", "phone", "seller_email", "seller_name")
    return json.dumps({"order_id": number, **dict(zip(names, (*buyer, *seller), strict=True)), **more}) + "\n"


ADA, ED = ("ada@example.com", "Ada Quillfeather", "555-0101"), ("ed@example.com", "Ed Rook", "555-0102")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake = Workshop.start(tmp_path_factory.mktemp("people") / "lake")
    lake.write("governance/all.yml", GOVERNANCE)
    lake.write("models/tests.yml", TESTS)
    people, visits = "{{ source('crm', 'people') }}", "{{ source('web', 'visits') }}"
    lake.model("visits", f"select * from {visits}")
    lake.model(
        "orders", "select * from {{ source('web', 'orders') }}", materialized="incremental", unique_key="order_id"
    )
    for name, columns in {"visit_log": "p.name, p.town", "greetings": "'Dear ' || p.name as greeting"}.items():
        joined = f"select visit, {columns} from {visits} left join {people} p on p.id = person_id"
        lake.model(name, joined, materialized="incremental", unique_key="visit")
    lake.write(
        "snapshots/history.sql",
        f"""{{% snapshot history %}} {{{{ config(unique_key='id', strategy='check', check_cols='all') }}}}
        select id, name, town from {people} {{% endsnapshot %}}""",
    )
    lake.write("landing/people/all.csv", HEADER + ALWAYS + FIRST)
    lake.write("landing/accounts/1.csv", "account,email\nacct001xY,di@example.com\nacct001Xy,ed@example.com\n")
    lake.write("landing/visits/day.csv", "visit,person_id\n1,7\n2,aB\n3,Ab\n4,t1\n5,t2\n")
    lake.write("landing/orders/1.jsonl", order(1, ADA, ED[:2]) + order(2, ED, ADA[:2], lines=LINES))
    lake.write("landing/tickets/signup_ada@example.com.csv", "sender,body\nunknown,anonymous tip\n")
    lake.write("landing/tickets/mary_ann@example.com.csv", "sender,body\ned@example.com,Mary Ann Marsh rang\n")
    lake.write("landing/tickets/3.csv", "sender,body\ned@example.com,So did Ann Marsh\n")
    lake.write("notes/call-ada_example_com.txt", "Nothing to see")
    lake.publish()
    lake.write("landing/people/all.csv", HEADER + ALWAYS + SECOND)
    lake.write("landing/visits/day.csv", "visit,person_id\n6,7\n7,m2\n")
    lake.publish()
    return lake


@pytest.fixture
def lake(built, tmp_path):
    return built.copy(tmp_path / "lake")


def erase(lake, identifier, **options):
    done = lake.erase("person", identifier, yes=True, **options)
    assert (done.verified, done.unproven) == (True, ())
    return done


def left(done, kind):
    return [each.name for each in done.out_of_reach if each.kind == kind]


@pytest.fixture(scope="module")
def without_ada(built, tmp_path_factory):
    lake = built.copy(tmp_path_factory.mktemp("without") / "lake")
    lake.plan = lake.erase("person", "email=ada@example.com")
    lake.certificate = erase(lake, "email=ada@example.com")
    return lake


def test_whoever_got_her_key_stays(without_ada):
    lake = without_ada
    assert (lake.certificate.aliases, left(lake.certificate, "reassigned")) == (0, ["crm.people"])
    assert lake.column("select email from silver.crm__people where id = '7'") == ["bo@example.com"]
    assert lake.rows("select name, town from silver.history where id = '7'") == [["Bo Birchwood", "Bergen"]]


def test_history_loses_her_though_the_rows_that_it_joined_are_gone(without_ada):
    assert without_ada.rows(
        "from gold.visit_log join gold.greetings using (visit) where visit in (1, 2, 6) order by 1"
    ) == [
        [1, None, None, None],
        [2, "Di Oake", "Rome", "Dear Di Oake"],
        [6, "Bo Birchwood", "Bergen", "Dear Bo Birchwood"],
    ]
    assert holders(without_ada, "Quillfeather", "Atlantis", "1980-01-02", "555-0101") == []


@pytest.mark.parametrize("table", ["silver.web__orders", "gold.orders"])
def test_a_row_that_is_kept_loses_all_of_her_attributes_and_no_one_elses(without_ada, table):
    rows = without_ada.rows(
        f"select buyer_email, buyer_name, phone, seller_email, seller_name from {table} order by order_id"
    )
    assert rows == [[None, None, None, *ED[:2]], [*ED, None, None]]


def test_an_order_line_that_mentions_her_stays(without_ada):
    lines = without_ada.value("select cast(lines as varchar) from gold.orders where order_id = 2")
    assert json.loads(lines) == [LINES[0] | {"gift_email": None, "gift_name": None}, LINES[1]]


def test_her_address_goes_from_the_names_of_files(without_ada):
    assert holders(without_ada, "ada@example", "ada_example") == []
    for report in (without_ada.plan, without_ada.certificate):
        assert "ada@" not in report.model_dump_json()
        assert "ada_" not in report.model_dump_json()
        assert any(name.startswith("notes/erased_") for name in left(report, "project"))
    assert without_ada.value("select count(*) from silver.desk__tickets") == 3


def test_the_tests_that_will_fail_are_named_and_later_deliveries_are_screened_alike(without_ada, tmp_path):
    lake = without_ada.copy(tmp_path / "lake")
    assert without_ada.plan.failing_tests == without_ada.certificate.failing_tests
    assert [(each.asset, each.test, each.rows) for each in without_ada.plan.failing_tests] == [
        ("gold.orders", "has_a_buyer", 1)
    ]
    assert "has_a_buyer" in lake.call("erasures", "1").stdout
    assert "has_a_buyer" in lake.blocked()
    lake.edit("models/tests.yml", "{name: has_a_buyer}", "{name: has_a_buyer, config: {severity: warn}}")
    lake.write("landing/orders/2.jsonl", order(3, ADA, ED[:2]))
    lake.write("landing/tickets/2026-ADA@example.com_v2.csv", "sender,body\ned@example.com,later\n")
    lake.write("landing/people/all.csv", HEADER + ALWAYS + SECOND.replace("Bergen", "Narvik"))
    lake.publish()
    assert lake.rows("select buyer_name, phone, seller_name from gold.orders where order_id = 3") == [
        [None, None, "Ed Rook"]
    ]
    assert lake.value("select town from silver.crm__people where id = '7'") == "Narvik"
    assert lake.value("select count(*) from silver.desk__tickets") == 4
    assert holders(lake, "ada@example", "Quillfeather") == []
    assert len([each for each in lake.batches().batches if each.source == "desk.tickets"]) == 4


def test_whoever_had_his_key_before_stays(lake):
    done = erase(lake, "email=bo@example.com")
    assert [(each.test, each.rows) for each in done.failing_tests] == [("visitor_is_known", 1)]
    assert lake.rows("select name, town from silver.history where id = '7'") == [["Ada Quillfeather", "Atlantis"]]
    assert lake.column("select name from gold.visit_log where visit in (1, 6) order by visit") == [
        "Ada Quillfeather",
        None,
    ]
    assert lake.column("select buyer_email from gold.orders order by order_id") == [ADA[0], ED[0]]
    assert holders(lake, "Birchwood", "Bergen") == []


def test_a_record_that_may_be_either_persons_waits_for_a_choice(lake):
    with pytest.raises(Refusal, match=r"crm\.people has 1 record that may be theirs.*batch \d+, line 13.*--doubtful"):
        lake.erase("person", "email=flo@example.com", yes=True)
    assert lake.erasures().erasures == []
    assert lake.erase("person", "email=flo@example.com", doubtful="erase").aliases == 1
    assert left(erase(lake, "email=flo@example.com", doubtful="keep"), "doubtful") == ["crm.people"]
    assert lake.column("select name from silver.history where id = '9'") == ["Gil Stone"]


def test_a_placeholder_is_no_alias_and_a_freed_key_can_go_to_someone_else(lake):
    with pytest.raises(Refusal, match="stands in for a missing one"):
        lake.erase("person", "email=Unknown")
    with pytest.raises(Refusal, match="at least 3 different people"):
        lake.erase("person", "email=shop@example.com")
    assert lake.erase("person", "name=Kit Elm").aliases == 0
    assert erase(lake, "email=cy@example.com").aliases == 0
    assert holders(lake, "Cy Lund") == []
    assert lake.column("select body from silver.desk__tickets where sender = 'unknown'") == ["anonymous tip"]
    lake.write("landing/people/all.csv", HEADER + ALWAYS + SECOND.replace("cy@", "cy.new@"))
    lake.publish()
    assert holders(lake, "Cy Lund", "cy.new") == []
    lake.write(
        "landing/people/all.csv",
        HEADER + ALWAYS + SECOND.replace("Cy Lund,cy@example.com,1990", "Hal Moor,unknown,1992"),
    )
    lake.publish()
    assert lake.column("select name from silver.crm__people where id = '8'") == ["Hal Moor"]


def test_keys_that_differ_only_in_case_are_different_records(lake):
    with pytest.raises(Refusal, match="exactly as it is written"):
        lake.erase("person", "account=ACCT001XY")
    erase(lake, "account=acct001xY")
    for table in ("silver.crm__people", "silver.history"):
        assert lake.column(f"select name from {table} where id ilike 'ab'") == ["Ed Rook"]
    assert holders(lake, "Di Oake", "di@example") == []
    lake.write("landing/accounts/2.csv", "account,email\nacct001xY,new@example.com\nacct001XY,hal@example.com\n")
    lake.publish()
    assert lake.column("select email from silver.app__accounts order by 1") == ["ed@example.com", "hal@example.com"]
    assert lake.column("select name from silver.crm__people where id ilike 'ab'") == ["Ed Rook"]


def test_a_longer_name_is_someone_elses(lake):
    assert left(erase(lake, "name=Ann Marsh"), "namesake") == ["1 longer value"]
    lake.write("landing/people/all.csv", HEADER + ALWAYS + SECOND + "m3,Ann Marsh Jones,amj@example.com,,Oslo\n")
    lake.write("landing/tickets/4.csv", "sender,body\ned@example.com,Mary Ann Marsh again\n")
    lake.publish()
    for table in ("silver.crm__people", "silver.history"):
        assert lake.column(f"select name from {table} where id like 'm_' order by id") == [
            "Mary Ann Marsh",
            "Ann Marsh Jones",
        ]
    bodies = lake.column("select body from silver.desk__tickets where sender like 'ed%' order by 1")
    assert bodies == ["Mary Ann Marsh again", "Mary Ann Marsh rang", None]
    assert lake.value("select greeting from gold.greetings where visit = 7") == "Dear Mary Ann Marsh"
    assert "landing/tickets/mary_ann@example.com.csv" in str(lake.batches())


def test_history_that_cannot_tell_two_namesakes_apart_is_left_and_named(lake):
    assert left(erase(lake, "email=jo1@example.com"), "namesake") == ["gold.greetings", "gold.visit_log"]
    assert lake.value("select name from gold.visit_log where visit = 5") == "Jo Twin"
