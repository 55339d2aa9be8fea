"""Forty micro-batches, landed as `watch` lands them. Batch n has person n, and a row that the contract rejects."""

import json

import pyarrow as pa
import pytest
from projects import Workshop
from pyarrow import parquet
from pyiceberg.table import StaticTable
from watch.landed import as_landed

from onetruth.config.governance import load_governance
from onetruth.config.settings import Retention, Settings
from onetruth.ingest.live.feed import Feed, Records
from onetruth.lake import packs
from onetruth.lake.garbage import collect
from onetruth.lake.store import Lake
from onetruth.state import pointers
from onetruth.watch.lander import Lander

COUNT = 40
PEOPLE = {
    "name": "crm.people",
    "kind": "kafka",
    "kafka": {"brokers_env": "NO_BROKERS", "topic": "people"},
    "mode": "append",
    "expect": {"max_rejected": 1},
    "columns": [
        {"name": "id", "type": "integer"},
        {"name": "email", "type": "varchar", "attribute": "person.email"},
        {"name": "age", "type": "integer"},
    ],
}
PERSON = {"name": "person", "key": ["email"], "attributes": [{"name": "email", "sensitivity": ["pii_direct"]}]}
TABLES = ("bronze.crm__people", "silver.crm__people", "governance.dead_letters")


@pytest.fixture(scope="module", autouse=True)
def _no_broker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("onetruth.ingest.live.following.follower_of", lambda source: None)
        yield


@pytest.fixture(scope="module")
def streamed(tmp_path_factory, _no_broker):
    project = Workshop.start(tmp_path_factory.mktemp("streamed") / "project")
    project.write("governance/people.yml", {"sources": [PEOPLE], "entities": [PERSON]})
    project.model("people", "select id, email from {{ source('crm', 'people') }}")
    Lake(project.root).ensure_state()
    stream(project, range(1, COUNT + 1))
    landed = files(project)
    project.publish()
    assert files(project) == landed, "a run packs again what watch has packed"
    return project


@pytest.fixture
def project(streamed, tmp_path):
    copy = streamed.copy(tmp_path / "project")
    copy.releases()  # which settles it in its new place
    return copy


def stream(project, numbers, shows=True, **more):
    lander = Lander(project.root, load_governance(project.root).source("crm.people"), Settings(), lambda _: None)
    for number in numbers:
        payloads = [
            json.dumps({"id": number, "email": f"p{number}@example.com", "age": age, **more}) for age in (30, "old")
        ]
        rows = pa.table({"line": [1, 2], "payload": payloads, "fault": pa.nulls(2, pa.string())})

        def step(intake, rows=rows):
            with Feed(intake, lander.source) as feed:
                feed.add(Records(rows, "people"))
                return feed.commit() if shows else feed.commit()[:0]

        lander.round(step)


def files(project):
    live = pointers.live(Lake(project.root).state, "prod")
    return {name: live[name].files for name in (TABLES[0], TABLES[2])}


def counts(project):
    found = [project.value(f"select count(*) from {name}") for name in TABLES]
    live = pointers.live(Lake(project.root).state, "prod")
    assert [live[TABLES[0]].rows, live[TABLES[2]].rows] == found[::2]
    return found


def test_tables_name_few_files_and_hold_every_row_in_order(streamed):
    assert [len(each) for each in files(streamed).values()] == [2 + 8, 2 + 8]
    assert counts(streamed) == [2 * COUNT, COUNT, COUNT]
    assert len(streamed.sql("select 1 from bronze.crm__people").receipt.batches) == COUNT
    silver = StaticTable.from_metadata(streamed.releases().releases[0].tables[TABLES[1]].metadata_location).scan()
    assert len(list(silver.plan_files())) == 10
    assert silver.to_arrow()["id"].to_pylist() == list(range(1, COUNT + 1))


def test_a_packed_batch_is_withdrawn_and_a_new_contract_applies_after_a_collection(project):
    project.gc(days=0, releases=1)
    project.withdraw(3)
    project.publish()
    assert counts(project) == [2 * COUNT - 2, COUNT - 1, COUNT - 1]
    assert project.column("select id from gold.people order by id") == [n for n in range(1, COUNT + 1) if n != 3]
    assert project.value("select count(*) from silver.crm__people", release=1) == COUNT

    project.write(
        "governance/people.yml", {"sources": [PEOPLE | {"columns": PEOPLE["columns"][:2]}], "entities": [PERSON]}
    )
    project.publish()
    project.gc(days=0, releases=1)
    assert counts(project) == [2 * COUNT - 2, 2 * COUNT - 2, 0]
    assert len(list(project.root.glob(".onetruth/lake/*/*/data/pack-*"))) == 4


def test_an_erasure_reaches_into_the_packs(project):
    project.gc(days=0, releases=1)
    assert project.erase("person", "email=p3@example.com", yes=True).verified
    assert counts(project) == [2 * COUNT - 2, COUNT - 1, COUNT - 1]
    stream(project, [3, COUNT + 1])
    project.publish()
    assert counts(project) == [2 * COUNT, COUNT, COUNT] and len(files(project)[TABLES[0]]) < 16
    for file in project.root.glob(".onetruth/lake/*/*/data/*.parquet"):
        assert "p3@example.com" not in str(parquet.read_table(file).to_pylist()), file


def test_a_batch_that_a_kill_left_unshown_is_shown_with_the_next(project):
    stream(project, [41], shows=False)
    stream(project, [42])
    stream(project, [43], city="Oslo")
    assert len(as_landed(project, TABLES[0])) == 2 * 43
    assert project.column("select column_name from governance.schema_drift_events") == ["city"]
    collect(Lake(project.root), Retention(), False, lambda _: None, keeps_waiting=True)
    typed = project.rows("select batch_id, run_id from governance.dead_letters where batch_id > 41")
    project.publish()
    assert project.rows("select batch_id, run_id from governance.dead_letters where batch_id > 41") == typed
    assert counts(project) == [2 * 43, 43, 43]


def test_packing_one_file_at_a_time_gives_what_packing_all_does(project, monkeypatch):
    lake, table = Lake(project.root), pointers.live(Lake(project.root).state, "prod")[TABLES[0]]
    monkeypatch.setattr(packs, "PARTS", 3)
    monkeypatch.setattr(packs, "_FEW", 5)
    monkeypatch.setattr(packs, "write_parquet", lambda database, query, columns, path: path.touch())
    own, so_far = packs.unpacked(lake, table.files), []
    for count, file in enumerate(own, 1):
        so_far = packs.packed(lake, lambda: None, TABLES[0], table.columns, [*so_far, file])
        assert so_far == packs.packed(lake, lambda: None, TABLES[0], table.columns, own[:count])
        assert packs.unpacked(lake, so_far) == own[:count]
    assert len(so_far) == 4  # 27 + 9 + 3 + 1
