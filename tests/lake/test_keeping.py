"""Garbage collection, and projects that move."""

import shutil
from contextlib import closing

import pytest
from projects import Shop
from pyiceberg.table import StaticTable

from onetruth import UsageError
from onetruth.lake.leases import Lease
from onetruth.lake.store import Lake


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_gc_keeps_what_retention_and_readers_hold_and_nothing_else(shop):
    lake = Lake(shop.root)
    old = [path.relative_to(lake.root).as_posix() for path in lake.root.glob("lake/gold/sales/data/*")]
    shop.deliver("first", range(1, 12))
    shop.publish()
    assert (shop.gc().expired, shop.revenue(release=1)) == ([], 55)

    shop.write("onetruth.yml", "retention: {days: 0, releases: 1}")
    assert (shop.gc(dry_run=True).expired, shop.revenue(release=1)) == ([1], 55)
    with closing(Lease(lake)) as reader:
        reader.hold(old)
        assert shop.gc().expired == [1]
        assert [lake.path(file).exists() for file in old] == [True]
    assert (shop.gc().files, lake.path(old[0]).exists()) == (1, False)
    with pytest.raises(UsageError, match="expired"):
        shop.revenue(release=1)

    shop.withdraw("landing/orders/first.csv")
    shop.publish()
    assert shop.revenue() == 55, "Bronze still had the superseded batch"


def test_gc_follows_no_link_out_of_its_folder(shop, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/keep.parquet").write_text("mine")
    (shop.root / ".onetruth/lake/link").symlink_to(tmp_path / "mine")
    shop.gc(days=0)
    assert (tmp_path / "mine/keep.parquet").read_text() == "mine"


def test_a_copy_never_writes_into_the_original(shop, tmp_path):
    shop.run()
    before = contents(shop.root)
    copy = shop.copy(tmp_path / "copy")
    copy.deliver("second", [11])
    copy.publish()
    copy.gc(days=0, releases=1)
    assert contents(shop.root) == before
    assert (shop.revenue(), copy.revenue()) == (55, 66)


def test_a_moved_project_reads_at_once_and_repairs_its_iceberg_paths(shop, tmp_path):
    shop.run()
    moved = Shop(shutil.move(shop.root, tmp_path / "it's {{ moved }} é"))
    assert moved.revenue() == 55
    location = moved.releases().releases[0].tables["gold.sales"].metadata_location
    files = [task.file.file_path for task in StaticTable.from_metadata(location).scan().plan_files()]
    assert [file.startswith(str(moved.root)) for file in files] == [True]
    moved.deliver("second", [11])
    moved.publish()
    assert moved.revenue() == 66
