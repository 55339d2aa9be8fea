"""Times a warm `onetruth impact` in attached mode, as a whole process.

    python benchmarks/impact.py [ARTIFACTS [SUBJECT]]

Without ARTIFACTS it generates 700 models of 20 columns, each of which joins two earlier ones.
Without SUBJECT it asks about the asset that the most models read.
"""

import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

MODELS, SEEDS, COLUMNS, RUNS = 700, 20, 20, 7


def generate(folder: Path) -> None:
    chance = random.Random(0)
    nodes, tables = {}, {}
    names = [f"c{number}" for number in range(COLUMNS)]
    for number in range(SEEDS + MODELS):
        kind, name = "seed" if number < SEEDS else "model", f"t{number}"
        node = {"name": name, "resource_type": kind, "database": "db", "schema": "main"}
        if kind == "model":
            parents = chance.sample(sorted(nodes), 2)
            left, right = (nodes[parent]["name"] for parent in parents)
            values = (chance.choice([f"a.{c}", f"b.{c}", f"a.{c} + b.{chance.choice(names)} as {c}"]) for c in names)
            sql = f"select {', '.join(values)} from db.main.{left} as a left join db.main.{right} as b on a.c0 = b.c0"
            node |= {"compiled_code": sql, "depends_on": {"nodes": parents}, "original_file_path": f"models/{name}.sql"}
        key = f"{kind}.generated.{name}"
        nodes[key] = node | {"unique_id": key}
        columns = {c: {"name": c, "type": "BIGINT", "index": index} for index, c in enumerate(names)}
        tables[key] = {"metadata": {"database": "db", "schema": "main", "name": name}, "columns": columns}
    for kind, version, content in (("manifest", 12, nodes), ("catalog", 1, tables)):
        schema = f"https://schemas.getdbt.com/dbt/{kind}/v{version}.json"
        metadata = {"dbt_schema_version": schema, "adapter_type": "duckdb"}
        (folder / f"{kind}.json").write_text(json.dumps({"metadata": metadata, "nodes": content}))


def ask(root: Path, artifacts: Path, *words: str) -> tuple[float, dict]:
    program = Path(sys.executable).with_name("onetruth")
    started = time.perf_counter()
    done = subprocess.run([program, "-C", root, *words, "--artifacts", artifacts, "--json"], capture_output=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit((done.stdout + done.stderr).decode())
    return seconds, json.loads(done.stdout)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        artifacts = Path(arguments[0]).resolve() if arguments else root / "artifacts"
        if not arguments:
            artifacts.mkdir()
            generate(artifacts)
        cold, lineage = ask(root, artifacts, "lineage")
        readers = Counter(parent for asset in lineage["assets"].values() for parent in asset["parents"])
        subject = arguments[1] if arguments[1:] else readers.most_common(1)[0][0]
        before = cpu_seconds()
        runs = [ask(root, artifacts, "impact", subject) for _ in range(RUNS)]
        cpu = (cpu_seconds() - before) / RUNS
    unknown = sum(column["status"] == "unknown" for column in lineage["columns"].values())
    seconds, answer = [seconds for seconds, _ in runs], runs[0][1]
    print(f"{len(lineage['assets'])} assets, {len(lineage['columns'])} columns, {unknown} unknown")
    print(f"cold lineage: {cold:.2f} s")
    print(f"impact of {subject}: {len(answer['columns'])} columns in {len(answer['assets'])} assets")
    print(f"warm impact: median {statistics.median(seconds):.2f} s, {min(seconds):.2f} to {max(seconds):.2f} s")
    print(f"warm impact: {cpu:.2f} s of CPU time on average")


if __name__ == "__main__":
    main(sys.argv[1:])
