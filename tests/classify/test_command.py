import json

import pytest
from projects import Workshop

from onetruth.errors import UsageError

GOVERNANCE = """\
entities:
  - name: person
    attributes:
      - {name: email, sensitivity: [pii_direct]}
sources:
  - name: crm.people  # from the CRM
    path: landing/people/*
    columns:
      - {name: id, type: bigint}
      - {name: contact, type: varchar}  # whatever they gave us
      - {name: phone, type: varchar}
      - {name: c4, type: varchar}
  - name: web.events
    path: landing/events/*
    columns:
      - {name: id, type: bigint}
      - {name: zip, type: varchar}
      - {name: note, type: varchar}
"""
SECRETS = ("ada@example.com", "7946", "DE89370400440532013000", "109.249", "Quill")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Workshop.start(tmp_path_factory.mktemp("classify") / "project")
    project.write("governance/all.yml", GOVERNANCE)
    header = 'id,contact,phone,c4,"pay ""to"""\n'
    project.write("landing/people/a.csv", header + "1,ada@example.com,+44 20 7946 0261,Quill,DE89370400440532013000\n")
    event = {"id": 1, "zip": "N1", "note": "sent on by ada@example.com", "client": {"ip": "109.249.185.68"}}
    project.write("landing/events/a.jsonl", json.dumps(event))
    people = "{{ source('crm', 'people') }}"
    project.model("stg_people", f"select id, lower(contact) as email, phone, c4 as last_name from {people}")
    project.write("seeds/staff.csv", 'name,extra\nAda Quill,"{""ssn"": ""x""}"\n')
    project.write("seeds/days.csv", "id,day\n1,1980-01-02\n")
    project.model("int_births", "select day as born from {{ ref('stg_people') }} join {{ ref('days') }} using (id)")
    project.publish()
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "project")


def test_each_tag_is_proposed_once_and_without_values(built):
    shown = built.call("classify", "--json")
    assert {each["name"]: (each["kind"], each["attribute"]) for each in json.loads(shown.stdout)["proposals"]} == {
        "bronze.crm__people.pay_to": ("iban", None),
        "bronze.staff.extra.ssn": ("national_id", None),
        "bronze.staff.name": ("person_name", None),
        "bronze.web__events._payload.client.ip": ("ip_address", None),
        "silver.crm__people.c4": ("person_name", None),
        "silver.crm__people.contact": ("email", "person.email"),
        "silver.crm__people.phone": ("phone", None),
        "silver.int_births.born": ("birth_date", None),
        "silver.web__events.note": ("email", None),
        "silver.web__events.zip": ("postcode", None),
    }
    assert not any(secret in shown.stdout + shown.stderr for secret in SECRETS)


def test_accepted_tags_are_written_in_place_and_flow_on(project):
    assert len(project.classify(accept=True).accepted) == 10
    written = (project.root / "governance/all.yml").read_text()
    assert "{name: contact, type: varchar, attribute: person.email}  # whatever they gave us" in written
    assert "{name: phone, type: varchar, sensitivity: [pii_direct]}\n" in written
    assert project.classify().proposals == ()
    project.publish()
    columns = project.lineage().columns
    assert [columns[f"silver.stg_people.{name}"].tags for name in ("id", "email")] == [(), ("pii_direct",)]
    assert columns["bronze.staff.extra"].tags == ("pii_direct",)


def test_a_declined_proposal_stays_declined_also_downstream(project):
    project.classify("silver.crm__people.phone", decline=True, reason="A switchboard.")
    project.classify("bronze.web__events._payload.client.ip", decline=True)
    assert (
        (project.root / "governance/declined.yml")
        .read_text()
        .startswith("declined:\n  - name: silver.crm__people.phone\n    kinds: [phone]\n    reason: A switchboard.\n")
    )
    assert not {"phone", "ip_address"} & {proposal.kind for proposal in project.classify(accept=True).accepted}


def test_subjects_narrow_it_down(built):
    assert [proposal.column for proposal in built.classify("staff").proposals] == ["extra.ssn", "name"]
    assert {proposal.asset for proposal in built.classify("silver.w*").proposals} == {"silver.web__events"}
    with pytest.raises(UsageError, match="Name what to decline"):
        built.classify(decline=True)
    with pytest.raises(UsageError, match='Did you mean "name"'):
        built.classify("staff.nam")
