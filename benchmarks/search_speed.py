"""Warm search on 100,000 chunks beside LanceDB's own hybrid search, and what changing one paragraph embeds.

    python benchmarks/search_speed.py [CHUNKS] [PROJECT]

The bulk is records of invented words, which get cheap vectors: a topic's direction, and noise. The questions, and the
documents, go through the real model. Bare LanceDB searches the same table with the same probes, and has its question
embedded by the same model. The goal is a ratio of at most 1.3. PROJECT keeps what is built.
"""

import csv
import json
import random
import statistics
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import lancedb
import numpy

import onetruth
from onetruth.config.search import Embedding
from onetruth.vectors import store
from onetruth.vectors.models import Embedder

QUESTIONS, TOPICS, BULK = 100, 500, "Topic"
RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("abcdefghiklmnoprstuv", k=RANDOM.randint(4, 8))) for _ in range(30_000)]
ZIPF = numpy.cumsum(1 / numpy.arange(20, 20 + len(WORDS))).tolist()


def words(count: int) -> str:
    return " ".join(RANDOM.choices(WORDS, cum_weights=ZIPF, k=count))


def write_project(folder: Path, chunks: int) -> None:
    for name in ("governance", "reports"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with (folder / "notes.csv").open("w", newline="") as file:
        rows = ((n, "EU" if n % 4 else "US", f"{BULK} {n % TOPICS} {words(100)}") for n in range(chunks))
        csv.writer(file).writerows([("id", "region", "note"), *rows])
    report = "".join(f"## Part {n}\n\n{words(150)}\n\nThe pump {n} is sound. {words(150)}\n\n" for n in range(20))
    (folder / "reports" / "report.md").write_text(f"# Report\n\n{report}")
    columns = [{"name": name, "type": "varchar"} for name in ("id", "region", "note")]
    owned = {"owner": "bench", "tier": 1}
    decisions = {
        "sources": [
            {"name": "bench.notes", "path": "notes.csv", "key": ["id"], "columns": columns, **owned},
            {"name": "bench.reports", "kind": "documents", "path": "reports/*", "entitlements": ["paid"], **owned},
        ],
        "indexed_records": [{"name": "silver.bench__notes", "template": "{note}"}],
        "roles": [{"name": "reader", "read": ["silver.*"]}],
        "users": [{"name": "eu", "roles": ["reader"], "attributes": {"region": ["EU"]}}],
        "row_policies": [{"name": "own", "assets": ["silver.bench__notes"], "column": "region", "attribute": "region"}],
    }
    (folder / "governance" / "bench.yml").write_text(json.dumps(decisions))
    (folder / "dbt_project.yml").write_text("name: bench\nprofile: bench")


def cheapen_the_bulk() -> None:
    real, centres = Embedder.passages, numpy.random.default_rng(1).normal(size=(TOPICS, 384))

    def vector(embedder: Embedder, text: str) -> Any:
        if not text.startswith(BULK):
            return real(embedder, [text])[0]
        noisy = centres[int(text.split()[1])] + numpy.random.default_rng(zlib.crc32(text.encode())).normal(size=384)
        return noisy / numpy.linalg.norm(noisy)

    def passages(self: Embedder, texts: Sequence[str]) -> Any:
        return numpy.array([vector(self, text) for text in texts], dtype=numpy.float32)

    Embedder.passages = passages  # type: ignore[method-assign]


def compare(name: str, ours: Callable[[str], Any], bare: Callable[[str], Any]) -> None:
    """The two take turns, so that other work on the machine weighs on both."""
    times: dict[tuple[int, str], list[float]] = {(side, clock): [] for side in (0, 1) for clock in ("wall", "CPU")}
    for number in range(-10, QUESTIONS):
        question = words(5)
        for side in (0, 1) if number % 2 else (1, 0):
            wall, cpu = time.perf_counter(), time.process_time()
            assert len((ours, bare)[side](question)) == 10
            if number >= 0:
                times[side, "wall"].append(time.perf_counter() - wall)
                times[side, "CPU"].append(time.process_time() - cpu)
    for clock in ("wall", "CPU"):
        own, other = (1000 * statistics.median(times[side, clock]) for side in (0, 1))
        print(f"{name}, {clock}: {own:.0f} ms, bare LanceDB {other:.0f} ms, ratio {own / other:.2f}", flush=True)


def main(chunks: int, folder: Path) -> None:
    write_project(folder, chunks)
    cheapen_the_bulk()
    project = onetruth.open(folder)

    def run(name: str) -> None:
        started = time.process_time()
        result = project.run()
        print(
            f"{name}: {result.status}, {result.embedded or 0:,} embedded, {time.process_time() - started:.0f} s of CPU"
        )

    run("first run")
    index = max((folder / ".onetruth").rglob("index.json"), key=lambda file: file.stat().st_mtime).parent
    table, embedder = lancedb.connect(index).open_table(store.TABLE), Embedder(Embedding(), folder)
    print(f"{table.count_rows():,} chunks")
    theirs = table.search().where("asset = 'silver.bench__notes'").select([store.ID]).limit(None).to_arrow()
    first = min(theirs[store.ID].to_pylist())

    def bare(where: str | None, question: str) -> Any:
        query = table.search(query_type="hybrid").vector(embedder.question(question)).text(question)
        query = query.distance_type("dot").nprobes(store.PROBES)
        return (query.where(where, prefilter=True) if where else query).limit(10).to_list()

    compare("the operator", lambda question: project.search(question).hits, partial(bare, None))
    allowed = f"{store.ID} >= {first} AND {store.ID} < {first + chunks * 3 // 4}"
    compare("a user with a row policy", lambda question: project.search(question, "eu").hits, partial(bare, allowed))
    if "--no-edit" not in sys.argv:
        report = folder / "reports" / "report.md"
        report.write_text(report.read_text().replace("pump 7 is sound", "pump 7 is worn"))
        run("one paragraph changed")


if __name__ == "__main__":
    given = [each for each in sys.argv[1:] if not each.startswith("--")]
    with tempfile.TemporaryDirectory() as scratch:
        main(int(given[0]) if given else 100_000, Path(given[1] if given[1:] else scratch))
