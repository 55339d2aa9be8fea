"""The dead letters: the rows that today's contracts reject, and those that the current release has in quarantine."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from onetruth.engines.columns import Column
from onetruth.engines.duckdb import quarantining
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.relations import count_rows
from onetruth.errors import StorageError
from onetruth.lake.packs import packed
from onetruth.lake.store import Lake
from onetruth.lake.tables import point_live, write_data_file
from onetruth.state import pointers, releases
from onetruth.state.documents import secret
from onetruth.state.quarantine import Quarantine
from onetruth.state.records import Derivation, Release

DEAD_LETTERS = "governance.dead_letters"
DEAD_LETTER_COLUMNS = (
    Column(name="source", type="VARCHAR"),
    Column(name="batch_id", type="BIGINT"),
    Column(name="file", type="VARCHAR"),
    Column(name="line", type="BIGINT"),
    Column(name="row_hash", type="VARCHAR"),
    Column(name="reason", type="VARCHAR"),
    Column(name="raw", type="VARCHAR"),
    Column(name="run_id", type="VARCHAR"),
    Column(name="environment", type="VARCHAR"),
    Column(name="rejected_at", type="TIMESTAMP WITH TIME ZONE"),
    Column(name="id", type="VARCHAR"),
)
MOST_IDS = 10


@dataclass(frozen=True)
class RunStamp:
    """The run that an observation comes from."""

    run_id: str
    environment: str
    at: datetime


@dataclass(frozen=True)
class Held:
    """The rows that fail a table's checks."""

    source: str
    rows: str
    checks: Sequence[str]
    origin: str | None = None


def point_dead_letters(
    lake: Lake,
    database: Callable[[], Database],
    environment: str,
    derivations: Iterable[Derivation],
    adds: bool = False,
) -> None:
    """With `adds`, those of `derivations` join the ones that are shown."""
    in_order = sorted(derivations, key=lambda made: made.batch_id)
    rejected = {made.rejected_file: made.rejected for made in in_order if made.rejected_file}
    held = pointers.quarantined(lake.state, environment)
    files, rows = list(rejected), sum(rejected.values()) + sum(held.values())
    if adds and (shown := pointers.live(lake.state, environment).get(DEAD_LETTERS)):
        files = [*(file for file in shown.files if file not in held), *files]
        rows += shown.rows - sum(held.get(file, 0) for file in shown.files)
    files = packed(lake, database, DEAD_LETTERS, DEAD_LETTER_COLUMNS, files)
    point_live(lake, environment, DEAD_LETTERS, DEAD_LETTER_COLUMNS, [*files, *held], rows)


def publish_release(lake: Lake, commit: releases.Commit) -> Release:
    """Publishes, and then shows the new release's quarantine in place of the last one's."""
    environment, before = commit.environment, pointers.quarantined(lake.state, commit.environment)
    release = releases.publish(lake.state, commit)
    # The release is out, so this must not look like a failed run. The next one points them afresh.
    with suppress(StorageError, OSError):
        now, live = pointers.quarantined(lake.state, environment), pointers.live(lake.state, environment)
        if now != before and (shown := live.get(DEAD_LETTERS)):
            held = before | now
            files = [file for file in shown.files if file not in held]
            rows = shown.rows - sum(held.get(file, 0) for file in shown.files) + sum(now.values())
            point_live(lake, environment, DEAD_LETTERS, DEAD_LETTER_COLUMNS, [*files, *now], rows)
    return release


def set_aside(lake: Lake, database: Database, held: Held, checked: int, run: RunStamp) -> Quarantine:
    passed = dict.fromkeys(held.checks, 0)
    if not count_rows(database, held.rows):
        return Quarantine(checked=checked, failed=passed)
    shared = {"source": held.source, "run_id": run.run_id, "environment": run.environment}
    shared["rejected_at"] = run.at.isoformat()
    letters = quarantining.as_letters(database, held.rows, shared, secret(lake.state, "dead_letters"), held.origin)
    file, rows = write_data_file(lake, database, DEAD_LETTERS, letters, DEAD_LETTER_COLUMNS)
    found = quarantining.by_check(database, letters, MOST_IDS)
    return Quarantine(
        checked=checked,
        rows=rows,
        file=file,
        failed=passed | {name: count for name, count, _ in found},
        first_ids={name: tuple(ids) for name, _, ids in sorted(found)},
        marks=quarantining.by_batch(database, letters),
    )
