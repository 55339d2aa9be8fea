"""Tries a file against a source's contract, as a run would, and stores nothing."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from onetruth.config.checks import ROW_KINDS
from onetruth.config.sources import Source
from onetruth.engines.checks import count_where, fails
from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.engines.duckdb.loading.verdicts import first_dead_letters, repeated_keys
from onetruth.engines.duckdb.parquet import scan
from onetruth.errors import Refusal
from onetruth.ingest.bronze import SYSTEM_COLUMNS, BronzeFile, Stamp, write_bronze
from onetruth.ingest.contract import Occasion, apply_contract, silver_columns
from onetruth.ingest.expectations import unmet_expectation
from onetruth.ingest.scratch import scratch_folder
from onetruth.lake.dead_letters import DEAD_LETTER_COLUMNS
from onetruth.lake.scores import pass_rate
from onetruth.values import Value
from onetruth.words import counted

SHOWN_DEAD_LETTERS = 20


class DeadLetter(Value):
    line: int
    reason: str


class FileCheck(Value):
    rows: int = 0
    accepted: int = 0
    rejected: int = 0
    problems: tuple[str, ...] = ()
    """Why a run would not publish the file. With none, it would."""
    dead_letters: tuple[DeadLetter, ...] = ()
    """The first few."""
    warnings: tuple[str, ...] = ()


def check_file(database: Database, file: Path, shown: str, source: Source) -> FileCheck:
    stamp = Stamp(batch_id=0, system=source.system, loaded_at=datetime.now(UTC))
    with scratch_folder(database) as folder:
        try:
            made = write_bronze(database, file, shown, source, stamp, SYSTEM_COLUMNS, folder / "bronze")
        except Refusal as refusal:
            return FileCheck(problems=(str(refusal),))
        return check_bronze(database, folder / "bronze", made, shown, source)


def check_bronze(database: Database, bronze: Path, made: BronzeFile, shown: str, source: Source) -> FileCheck:
    occasion = Occasion(run_id="", environment="", at=datetime.now(UTC))
    with scratch_folder(database) as folder:
        good, bad = folder / "accepted", folder / "rejected"
        try:
            verdict = apply_contract(database, bronze, made.columns, made.layout, shown, source, occasion, good, bad)
        except Refusal as refusal:
            return FileCheck(rows=made.rows, problems=(str(refusal),), warnings=made.notes)
        problems = (
            unmet_expectation(source, shown, verdict.accepted, verdict.rejected),
            _repeated_key(database, good, shown, source),
        )
        failing = list(_failing_checks(database, good, shown, source))
        dead_letters = scan(DEAD_LETTER_COLUMNS, [bad] if verdict.rejected else [])
        first = first_dead_letters(database, dead_letters, SHOWN_DEAD_LETTERS)
    return FileCheck(
        rows=made.rows,
        accepted=verdict.accepted,
        rejected=verdict.rejected,
        problems=(*filter(None, problems), *(text for text, blocks in failing if blocks)),
        dead_letters=tuple(DeadLetter(line=line, reason=reason) for line, reason in first),
        warnings=(*made.notes, *(text for text, blocks in failing if not blocks)),
    )


def _failing_checks(database: Database, accepted: Path, name: str, source: Source) -> Iterator[tuple[str, bool]]:
    """What the checks that need only a row itself find, and whether that would block a table of this file alone."""
    rows = scan(silver_columns(source), [accepted])
    for check in source.checks:
        if check.kind in ROW_KINDS and check.kind not in ("unique", "references"):
            try:
                total, (failed,) = count_where(database, rows, [fails(check, rows)])
            except QueryError as error:
                yield f"{name}: the check {check.label} cannot be run on the file alone: {error}", False
                continue
            if failed:
                blocks = check.on_failure != "warn" and pass_rate(total, failed) < check.lowest_pass_rate
                yield f"{name}: the check {check.label} ({check.on_failure}) fails on {counted(failed, 'row')}.", blocks


def _repeated_key(database: Database, accepted: Path, name: str, source: Source) -> str | None:
    if not source.key or source.mode == "merge":
        return None
    count, lines = repeated_keys(database, scan(silver_columns(source), [accepted]), source.key)
    if not count:
        return None
    return (
        f"{name}: has {count:,} duplicate key{'s' * (count > 1)} ({', '.join(source.key)}), first on lines "
        f"{lines[0]:,} and {lines[1]:,}. Remove the repeats, correct the key, or set mode to merge."
    )
