"""A killed run, a full disk and two runs at once lose nothing and never show half a release."""

import os
import resource
import signal
import subprocess

import pytest

from onetruth import StorageError
from onetruth.state import releases


def start(shop):
    return subprocess.Popen(shop.command("run"), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


@pytest.mark.parametrize("step", [b"Landing", b"Applying", b"Building", b"Storing", b"Publishing"])
def test_a_run_killed_at_any_step_shows_all_or_nothing(shop, step):
    shop.deliver("second", [11])
    with shop.to_kill("run") as run:
        assert any(line.startswith(step) for line in run.stderr)
        os.killpg(run.pid, signal.SIGKILL)
    assert shop.revenue() in (55, 66)
    shop.run()
    assert (shop.revenue(), shop.value("select count(*) from bronze.web__orders")) == (66, 11)


def test_two_runs_at_once_publish_once_while_readers_see_whole_releases(shop):
    shop.deliver("second", [11])
    seen = {shop.revenue()}
    with start(shop) as one, start(shop) as other:
        for _ in one.stderr:
            seen.add(shop.revenue())
        for _ in other.stderr:
            seen.add(shop.revenue())
    assert (one.returncode, other.returncode, seen | {shop.revenue()}) == (0, 0, {55, 66})
    assert len(shop.releases().releases) == 2


@pytest.mark.parametrize("room", [1_000, 150_000, 400_000])
def test_a_full_disk_is_named_and_the_next_run_recovers(shop, room):
    """A limit on the size of files stands in for the disk. The three stop landing, the state and dbt."""
    shop.deliver("second", range(11, 3_001))
    done = shop.call("run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (done.returncode, "disk" in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
    assert shop.revenue() == 55
    shop.publish()
    assert shop.revenue() == sum(range(3_001))


def test_a_failure_inside_the_publishing_transaction_leaves_no_trace(shop, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    shop.deliver("second", [11])
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="disk is full"):
        patch.setattr(releases, "point_catalog", fail)
        shop.run()
    assert (shop.revenue(), len(shop.releases().releases)) == (55, 1)
    shop.publish()
    assert shop.revenue() == 66
