"""Each kind of damage is done to a real lake, and each remedy is then followed."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pyarrow.parquet
import pytest
from paper import Paper

from onetruth.cli.app import main
from onetruth.config import extras
from onetruth.errors import StorageError
from onetruth.lake.store import Lake
from onetruth.state import releases


def faults(project, **options):
    found = project.doctor(**options)
    wrong = [each for each in found.checks if each.status == "fault"]
    assert found.healthy == (not wrong)
    return wrong


def table_of(shop, name):
    state = Lake(shop.root).state
    return releases.contents(state, releases.current(state, "prod")).assets[name].table


def stored(shop, file):
    return shop.root / ".onetruth" / file


def in_state(shop, statement):
    with closing(sqlite3.connect(stored(shop, "state.db"))) as connection, connection:
        connection.execute(statement)


def follow(shop, fault):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
        patch.setattr(
            sys, "argv", ["onetruth", "-C", str(shop.root), *fault.remedy.rpartition(": onetruth ")[2].split()]
        )
        main()
    assert ending.value.code == 0 or fault.remedy.endswith("--fix")


def test_a_copy_has_moved_until_that_is_mended(built_shop, tmp_path):
    shop = built_shop.copy(tmp_path / "copy")
    assert [each.check for each in shop.doctor().checks if each.status != "ok"] == ["pointers"]
    assert "new place" in shop.doctor(fix=True).fixes[0]
    assert faults(shop) == []


def test_a_sound_lake_has_no_fault_and_is_left_as_it_is(built_shop):
    def files():
        return {file: file.read_bytes() for file in stored(built_shop, "lake").rglob("*") if file.is_file()}

    before, done = files(), built_shop.call("doctor", "--full", "--json")
    checks = {each["check"]: each["status"] for each in json.loads(done.stdout)["checks"]}
    assert checks == dict.fromkeys(("install", "project", "state", "files", "pointers", "erasures"), "ok")
    assert (done.returncode, files()) == (0, before)


def fewer_rows(file):
    pyarrow.parquet.write_table(pyarrow.parquet.read_table(file).slice(1), file)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda file: file.unlink(), "is missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:-20]), "is cut short or damaged"),
        (fewer_rows, "is not the file that was written"),
    ],
)
def test_a_harmed_file_is_named_with_its_table_and_release(shop, harm, words):
    harm(file := stored(shop, table_of(shop, "gold.regions").files[0]))
    assert [each.message for each in faults(shop)] == [f"{file} {words} (gold.regions, in release 1)."]


def test_a_lost_model_is_built_again_and_the_release_that_lost_it_expires(shop):
    stored(shop, table_of(shop, "gold.regions").files[0]).unlink()
    with pytest.raises(StorageError, match=r"is missing or damaged\. See: onetruth doctor"):
        shop.revenue()
    done = shop.call("doctor")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "Found 1 fault.")
    follow(shop, *faults(shop))
    follow(shop, *faults(shop))
    assert (faults(shop), shop.revenue()) == ([], 55)


def test_damage_behind_a_sound_footer_takes_a_full_reading(shop):
    file = stored(shop, table_of(shop, "gold.sales").files[0])
    file.write_bytes(b"PAR1" + bytes(40) + file.read_bytes()[44:])
    next(stored(shop, "lake/originals").iterdir()).write_text("other bytes")
    assert faults(shop) == []
    data, original = faults(shop, full=True)
    assert "damaged (gold.sales" in data.message and "has changed" in original.message


def test_a_changed_value_that_still_decodes_fails_its_checksum(shop):
    names = ("bronze.web__orders", "silver.web__orders", "gold.sales")
    files = [stored(shop, table_of(shop, name).files[0]) for name in names]
    for file in files:
        # The greatest date in the footer: a reader would skip the rows after the wrong one.
        day = b"2026-01-11" if "bronze" in file.parts else (20464).to_bytes(4, "little")
        before, found, after = file.read_bytes().rpartition(day)
        file.write_bytes(before + bytes([found[0] ^ 1]) + found[1:] + after)
        assert pyarrow.parquet.read_table(file).num_rows == 10
    assert faults(shop) == []
    told = [each.message.partition(" (")[0] for each in faults(shop, full=True)]
    assert told == [f"{file} has changed since it was stored" for file in sorted(files)]


def test_a_link_out_of_the_lake_stops_what_would_miss_its_files(shop, tmp_path):
    (link := stored(shop, "lake/originals")).symlink_to(link.rename(tmp_path / "larger disk"))
    assert f"{link} is a link" in faults(shop)[0].message
    with pytest.raises(StorageError, match="is a link"):
        shop.erase("person", "email=ada@example.com", yes=True)
    with pytest.raises(StorageError, match="is a link"):
        shop.lake_backup(tmp_path / "backup")
    assert shop.erasures().erasures == []


@pytest.mark.parametrize("layer", ["bronze", "silver"])
def test_a_batch_that_has_lost_rows_is_read_again(shop, layer):
    fewer_rows(stored(shop, table_of(shop, f"{layer}.web__orders").files[0]))
    (shop.root / "landing/orders/first.csv").unlink()
    assert "has 9 rows, and 10 were recorded" in faults(shop)[0].message
    for step in ("doctor --fix", "run", "gc --days 0 --releases 1", "doctor --fix")[: 4 if layer == "bronze" else 3]:
        (fault,) = faults(shop)
        assert fault.remedy.endswith(f": onetruth {step}")
        follow(shop, fault)
    assert (faults(shop), shop.revenue(), shop.value(f"select count(*) from {layer}.web__orders")) == ([], 55, 10)


def test_metadata_and_pointers_are_made_again_from_the_state(shop):
    stored(shop, table_of(shop, "gold.sales").metadata).write_text("{")
    next(stored(shop, table_of(shop, "gold.regions").metadata).parent.glob("*-m0.avro")).unlink()
    in_state(shop, "update iceberg_tables set metadata_location = 'elsewhere' where table_name = 'sales'")
    in_state(shop, "delete from iceberg_tables where table_name = 'web__orders' and table_namespace = 'bronze'")
    found = faults(shop)
    assert [each.remedy.endswith("doctor --fix") for each in found] == [True] * 3
    assert "at onetruth.bronze.web__orders and onetruth.gold.sales." in found[-1].message
    assert (len(shop.doctor(fix=True).fixes), faults(shop)) == (3, [])


@pytest.mark.parametrize(
    ("harm", "check", "words"),
    [
        (lambda shop: shutil.rmtree(stored(shop, "lake/catalogs")), "files", "(a Catalog, in release 1)"),
        (lambda shop: in_state(shop, "update alembic_version set version_num = 'z'"), "state", "Upgrade onetruth"),
        (lambda shop: in_state(shop, "delete from asset_versions"), "state", "name a record that is gone"),
        (lambda shop: stored(shop, "state.db").write_text("x" * 999), "state", "not a database"),
        (lambda shop: stored(shop, "state.db").unlink(), "state", "no state database"),
        (lambda shop: stored(shop, "erasing.json").write_text("{"), "erasures", "is damaged"),
        (lambda shop: shop.write("governance/x.yml", "rols: []"), "project", 'Did you mean "roles"'),
    ],
)
def test_other_faults_are_told_by_their_check(shop, harm, check, words):
    harm(shop)
    (fault,) = faults(shop)
    assert (fault.check, words in fault.message) == (check, True), fault


def test_an_erasure_that_was_cut_off_is_a_fault(shop, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("onetruth.erasure.erasing.close_journal", lambda *_: 1 / 0)
        shop.erase("person", "email=ada@example.com", yes=True)
    (fault,) = faults(shop)
    assert fault.remedy.endswith("onetruth erase --resume")
    shop.erase(resume=True)
    assert faults(shop, full=True) == []


def test_what_the_project_needs_of_the_machine(project, monkeypatch):
    project.source("web.clicks", {"id": "bigint"}, kind="kafka", path=None, kafka={"topic": "t", "brokers_env": "NO_B"})
    monkeypatch.setitem(extras.MODULES, "kafka", ("not_installed",))
    monkeypatch.setattr("onetruth.doctor.install.requirements", lambda _: ["duckdb<1"])
    old, extra = faults(project)
    assert old.message.startswith("onetruth needs duckdb<1, and 2.") and old.remedy.endswith(" 'duckdb<1'")
    assert (extra.message, "confluent-kafka" in extra.remedy) == ("web.clicks needs the kafka extra.", True)
    assert any("are not set: NO_B" in each.message for each in project.doctor().checks)
    assert not (project.root / ".onetruth").exists()


def test_attached_artifacts_are_read(tmp_path):
    paper = Paper(tmp_path)
    assert "target tells of 2 assets." in [each.message for each in paper.doctor().checks]
    (tmp_path / "target/manifest.json").write_text("{")
    assert "manifest.json" in faults(paper)[0].message
