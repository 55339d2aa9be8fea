"""Takes a file through Bronze and a contract, and hands back everything that came of it as text."""

import functools
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest

from onetruth.config.sources import Source
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.parquet import scan
from onetruth.engines.duckdb.quoting import identifier
from onetruth.errors import Refusal
from onetruth.ingest.bronze import SYSTEM_COLUMNS, BronzeFile, Layout, Stamp, write_bronze
from onetruth.ingest.contract import DEAD_LETTER_COLUMNS, Occasion, apply_contract, silver_columns

NOW = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
STAMP = Stamp(batch_id=7, system="shop", loaded_at=NOW)
OCCASION = Occasion(run_id="run-1", environment="production", at=NOW)
_SCRATCH = tempfile.TemporaryDirectory()


@functools.cache
def database() -> Database:
    return Database(Path(_SCRATCH.name) / "scratch")


def source_of(columns, **settings) -> Source:
    """`columns` maps each name to its type, or to its type and options."""
    declared = [{"name": name, **({"type": kind} if isinstance(kind, str) else kind)} for name, kind in columns.items()]
    return Source(name="shop.orders", path="landing/*", columns=declared, **settings)


def records(columns, path) -> list[dict]:
    texts = ", ".join(f"cast({identifier(column.name)} as varchar)" for column in columns)
    rows = database().run(f"select {texts} from ({scan(columns, [path] if path.exists() else [])})")
    return [dict(zip((column.name for column in columns), row, strict=True)) for row in rows]


@dataclass
class Landed:
    made: BronzeFile
    bronze: list[dict]
    rows: list[tuple]
    lines: list[int]
    dead: list[dict]

    @property
    def reasons(self) -> dict[int, str]:
        return {int(letter["line"]): letter["reason"] for letter in self.dead}

    @property
    def clean(self) -> list[tuple]:
        assert self.reasons == {}
        return self.rows


def land(content, columns, name="orders.csv", known=SYSTEM_COLUMNS, **settings) -> Landed:
    source = source_of(columns, **settings)
    with tempfile.TemporaryDirectory() as folder:
        file, bronze, good, bad = (Path(folder) / part for part in ("file", "bronze", "good", "bad"))
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        made = write_bronze(database(), file, name, source, STAMP, known, bronze)
        layout = Layout.model_validate_json(made.layout.model_dump_json())
        verdict = apply_contract(database(), bronze, made.columns, layout, name, source, OCCASION, good, bad)
        accepted, dead = records(silver_columns(source), good), records(DEAD_LETTER_COLUMNS, bad)
        assert (verdict.accepted, verdict.rejected, bad.exists()) == (len(accepted), len(dead), bool(dead))
        assert verdict.accepted + verdict.rejected == made.rows
        rows = [tuple(row[column] for column in columns) for row in accepted]
        return Landed(made, records(made.columns, bronze), rows, [int(row["_line"]) for row in accepted], dead)


def refusal(content, columns, name="orders.csv", **settings) -> str:
    with pytest.raises(Refusal) as raised:
        land(content, columns, name, **settings)
    assert str(raised.value).startswith(f"{name}: ")
    return str(raised.value)


def typed(values, kind, delimiter=",", **options) -> list[str | None]:
    """Each value as the contract types it, or else "!" and why it is rejected."""
    quoted = (value.replace('"', '""') for value in values)
    content = f"n{delimiter}v\n" + "".join(f'r{delimiter}"{value}"\n' for value in quoted)
    landed = land(content, {"n": "varchar", "v": {"type": kind, **options}}, read={"footer_rows": 0})
    results = {line: row[1] for line, row in zip(landed.lines, landed.rows, strict=True)}
    results |= {line: "!" + reason.removeprefix("v ") for line, reason in landed.reasons.items()}
    return [results[line] for line in sorted(results)]
