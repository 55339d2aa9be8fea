"""What `onetruth watch` costs as batches pile up, and how long a message takes to reach Bronze.

python benchmarks/watch.py batches [COUNT]    CPU time of the tenth micro-batch and of the last, of a topic and a folder
python benchmarks/watch.py latency [SECONDS]  from Kafka's acknowledgement to the Bronze table that holds the message
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from confluent_kafka import Producer

from onetruth.config.governance import load_governance
from onetruth.config.settings import Settings
from onetruth.lake.store import Lake
from onetruth.state import pointers
from onetruth.watch.job import Job
from onetruth.watch.lander import Lander

COLUMNS = [{"name": "id", "type": "bigint"}, {"name": "page", "type": "varchar"}]
BRONZE, ROWS, RATE = "bronze.web__clicks", 100, 1000


def cluster():
    """librdkafka's mock cluster, on 127.0.0.1."""
    producer = Producer({"test.mock.num.brokers": 1, "log_level": 0, "enable.metrics.push": False, "linger.ms": 1})
    (broker,) = producer.list_topics("clicks", timeout=30).brokers.values()
    return producer, {"kind": "kafka", "kafka": {"topic": "clicks", "brokers": f"{broker.host}:{broker.port}"}}


def start(root, keys):
    for folder in ("governance", "models", "landing"):
        (root / folder).mkdir(parents=True)
    (root / "dbt_project.yml").write_text("name: bench\nprofile: bench\n")
    (root / "models/pages.sql").write_text("select page, count(*) as n from {{ source('web', 'clicks') }} group by 1")
    (root / "governance/web.yml").write_text(
        json.dumps({"sources": [{"name": "web.clicks", "columns": COLUMNS, **keys}]})
    )
    lake = Lake(root)
    lake.ensure_state()
    return lake


def clicks(first, count):
    return [json.dumps({"id": number, "page": f"/page/{number % 50}"}) for number in range(first, first + count)]


def send(producer, messages):
    for message in messages:
        producer.produce("clicks", message, partition=0)
    producer.flush()


def publish(lake):
    """The CPU time of a pipeline's run, dbt's included."""
    before, job = sum(os.times()[2:4]), Job(lake.project, "run", "all")
    while not (events := job.outcome()):
        time.sleep(0.1)
    assert events[-1].kind == "published", events
    return sum(os.times()[2:4]) - before


def cost(lake, deliver, count):
    settings = Settings.model_validate({"watch": {"settle": "0.001s"}})
    lander = Lander(lake.project, load_governance(lake.project).source("web.clicks"), settings, lambda _: None)
    seconds, runs = [], []
    for number in range(count + 10):
        deliver(number)
        while True:
            started = time.process_time()
            if lander.land():
                break
        seconds.append(time.process_time() - started)
        if number in (9, 10, count - 1, count):
            runs.append(publish(lake))
    live = pointers.live(lake.state, "prod")[BRONZE]
    assert live.rows == (count + 10) * ROWS
    early, late = (statistics.median(seconds[at - 5 : at + 10]) * 1000 for at in (10, count))
    print(f"  around batch 10: {early:.0f} ms; around batch {count}: {late:.0f} ms; ratio {late / early:.2f}")
    print(f"  the run that publishes it: {runs[1]:.1f} s and {runs[3]:.1f} s; ratio {runs[3] / runs[1]:.2f}")
    print(
        f"  mean {statistics.mean(seconds[5:]) * 1000:.0f} ms, slowest {max(seconds[5:]) * 1000:.0f} ms; "
        f"Bronze names {len(live.files)} files"
    )


def batches(root, count=1000):
    producer, keys = cluster()
    print("A topic")
    cost(start(root / "topic", keys), lambda n: send(producer, clicks(n * ROWS, ROWS)), count)
    print("A folder")
    lake = start(root / "folder", {"path": "landing/*"})
    cost(lake, lambda n: (lake.project / f"landing/{n}.jsonl").write_text("\n".join(clicks(n * ROWS, ROWS))), count)


def latency(root, seconds=60):
    producer, keys = cluster()
    lake, sent, waits = start(root, keys), [], []

    def rows():
        live = pointers.live(lake.state, "prod").get(BRONZE)
        return live.rows if live else 0

    def produce():
        began = time.monotonic()
        for number in range(seconds * RATE // ROWS):
            time.sleep(max(0, began + number * ROWS / RATE - time.monotonic()))
            send(producer, clicks((number + 1) * ROWS, ROWS))
            sent.append(time.monotonic())

    send(producer, clicks(0, ROWS))
    command = [sys.executable, "-m", "onetruth", "-C", root, "watch", "--json"]
    with (root / "log").open("w") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as watch:
        try:
            while not rows():
                assert watch.poll() is None
                time.sleep(0.1)
            threading.Thread(target=produce, daemon=True).start()
            while len(waits) < seconds * RATE // ROWS:
                assert watch.poll() is None
                landed = rows() // ROWS - 1
                waits += [time.monotonic() - at for at in sent[len(waits) : landed]]
                time.sleep(0.05)
        finally:
            asked = time.monotonic()
            watch.send_signal(signal.SIGTERM)
        done = json.loads(watch.communicate()[0])
    cuts = statistics.quantiles(waits, n=100)
    print(
        f"{RATE:,} messages a second for {seconds} s: {done['batches']} batches, {done['releases']} releases, "
        f"{done['errors']} errors"
    )
    print(f"  median {cuts[49]:.2f} s, 95th percentile {cuts[94]:.2f} s, most {max(waits):.2f} s")
    print(f"  stopped {time.monotonic() - asked:.1f} s after SIGTERM")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"batches": batches, "latency": latency}[sys.argv[1]](Path(scratch), *map(int, sys.argv[2:]))
