"""Measures what profiling adds to a run, and whether a year of runs slows the observation tables.

    python benchmarks/profiling.py [--rows N] [--skip-year]

The first figure is the profiler's time over that of the rest of the same run, dbt's worker included.
For the second, a year of runs, one every 15 minutes, is written to `governance.quality_results`. So that it ends in
minutes, a day's runs are stored in two parts and not in 96.
"""

import argparse
import os
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import onetruth
from onetruth.config.monitoring import Keep
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import literal
from onetruth.lake.observation_tables import QUALITY_RESULTS
from onetruth.lake.observations import observe_all, observed, store_spooled
from onetruth.lake.store import Lake
from onetruth.quality.profiling import Profiler

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "governance/sources.yml": """
sources:
  - name: web.orders
    path: landing/*
    key: [order_id]
    columns:
      - {name: order_id, type: bigint}
      - {name: customer_id, type: bigint}
      - {name: email, type: varchar}
      - {name: amount, type: "decimal(18,2)"}
      - {name: ordered_on, type: date}
""",
    "models/stg_orders.sql": "select * replace (lower(email) as email) from {{ source('web', 'orders') }}",
    "models/orders.sql": "select * from {{ ref('stg_orders') }} join {{ ref('customers') }} using (customer_id)",
    "models/customers.sql": "select n::bigint as customer_id, 'r' || n % 9 as region from range(100000) as t(n)",
    "models/revenue.sql": "select ordered_on, sum(amount) as revenue from {{ ref('orders') }} group by 1",
    "models/tests.yml": "models: [{name: orders, columns: [{name: order_id, data_tests: [unique, not_null]}]}]",
}
ORDERS = """select n as order_id, hash(n) % 100000 as customer_id, 'u' || hash(n) % 100000 || '@example.com' as email,
    (hash(n, 1) % 100000 / 100)::decimal(18,2) as amount, date '2026-01-01' + (n % 365)::int as ordered_on
    from range({}, {}) as t(n)"""
CHECKS, PARTS = 20, 2


def clocks() -> tuple[float, float]:
    return sum(os.times()[:4]), time.perf_counter()


def profiling_share(root: Path) -> tuple[float, float]:
    """In CPU time and in wall time."""
    marks, profile_changed = [], Profiler.profile_changed

    def timed(*arguments: object) -> list[str]:
        marks.append(clocks())
        warnings = profile_changed(*arguments)
        marks.append(clocks())
        return warnings

    started = clocks()
    with patch.object(Profiler, "profile_changed", timed):
        result = onetruth.open(root).run()
    assert result.status == "published" and not result.warnings, result
    times = zip(started, *marks, clocks(), strict=True)
    cpu, wall = ((after - before) / (end - start - (after - before)) for start, before, after, end in times)
    return cpu, wall


def measure_runs(root: Path, rows: int) -> bool:
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "landing").mkdir()
    shares = []
    for name, first, last in (("first run", 0, rows), ("1% more rows", rows, rows + rows // 100)):
        with Database(root / "spill") as database:
            database.run(f"copy ({ORDERS.format(first, last)}) to {literal(root / 'landing' / f'{first}.csv')}")
        cpu, wall = profiling_share(root)
        print(f"{name}: profiling adds {cpu:.1%} in CPU time, and {wall:.1%} in wall time")
        shares.append(wall)
    return max(shares) < 0.1


def measure_year(root: Path) -> None:
    lake, first = Lake(root), datetime.now(UTC) - timedelta(days=365)
    with lake.writer(print), Database(lake.work) as database:
        stores = []
        for part in range(1, 365 * PARTS + 1):
            now = first + timedelta(days=part / PARTS)
            runs = (now - timedelta(minutes=15 * run) for run in reversed(range(96 // PARTS)))
            rows = ({"checked_at": at, "run_id": str(at), "check_name": f"c{n}"} for at in runs for n in range(CHECKS))
            observe_all(lake, QUALITY_RESULTS, rows)
            started = time.process_time()
            store_spooled(lake, database, Keep(), now)
            stores.append(time.process_time() - started)
            if part in (14 * PARTS, 91 * PARTS, 365 * PARTS):
                table, started = observed(lake, QUALITY_RESULTS.name).table, time.process_time()
                for _ in range(10):
                    onetruth.open(root).sql(f"select check_name, count(*) from {QUALITY_RESULTS.name} group by 1")
                print(
                    f"day {part // PARTS}: {table.rows:,} rows in {len(table.files)} files; CPU time of a store "
                    f"{statistics.mean(stores[-7 * PARTS :]) * 1000:.0f} ms, "
                    f"of a query {(time.process_time() - started) * 100:.0f} ms"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--skip-year", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as runs, tempfile.TemporaryDirectory() as year:
        is_met = measure_runs(Path(runs), options.rows)
        if not options.skip_year:
            measure_year(Path(year))
    raise SystemExit(0 if is_met else "The goal is not met.")


if __name__ == "__main__":
    main()
