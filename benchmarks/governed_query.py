"""A governed query in a warm session, beside bare DuckDB on the same files.

    python benchmarks/governed_query.py [ROWS]

The governed side is a user with a mask and a row policy, and includes the check, the receipt and the log. The bare side
writes the same filter by hand. The goal is 1.1 times bare, plus 5 ms.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

import onetruth

ROUNDS = 15
ORDERS = """{{{{ config(materialized='table') }}}}
select range as order_id, (hash(range) % 100000)::bigint as customer,
    ['EU', 'US', 'APAC'][range % 3 + 1] as region,
    'p' || customer || '@example.com' as email, (hash(range) % 90000 / 100)::decimal(18, 2) as amount,
    date '2026-01-01' + (range % 365)::integer as day
from range({rows})"""
GOVERNANCE = """
assets: [{name: gold.orders, columns: [{name: email, sensitivity: [pii_direct]}]}]
roles: [{name: analyst, read: [gold.*]}]
users: [{name: ana, roles: [analyst], attributes: {region: [EU, US]}}]
row_policies: [{name: own_region, assets: [gold.orders], column: region, attribute: region}]
"""
QUERIES = {
    "total": "select sum(amount) from orders",
    "by region and month": "select region, month(day), sum(amount), count(*) from orders group by all order by all",
    "top customers": "select customer, sum(amount) as spent from orders group by 1 order by 2 desc, 1 limit 10",
    "one order": "select order_id, amount from orders where order_id = 300000",
}


def timed(work: Callable[[str], object], query: str) -> float:
    started = time.perf_counter()
    work(query)
    return time.perf_counter() - started


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = {"dbt_project.yml": "name: bench\nprofile: bench", "models/orders.sql": ORDERS.format(rows=rows)}
        for name, text in (files | {"governance/access.yml": GOVERNANCE}).items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        project = onetruth.open(folder)
        project.run()
        bare = duckdb.connect()
        bare.execute(
            f"create view orders as from '{folder}/.onetruth/lake/gold/orders/data/*.parquet'"
            " where region in ('EU', 'US')"
        ).fetchall()
        sides = (lambda query: bare.execute(query).fetchall(), lambda query: project.sql(query, "ana").rows)
        for name, query in QUERIES.items():
            answers = [[list(map(str, row)) for row in side(query)] for side in sides]
            assert answers[0] == answers[1], name
            times = [[timed(side, query) for side in sides] for _ in range(ROUNDS)]
            plain, governed = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
            verdict = "met" if governed <= 1.1 * plain + 5 else "missed"
            print(f"{name:22} bare {plain:6.1f} ms  governed {governed:6.1f} ms  {governed / plain:.2f}x  {verdict}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
