"""Tries a file against a source's contract, as a run would, and stores nothing."""

from datetime import UTC, datetime
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.engines.duckdb.database import Database
from onetruth.errors import Refusal
from onetruth.ingest.bronze import SYSTEM_COLUMNS, Stamp, write_bronze
from onetruth.ingest.contract import Occasion, apply_contract
from onetruth.values import Value


class DeadLetter(Value):
    line: int
    reason: str


class FileCheck(Value):
    rows: int = 0
    accepted: int = 0
    rejected: int = 0
    problems: tuple[str, ...] = ()
    dead_letters: tuple[DeadLetter, ...] = ()
    notes: tuple[str, ...] = ()


def check_file(database: Database, file: Path, shown: str, source: Source) -> FileCheck:
    now = datetime.now(UTC)
    database.scratch.mkdir(parents=True, exist_ok=True)
    bronze, good, bad = (database.scratch / name for name in ("bronze", "accepted", "rejected"))
    try:
        made = write_bronze(
            database,
            file,
            shown,
            source,
            Stamp(batch_id=0, system=source.system, loaded_at=now),
            SYSTEM_COLUMNS,
            bronze,
        )
        verdict = apply_contract(
            database,
            bronze,
            made.columns,
            made.layout,
            shown,
            source,
            Occasion(run_id="", environment="", at=now),
            good,
            bad,
        )
    except Refusal as refusal:
        return FileCheck(problems=(str(refusal),))
    unmet = unmet_expectation(source, shown, verdict.accepted, verdict.rejected)
    return FileCheck(
        rows=made.rows, accepted=verdict.accepted, rejected=verdict.rejected, problems=(unmet,) if unmet else ()
    )


def unmet_expectation(source: Source, name: str, accepted: int, rejected: int) -> str | None:
    """Why a delivery is too short or too faulty to be published, if it is."""
    rows, expect = accepted + rejected, source.expect
    if rows and rejected / rows > expect.max_rejected:
        return (
            f"{name}: {rejected:,} of {rows:,} {'row is' if rows == 1 else 'rows are'} rejected "
            f"({rejected / rows * 100:.3g}%), and {source.name} allows {expect.max_rejected * 100:g}%. "
            "Correct the file or the contract, or raise expect.max_rejected."
        )
    if accepted < expect.min_rows:
        held = f"only {accepted:,} accepted {'row' if accepted == 1 else 'rows'}" if rows else "no rows"
        return (
            f"{name}: has {held}, and {source.name} expects at least {expect.min_rows:,}. "
            "Deliver the whole file, or lower expect.min_rows."
        )
    return None
