"""16 clients of `onetruth serve` on loopback, at rest and during a publish.

    python benchmarks/serving.py [ROWS]

Each client is a user with a row filter of their own, and asks for two totals that must agree. Every answer is checked.
The goal is a median under 10 ms for cached answers. /health, timed alike, is the floor that the machine sets.
"""

import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

import onetruth

CLIENTS, SECONDS, PAUSE = 16, 5, 0.1
ORDERS = "select range % 16 as region, (range % 16 + 1) * {factor} as amount from range({rows})"
FILES = {
    "dbt_project.yml": "name: bench\nprofile: bench",
    "onetruth.yml": "server: {requests_per_second: 100000}",
    "models/totals.sql": "select region, sum(amount) as amount from {{ ref('orders') }} group by region",
    "governance/access.yml": json.dumps(
        {
            "roles": [{"name": "analyst", "read": ["gold.*"]}],
            "users": [{"name": f"u{n}", "roles": ["analyst"], "attributes": {"region": f"{n}"}} for n in range(16)],
            "row_policies": [{"name": "own", "assets": ["gold.orders"], "column": "region", "attribute": "region"}],
        }
    ),
}
QUERY = json.dumps({"sql": "select (select sum(amount) from orders), (select sum(amount) from totals)"})


def cpu_seconds(pid: int) -> float:
    """Of the server's own process, on Linux. Unlike a latency, it hardly depends on what else the machine does."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(
    served: tuple[str, int], tokens: list[str], rows: int, pause: float, during: Callable[[], object], path: str
) -> str:
    (host, pid), stop = served, threading.Event()
    spent = cpu_seconds(pid)

    def client(number: int) -> list[tuple[float, bool]]:
        headers = {"Authorization": f"Bearer {tokens[number]}", "Content-Type": "application/json"}
        times, chance = [], Random(number)
        with closing(http.client.HTTPConnection(host)) as connection:
            while not stop.wait(chance.uniform(0, 2 * pause)):
                started = time.perf_counter()
                connection.request(*(("GET", path) if path == "/health" else ("POST", path, QUERY, headers)))
                response = connection.getresponse()
                body = response.read()
                times.append((time.perf_counter() - started, response.getheader("Onetruth-Cache") != "miss"))
                assert response.status == 200, body
                if receipt := (answer := json.loads(body)).get("receipt"):
                    # Release n multiplies every amount by n.
                    assert answer["rows"] == [[rows // 16 * (number + 1) * receipt["release"]] * 2], answer
        return times

    with ThreadPoolExecutor(len(tokens)) as pool:
        clients, started = [pool.submit(client, number) for number in range(len(tokens))], time.perf_counter()
        try:
            during()
        finally:
            stop.set()
    every = [each for done in clients for each in done.result()]
    kept = [seconds * 1000 for seconds, was_kept in every if was_kept]
    return (
        f"median {statistics.median(kept):5.1f} ms  p95 {statistics.quantiles(kept, n=20)[-1]:6.1f} ms  "
        f"{len(every) / (time.perf_counter() - started):5.0f}/s  {len(every) - len(kept)} of {len(every)} not cached"
        f"  {(cpu_seconds(pid) - spent) / len(every) * 1000:.2f} ms of CPU each"
    )


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        program = [sys.executable, "-m", "onetruth", "-C", folder]

        def publish(factor: int) -> None:
            Path(folder, "models/orders.sql").write_text(ORDERS.format(rows=rows, factor=factor))
            subprocess.run([*program, "run"], check=True, capture_output=True)

        def rest() -> None:
            time.sleep(SECONDS)

        publish(1)
        tokens = [onetruth.open(folder).token_create(f"u{number}").token for number in range(CLIENTS)]
        with subprocess.Popen([*program, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
            try:
                host, sql = urlsplit(json.loads(server.stdout.readline())["url"]).netloc, "/api/v1/sql"
                served = host, server.pid
                measure(served, tokens, rows, PAUSE, lambda: time.sleep(4 * SECONDS), sql)  # starts the workers
                for name, clients, pause, during, path in (
                    ("/health, 16 clients", CLIENTS, PAUSE, rest, "/health"),
                    ("1 client, no pause", 1, 0, rest, sql),
                    ("16 clients", CLIENTS, PAUSE, rest, sql),
                    ("16 clients, a publish", CLIENTS, PAUSE, lambda: (publish(2), rest()), sql),
                    ("16 clients, no pause", CLIENTS, 0, rest, sql),
                    ("the same, a publish", CLIENTS, 0, lambda: (publish(3), rest()), sql),
                ):
                    print(f"{name:24}{measure(served, tokens[:clients], rows, pause, during, path)}", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_600_000)
