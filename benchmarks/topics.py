"""How many messages a second land in Bronze, and whether memory grows with the backlog.

    python benchmarks/topics.py [--messages N]... [json|avro|debezium]...

This process is librdkafka's mock cluster, on 127.0.0.1. It keeps about 5 MB a partition, so the messages are compressed
with zstd. Each backlog is landed by a process of its own, from connecting to the last commit. Imports are not timed.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

import fastavro
from confluent_kafka import Producer

TYPES = {"order_id": "long", "customer_id": "long", "status": "string", "email": "string", "amount": "string"}
SCHEMA = {"type": "record", "name": "Order", "fields": [{"name": name, "type": kind} for name, kind in TYPES.items()]}
SETTINGS = {"json": {}, "avro": {"format": "avro", "schema_file": "order.avsc"}, "debezium": {"envelope": "debezium"}}


def messages(form: str, count: int):
    schema = fastavro.parse_schema(SCHEMA)
    for n in range(count):
        order = {
            "order_id": n,
            "customer_id": n % 1000,
            "status": ("placed", "shipped", "returned")[n % 3],
            "email": f"user{n % 1000}@example.com",
            "amount": f"{n % 500}.{n % 100:02}",
        }
        if form == "avro":
            fastavro.schemaless_writer(stream := BytesIO(), schema, order)
            yield stream.getvalue()
        else:
            source = {"connector": "postgresql", "db": "shop", "schema": "public", "table": "orders"}
            yield json.dumps(order if form == "json" else {"before": None, "after": order, "source": source, "op": "c"})


def land(root: Path) -> None:
    import duckdb  # noqa: F401
    import pandas  # noqa: F401
    import pyarrow.dataset  # noqa: F401

    import onetruth.ingest.kafka.follower  # noqa: F401
    from onetruth.config.governance import load_governance
    from onetruth.engines.duckdb.database import Database
    from onetruth.ingest.intake import Intake
    from onetruth.ingest.live.following import land_waiting
    from onetruth.lake.store import Lake

    lake, (source,) = Lake(root), load_governance(root).decisions.sources
    with lake.writer(print), Database(lake.work / "landing") as database:
        intake = Intake(lake, lambda: database, "prod", "benchmark", datetime.now(UTC), lambda _: None)
        wall, cpu = time.perf_counter(), time.process_time()
        rows = sum(batch.rows for batch in land_waiting(intake, source))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert not intake.source_errors and not intake.warnings, (intake.source_errors, intake.warnings)
    print(json.dumps([rows, wall, cpu, peak_megabytes()]))


def peak_megabytes() -> float:
    """On Linux, getrusage would count the parent's peak too."""
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def measure(form: str, count: int) -> None:
    quiet = {"log_level": 0, "enable.metrics.push": False}
    producer = Producer({"test.mock.num.brokers": 1, "compression.type": "zstd", "linger.ms": 500, **quiet})
    (broker,) = producer.list_topics("orders", timeout=30).brokers.values()
    for number, message in enumerate(messages(form, count)):
        producer.produce("orders", message, partition=number // 1000 % 4)
        if number % 40_000 == 39_999:
            producer.flush()
    producer.flush()
    source = {
        "name": "shop.orders",
        "kind": "kafka",
        "kafka": {"topic": "orders", "brokers": f"{broker.host}:{broker.port}", **SETTINGS[form]},
        "mode": "merge",
        "key": ["order_id"],
        "columns": [{"name": "order_id", "type": "bigint"}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "governance").mkdir()
        Path(folder, "governance/orders.yml").write_text(json.dumps({"sources": [source]}))
        Path(folder, "order.avsc").write_text(json.dumps(SCHEMA))
        rows, wall, cpu, peak = json.loads(subprocess.check_output([sys.executable, __file__, "--land", folder]))
    producer.close()
    assert rows == count, f"the mock cluster kept only {rows:,} of {count:,} messages"
    print(
        f"{form:9}{count:>10,} messages {rows / wall:>9,.0f}/s {rows / cpu:>9,.0f}/s of CPU {peak:>6,.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("formats", nargs="*", default=list(SETTINGS))
    parser.add_argument("--messages", type=int, action="append")
    parser.add_argument("--land", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.land:
        land(arguments.land)
    else:
        for name in arguments.formats:
            for size in arguments.messages or (250_000, 1_000_000):
                measure(name, size)
