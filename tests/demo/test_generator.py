import hashlib
import io
import os
import sys

import openpyxl
from demo.running import run

from onetruth.demo.deliveries.systems import deliveries
from onetruth.demo.world.invention import invent_world

DIGEST = """
import hashlib
from onetruth.demo.deliveries.systems import deliveries
from onetruth.demo.world.invention import invent_world
print(hashlib.sha256(repr(deliveries(invent_world())).encode()).hexdigest())
"""


def test_another_process_in_another_time_zone_generates_the_same_bytes():
    elsewhere = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Pacific/Auckland", "LC_ALL": "C"}
    here = hashlib.sha256(repr(deliveries(invent_world())).encode()).hexdigest()
    assert run(sys.executable, "-c", DIGEST, env=elsewhere).stdout.strip() == here


def test_another_seed_changes_every_delivery():
    usual, other = deliveries(invent_world()), deliveries(invent_world(seed=2))
    assert usual.keys() == other.keys()
    assert [path for path in usual if usual[path] == other[path]] == []


def test_every_address_is_at_a_domain_kept_for_examples():
    people = invent_world().people
    assert len({person.email for person in people if person.email.endswith(".example.com")}) == len(people) > 0


def test_another_reader_opens_the_workbook():
    world = invent_world()
    book = openpyxl.load_workbook(io.BytesIO(deliveries(world)["landing/billing/accounts.xlsx"]))
    limits = [row[-1] for row in book["Accounts"].iter_rows(min_row=5, values_only=True)]
    assert sorted(limits) == sorted(company.credit_limit for company in world.companies)
