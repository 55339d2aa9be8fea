"""Two checkouts, each with its own .onetruth/, write and read one lake."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from projects import Shop
from pyiceberg.catalog.sql import SqlCatalog
from remote.servers import KEY, REGION, SECRET
from shared_lake import checkout

from onetruth import StorageError, UsageError
from onetruth.lake.leases import Lease
from onetruth.lake.store import Lake
from onetruth.state import releases
from onetruth.watch.watching import watch

HOLDERS = """
select pg_terminate_backend(pid, 10000) from (
    select distinct pid from pg_locks join pg_database on database = pg_database.oid
    where locktype = 'advisory' and datname = current_database()
) as holders
"""


def test_a_lake_begins_in_the_bucket_and_either_machine_goes_on(place, tmp_path):
    one = place.give_to(Shop.start(tmp_path / "one"))
    first, two = one.publish().release, checkout(one, tmp_path / "two")
    assert two.revenue() == 55
    assert two.run().status == "unchanged"

    two.deliver("refund", [], "11,1,-5.00,2026-01-01\n")
    assert "no_refunds" in two.blocked()
    assert one.revenue() == 55
    assert one.failures() == two.failures() and one.failures().failures[0].rows

    two.deliver("refund", [11])
    two.publish()
    assert (one.revenue(), one.revenue(release=first)) == (66, 55)
    one.rollback()
    assert two.revenue() == 55

    for project in (one, two):
        kept = [path for path in (project.root / ".onetruth").rglob("*") if path.is_file()]
        assert not [path for path in kept if path.read_bytes().startswith((b"PAR1", b"SQLite"))]
        assert not [path for path in kept if SECRET.encode() in path.read_bytes() or b"hunter2" in path.read_bytes()]
        assert (project.root / ".onetruth/.gitignore").read_text() == "*\n"


def test_icebergs_own_client_reads_the_published_tables(one, place):
    login = {"s3.access-key-id": KEY, "s3.secret-access-key": SECRET, "s3.region": REGION}
    url = place.state_url.replace("postgresql:", "postgresql+psycopg:")
    with SqlCatalog("onetruth", uri=url, **login, **{"s3.endpoint": place.s3.meta.endpoint_url}) as catalog:
        table = catalog.load_table("gold.sales")
        assert sum(table.scan().to_arrow()["amount"].to_pylist()) == 55
    assert table.metadata_location == one.releases().releases[0].tables["gold.sales"].metadata_location
    assert table.metadata_location.startswith(f"{place.location}/lake/gold/sales/")


def test_a_killed_run_frees_its_locks_and_two_at_once_publish_once(one, two):
    for project in (one, two):
        project.deliver("second", [11])
    with one.to_kill("run") as run:
        assert any(line.startswith(b"Building") for line in run.stderr)
        os.killpg(run.pid, signal.SIGKILL)
    assert two.revenue() == 55
    with ThreadPoolExecutor() as pool:
        outcomes = sorted(result.status for result in pool.map(Shop.run, (one, two)))
    assert outcomes == ["published", "unchanged"]
    assert (one.revenue(), two.value("select count(*) from bronze.web__orders")) == (66, 11)


def test_a_writer_that_lost_its_lock_neither_publishes_nor_collects(one, two, place, monkeypatch):
    def cut_off(step):
        if step.startswith("Publishing"):
            assert place.query(HOLDERS)

    one.deliver("second", [11])
    with pytest.raises(StorageError, match=r"held the \w+ lock in PostgreSQL was lost"):
        Shop(one.root, progress=cut_off).run()
    assert two.revenue() == 55

    before = place.objects("lake/")
    assert one.gc(dry_run=True).files

    def cut_off_while_collecting(lake):
        assert place.query(HOLDERS)
        return set()

    monkeypatch.setattr("onetruth.lake.garbage.leased_files", cut_off_while_collecting)
    with pytest.raises(StorageError, match="was lost"):
        one.gc()
    assert place.objects("lake/") == before


def test_garbage_collection_spares_another_machines_reader_and_the_neighbours(one, two, place):
    place.s3.put_object(Bucket=place.bucket, Key=f"{place.prefix}-other/lake/gold/x.parquet", Body=b"theirs")
    lake = Lake(two.root)
    lease, forgotten = Lease(lake), Lease(lake)
    old = releases.contents(lake.state, releases.current(lake.state, "prod")).assets
    sales, regions = (set(old[name].table.files) for name in ("gold.sales", "gold.regions"))
    forgotten.hold(regions)
    assert place.query(HOLDERS)  # as when their process is killed
    with closing(Lease(lake)) as living:
        living.hold(sales)
        one.deliver("second", [11])
        one.publish()
        assert one.gc(days=0, releases=1).expired == [1]
        assert sales <= place.objects() and not regions & place.objects()
    lease.close()
    forgotten.close()
    one.gc()
    assert not sales & place.objects()
    assert two.revenue() == 66
    assert place.query("select key from documents where kind = 'lease'") == []
    assert place.s3.head_object(Bucket=place.bucket, Key=f"{place.prefix}-other/lake/gold/x.parquet")


def test_a_machine_with_an_older_delivery_does_not_bring_it_back(one, two):
    one.deliver("first", range(1, 12))
    one.publish()
    result = two.run()
    assert any("first.csv is an earlier delivery" in warning for warning in result.warnings)
    assert two.revenue() == 66
    (two.root / "landing/orders/first.csv").touch()
    two.publish()
    assert one.revenue() == 55


def test_one_machine_watches_at_a_time(one, two):
    one.deliver("second", [11])
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch, Lake(one.root), stop, lambda _: None)
        try:
            while two.revenue() != 66:
                assert not watching.done(), watching.result()
                stop.wait(1)
            with pytest.raises(UsageError, match="Another `onetruth watch` is running on the lake at s3://"):
                watch(Lake(two.root), stop, lambda _: None)
        finally:
            stop.set()
