"""Runs one asset's checks, and counts what fails."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from onetruth.config.checks import ROW_KINDS, Check
from onetruth.engines import checks
from onetruth.engines.duckdb.database import QueryError
from onetruth.engines.duckdb.relations import count_rows
from onetruth.engines.spelling import Spelling
from onetruth.quality.planning import KEY_CHECK, Planned
from onetruth.quality.showing import Showing, rows_shown
from onetruth.words import counted

Volumes = Callable[[], tuple[int, int] | None]
"""Gives the number of rows before and now, if there is a before."""


@dataclass(frozen=True)
class Measured:
    planned: Planned
    checked: int = 0
    failed: int = 0
    finding: str = ""
    """What is wrong if it fails. It names no value."""
    query: str | None = None
    """For the rows at fault."""
    error: str | None = None


def measure(shown: Showing, planned: Sequence[Planned], volumes: Volumes) -> Iterator[Measured]:
    """Those that can share a scan do. If it breaks, each runs alone, to find which one did that."""
    together = [each for each in planned if each.check.kind in (*ROW_KINDS, "row_count", "batch_date")]
    try:
        yield from _in_one_scan(shown, together)
    except QueryError:
        together = []
    for each in planned:
        if each not in together:
            try:
                yield _alone(shown, each, volumes)
            except QueryError as error:
                yield Measured(each, error=str(error))


def _in_one_scan(shown: Showing, planned: Sequence[Planned]) -> list[Measured]:
    if not planned:
        return []
    rows, spelling = rows_shown(planned[0].asset.name), shown.spelling(planned[0].asset)
    conditions = [_condition(each, rows, spelling) for each in planned]
    total, counts = checks.count_where(shown.connection, rows, conditions)
    return [_counted(*found, rows, total) for found in zip(planned, conditions, counts, strict=True)]


def _condition(planned: Planned, rows: str, spelling: Spelling) -> str:
    check = planned.check
    if check.kind == "row_count":
        return "true"
    if check.kind == "batch_date":
        return checks.is_on(check.subjects[0], planned.day)
    return checks.fails(check, rows, rows_shown(planned.other.name) if planned.other else None, spelling)


def _counted(planned: Planned, condition: str, count: int, rows: str, total: int) -> Measured:
    check = planned.check
    if check.kind in ROW_KINDS:
        order = [*check.subjects, *("_batch_id", "_line") * (planned.asset.kind == "source")]
        query = checks.rows_where(rows, condition, order if check.kind == "unique" else ())
        return Measured(planned, total, count, _row_finding(planned, count), query)
    low, high = int(check.min or check.kind == "batch_date"), int(check.max) if check.max else count
    which = f" for {planned.day}" if check.kind == "batch_date" else ""
    wanted = f"at least {low:,}" if count < low else f"at most {high:,}"
    return Measured(
        planned, 1, int(not low <= count <= high), f"has {counted(count, 'row')}{which}, and needs {wanted}"
    )


def _row_finding(planned: Planned, count: int) -> str:
    check, rows = planned.check, counted(count, "row")
    if check.label != KEY_CHECK:
        return f"{rows} {'fails' if count == 1 else 'fail'}"
    advice = " Correct or withdraw the delivery, or use mode: merge if a later row should replace an earlier one."
    return f"{rows} have a duplicate key ({', '.join(check.subjects)}).{advice * (planned.asset.kind == 'source')}"


def _alone(shown: Showing, planned: Planned, volumes: Volumes) -> Measured:
    check, rows, connection = planned.check, rows_shown(planned.asset.name), shown.connection
    if check.kind == "sql":
        query = checks.custom(check, rows)
        failed = count_rows(connection, query)
        return Measured(planned, count_rows(connection, rows), failed, _row_finding(planned, failed), query)
    if check.kind == "reconcile" and planned.other:
        other = rows_shown(planned.other.name)
        tally, query = checks.reconcile(connection, check, rows, other, shown.spelling(planned.asset))
        where = f" in {tally.failed:,} of {counted(tally.checked, 'group')}" if check.by else ""
        finding = f"its {'total' if check.sum else 'number of rows'} differs from that of {planned.other.name}{where}"
        return Measured(planned, tally.checked, tally.failed, finding, query)
    if check.kind == "volume_change":
        return _change(planned, check, volumes())
    return _in_one_scan(shown, [planned])[0]


def _change(planned: Planned, check: Check, volumes: tuple[int, int] | None) -> Measured:
    if volumes is None:
        return Measured(planned)
    (before, now), tolerance = volumes, check.tolerance or 0
    finding = f"went from {counted(before, 'row')} to {now:,}, and may change by {tolerance * 100:g}%"
    # From no rows at all, no change is a share of anything.
    return Measured(planned, 1, int(before > 0 and abs(now - before) / before > tolerance), finding)
