"""Changes a second from PostgreSQL into Bronze, the loader's memory as one transaction grows, and the delay of watch.

Usage: python benchmarks/capture.py [CHANGES]
"""

import json
import os
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import psycopg

import onetruth
from onetruth.config.governance import load_governance
from onetruth.engines.duckdb.database import Database
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.following import land_waiting
from onetruth.lake.store import Lake
from onetruth.state import pointers

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from postgres_server import postgres

TABLE = """create table orders (id bigint primary key, customer int, email text, amount numeric(12,2), status text,
    paid boolean, placed_at timestamptz, extra jsonb)"""
INSERT = """insert into orders select n, n % 9973, 'p' || n || '@example.com', n % 100000 / 100.0, 'open', n % 2 = 0,
    clock_timestamp(), jsonb_build_object('channel', n % 7) from generate_series({}, {}) as n"""


def land(root):
    """Runs in a process of its own, so that its memory is the loader's alone."""
    lake, (source,) = Lake(root), load_governance(root).decisions.sources
    started, cpu = time.perf_counter(), time.process_time()
    with lake.writer(print):
        intake = Intake(lake, cache(lambda: Database(lake.work)), "prod", "", datetime.now(UTC), lambda _: None)
        rows = sum(batch.rows for batch in land_waiting(intake, source))
    assert not intake.source_errors, intake.source_errors
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps([rows, time.perf_counter() - started, time.process_time() - cpu, megabytes]))


def server_seconds(db):
    """The CPU time of the server's connections that have ended, as Linux counts it."""

    def stat(pid):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()

    time.sleep(1)
    return sum(map(int, stat(stat(db.info.backend_pid)[1])[13:15])) / os.sysconf("SC_CLK_TCK")


def measure(what, root, db, expected):
    before = server_seconds(db)
    done = subprocess.run([sys.executable, __file__, "land", str(root)], check=True, stdout=subprocess.PIPE)
    rows, seconds, cpu, megabytes = json.loads(done.stdout)
    assert rows == expected, rows
    both = cpu + server_seconds(db) - before
    speeds = f"{rows / seconds:>8,.0f}/s {rows / both:>8,.0f}/CPU s of loader and server"
    print(f"{what:28}{rows:>10,} rows {speeds} {megabytes:>5.0f} MB, load {os.getloadavg()[0]:.0f}", flush=True)


def delays(root, db, seconds=20):
    """From each commit, of 50 rows twenty times a second, to the Bronze table that holds it."""
    state, committed, seen = Lake(root).ensure_state(), [], []

    def held():
        table = pointers.live(state, "prod").get("bronze.shop__orders")
        return table.rows if table else 0

    def write():
        for number in range(seconds * 20):
            db.execute(INSERT.format(-50 * number - 50, -50 * number - 1))
            committed.append(time.perf_counter())
            time.sleep(0.05)

    command = [sys.executable, "-m", "onetruth", "-C", str(root), "watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as watch:
        try:
            while not (before := held()):
                assert watch.poll() is None
                time.sleep(0.1)
            threading.Thread(target=write).start()
            while len(seen) < seconds * 20:
                assert watch.poll() is None
                seen += [time.perf_counter()] * ((held() - before) // 50 - len(seen))
                time.sleep(0.05)
        finally:
            watch.send_signal(signal.SIGTERM)
    cuts = statistics.quantiles([end - start for start, end in zip(committed, seen, strict=True)], n=20)
    print(f"under watch, commit to Bronze: median {cuts[9]:.1f} s, 95th percentile {cuts[18]:.1f} s")


def start(root):
    project = onetruth.Project(root)
    project.init()
    project.source_add("orders", "shop.orders", kind="postgres", settings={"url_env": "SHOP_URL"})
    return project


def main(changes):
    server = postgres(wal_level="logical", max_wal_size="8GB")
    with server as url, psycopg.connect(url, autocommit=True) as db, tempfile.TemporaryDirectory() as folder:
        os.environ["SHOP_URL"] = url
        db.execute(TABLE)
        db.execute(INSERT.format(1, 1000))
        watched = start(Path(folder, "watched"))
        delays(watched.root, db)
        watched.source_teardown("shop.orders")

        db.execute(f"truncate orders; {INSERT.format(1, changes)}")
        root = start(Path(folder, "shop")).root
        measure("first copy", root, db, changes)
        for first in range(1, changes + 1, 100):
            db.execute(f"update orders set status = 'sent' where id between {first} and {first + 99}")
        measure("updates, 100 a transaction", root, db, changes)
        last = changes
        for size in (changes // 4, changes, changes * 4):
            db.execute(INSERT.format(last + 1, last := last + size))
            measure("inserts, in one transaction", root, db, size)


if __name__ == "__main__":
    if sys.argv[1:2] == ["land"]:
        land(Path(sys.argv[2]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
