"""A person who is mastered from two sources, with a steward's decision, a relationship, checks and a share."""

import pytest
from erasure.traces import holders
from projects import Workshop

GOVERNANCE = """
entities:
  - name: person
    owner: sales
    attributes: [{name: email}, {name: name}, {name: phone}]
  - name: purchase
    asset: silver.web__orders
    attributes: [{name: amount}]
relationships:
  - {name: placed_by, from: purchase.customer, to: person.id, to_asset: silver.crm__people, inverse: placed}
masters:
  - entity: person
    sources:
      - {asset: silver.crm__people, id: id}
      - {asset: silver.stg_accounts, id: account, columns: {name: holder}}
    fields: {name: person_name, email: email, phone: phone}
sources:
  - name: crm.people
    path: landing/people/*
    mode: replace
    key: [id]
    columns:
      - {name: id, type: varchar}
      - {name: name, type: varchar}
      - {name: email, type: varchar}
      - {name: phone, type: varchar}
  - name: billing.accounts
    path: landing/accounts/*
    mode: replace
    key: [account]
    columns:
      - {name: account, type: varchar}
      - {name: holder, type: varchar}
      - {name: email, type: varchar}
      - {name: phone, type: varchar}
      - {name: debt, type: integer}
    checks:
      - {kind: range, column: debt, min: 0, on_failure: quarantine}
  - name: web.orders
    path: landing/orders/*
    key: [order_id]
    columns: [{name: order_id, type: integer}, {name: customer, type: varchar}, {name: amount, type: integer}]
products:
  - {name: contacts, owner: sales, assets: [gold.contacts]}
roles:
  - {name: partner, read: ["product:contacts"]}
users:
  - {name: agency, roles: [partner]}
shares:
  - {name: mailing, recipient: agency, products: [contacts]}
"""
PEOPLE = """id,name,email,phone
c1,Ada Lund,ada@example.com,+47 2200 1001
c2,Bo Marsh,bo@example.com,+47 2200 2002
crmzq,Zelda Quillfeather,zelda@example.com,+47 2200 3953
c4,Cy Oake,cy@example.com,+47 2200 4004
"""
ACCOUNTS = """account,holder,email,phone,debt
a1,Ada Lund,ada@example.com,+47 2200 1001,1
acctzq1,Zelda Quillfeather,,+47 2200 3953,2
acctzq2,Z. Atlantis,maiden@example.com,+47 9911 7788,3
acctzq3,Zelda Quillfeather,zelda@example.com,,-4
a5,Di Ash,di@example.com,+47 2200 5005,-5
a6,B. Birch,birch@example.com,+47 9900 6006,6
a7,Cy Oake,oak@example.org,+47 8100 7007,7
a8,Cy Oake,oak@example.org,+47 2200 4004,8
a9,Cyril Oake,cy2@example.com,,9
"""
HERS = ("zelda", "quillfeather", "atlantis", "maiden@", "2200 3953", "22003953", "9911 7788", "acctzq")


@pytest.fixture(scope="module")
def erased(tmp_path_factory):
    lake = Workshop.start(tmp_path_factory.mktemp("mastered") / "lake")
    lake.write("governance/all.yml", GOVERNANCE)
    lake.model("stg_accounts", "select * from {{ source('billing', 'accounts') }}")
    lake.model("contacts", "select golden_id, name, email, phone from {{ source('master', 'person') }}")
    lake.write(
        "snapshots/golden_history.sql",
        """{% snapshot golden_history %} {{ config(unique_key='golden_id', strategy='check', check_cols='all') }}
        select * from {{ source('master', 'person') }} {% endsnapshot %}""",
    )
    lake.write("landing/people/all.csv", PEOPLE)
    lake.write("landing/accounts/all.csv", ACCOUNTS)
    lake.write("landing/orders/1.csv", "order_id,customer,amount\n1,c1,1\n2,crmzq,2\n")
    lake.publish()
    lake.steward_merge(["silver.crm__people:crmzq", "silver.stg_accounts:acctzq2"], force=True)
    lake.steward_merge(["silver.crm__people:c2", "silver.stg_accounts:a6"], force=True)
    lake.publish()
    lake.share_export("mailing", lake.root.parent / "out", format="csv")
    lake.token_create("agency", note="asked for by zelda@example.com")
    lake.sql("select * from gold.contacts where email = 'zelda@example.com'", "agency")
    lake.write(".onetruth/review/lake/.onetruth/lake/originals/left", PEOPLE)
    lake.xref = lake.rows("select source_id, golden_id from silver.master__person_xref order by 1")
    assert all(holders(lake, text) for text in HERS if text != "22003953")
    lake.certificate = lake.erase("person", "email=zelda@example.com", yes=True)
    return lake


def test_the_records_that_were_matched_with_hers_go_too(erased):
    assert (erased.certificate.verified, erased.certificate.matched) == (True, 2)
    assert holders(erased, *HERS) == []
    assert [each.name for each in erased.certificate.out_of_reach if each.kind == "share"] == [
        "agency, by the share mailing"
    ]


def test_a_plan_names_the_golden_record_that_waits_for_a_steward(erased):
    plan = erased.erase("person", "email=cy@example.com")
    assert [each.name for each in plan.out_of_reach if each.kind == "matched"] == [dict(erased.xref)["a7"]]


def test_her_id_stays_only_where_an_unmapped_column_refers_to_it(erased):
    assert {path.split("/")[3] for path in holders(erased, "crmzq") if "master" in path or "history" in path} == set()
    assert erased.value("select sum(amount) from silver.web__orders") == 3


def test_everyone_else_keeps_their_golden_id_and_decisions(erased, tmp_path):
    lake = erased.copy(tmp_path / "lake")
    others = [row for row in erased.xref if "zq" not in row[0]]
    for _ in range(2):
        assert lake.rows("select source_id, golden_id from silver.master__person_xref order by 1") == others
        assert lake.column("select name from gold.contacts order by 1") == ["Ada Lund", "Bo Marsh", *["Cy Oake"] * 2]
        assert lake.value("select count(*) from silver.golden_history where email is null") == 0
        assert len(lake.steward_log().decisions) == 2
        assert lake.column("select raw ->> 'account' from governance.dead_letters") == ["a5"]
        lake.write("landing/people/all.csv", PEOPLE + "\n")
        lake.write("landing/accounts/all.csv", ACCOUNTS + "\n")
        lake.run()
    assert lake.status().stale == []
    assert holders(lake, *HERS) == []
