"""Measures Bronze and a contract against a plain DuckDB load of the same file, in CPU time and peak memory.

    python benchmarks/landing.py [--rows N]... [FORMAT]...

Each load runs in a process of its own, so that its peak memory is its own. Imports are not timed.
The plain load reads the file with the contract's types and writes one Parquet file: no Bronze, hash or check.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.quoting import literal
from onetruth.ingest.bronze import SYSTEM_COLUMNS, Stamp, write_bronze
from onetruth.ingest.contract import Occasion, apply_contract

COLUMNS = {
    "order_id": ("bigint", "n"),
    "customer_id": ("bigint", "hash(n) % 100000"),
    "status": ("varchar", "['placed', 'shipped', 'returned'][1 + n % 3]"),
    "email": ("varchar", "'user' || hash(n) % 100000 || '@example.com'"),
    "amount": ("decimal(18,2)", "hash(n, 1) % 100000 / 100"),
    "ordered_at": ("timestamp", "timestamp '2025-01-01' + to_seconds(cast(hash(n, 2) % 31536000 as bigint))"),
}
TYPES = "{" + ", ".join(f"{name}: '{kind}'" for name, (kind, _) in COLUMNS.items()) + "}"
# The options that write each format, and the call that reads it. DuckDB has neither for XLSX.
FORMATS = {
    "csv": ("format csv", "read_csv({file}, columns = {types}, header = true)"),
    "quoted.csv": ("format csv, force_quote *", "read_csv({file}, columns = {types}, header = true)"),
    "dirty.csv": ("format csv", "read_csv({file}, columns = {types}, header = true, ignore_errors = true)"),
    "jsonl": ("format json", "read_json({file}, columns = {types})"),
    "json": ("format json, array true", "read_json({file}, columns = {types})"),
    "parquet": ("format parquet", "read_parquet({file})"),
    "xlsx": (None, None),
}


def generate(database: Database, file: Path, form: str, rows: int) -> None:
    values = ", ".join(f"cast({value} as {kind}) as {name}" for name, (kind, value) in COLUMNS.items())
    query = f"select {values} from range({rows}) as numbers(n)"
    if options := FORMATS[form][0]:
        database.run(f"copy ({query}) to {literal(file)} ({options})")
        if form == "dirty.csv":
            # The worst place for a bad value: it ends the one-pass attempt only when that is all but done.
            with file.open("a") as stream:
                stream.write("0,0,placed,user@example.com,n/a,2025-01-01 00:00:00\n")
        return
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [tuple(COLUMNS), *database.run(query)]:
        sheet.append(row)
    book.save(file)


def load_plainly(database: Database, file: Path, form: str, rows: int) -> None:
    source = FORMATS[form][1].format(file=literal(file), types=TYPES)
    options = "format parquet, compression zstd, compression_level 1"
    assert database.value(f"copy (from {source}) to {literal(file.with_name('plain'))} ({options})") == rows


def land(database: Database, file: Path, form: str, rows: int) -> None:
    columns = [{"name": name, "type": kind} for name, (kind, _) in COLUMNS.items()]
    source, now = Source(name="shop.orders", path="*", columns=columns), datetime.now(UTC)
    bronze, good, bad = map(file.with_name, ("bronze", "accepted", "rejected"))
    stamp = Stamp(batch_id=1, system="shop", loaded_at=now)
    made = write_bronze(database, file, file.name, source, stamp, SYSTEM_COLUMNS, bronze)
    occasion = Occasion(run_id="", environment="", at=now)
    verdict = apply_contract(database, bronze, made.columns, made.layout, file.name, source, occasion, good, bad)
    assert verdict.accepted == rows


STEPS = {step.__name__: step for step in (generate, load_plainly, land)}


def run_step(step: str, file: str, form: str, rows: str) -> None:
    with Database(Path(file).with_name("scratch")) as database:
        start = time.process_time()
        STEPS[step](database, Path(file), form, int(rows))
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)]))


def measure(step: str, file: Path, form: str, rows: int) -> list[float]:
    """The step's CPU seconds over all threads, and its process's peak memory in MB."""
    return json.loads(subprocess.check_output([sys.executable, __file__, "--step", step, file, form, str(rows)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", default=["csv", "jsonl"], metavar="FORMAT", help=", ".join(FORMATS))
    parser.add_argument("--rows", type=int, action="append")
    parser.add_argument("--step", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        run_step(*arguments.step)
        return
    print("| Format | Rows | File | CPU | Peak memory | Plain CPU | Plain memory | CPU ratio |\n" + "|---" * 8 + "|")
    for form in arguments.formats:
        for rows in arguments.rows or [1_000_000]:
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder) / f"orders.{form}"
                measure("generate", file, form, rows)
                seconds, peak = measure("land", file, form, rows)
                cells = [
                    form,
                    f"{rows:,}",
                    f"{file.stat().st_size / 2**20:.0f} MB",
                    f"{seconds:.1f} s",
                    f"{peak:.0f} MB",
                ]
                if FORMATS[form][1]:
                    plain, plain_peak = measure("load_plainly", file, form, rows)
                    cells += [f"{plain:.2f} s", f"{plain_peak:.0f} MB", f"{seconds / plain:.1f}"]
                print("| " + " | ".join(cells + [""] * (8 - len(cells))) + " |", flush=True)


if __name__ == "__main__":
    main()
