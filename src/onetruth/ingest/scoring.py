"""Scores a delivery: whether it could be read, and how many of its rows meet the contract."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from onetruth.config.sources import Source
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.parquet import scan
from onetruth.engines.duckdb.quarantining import first_ids
from onetruth.engines.duckdb.windows import earliest_window, windows
from onetruth.ingest.intake import Intake
from onetruth.lake.dead_letters import DEAD_LETTER_COLUMNS, MOST_IDS
from onetruth.lake.scores import Score, pass_rate, record_scores
from onetruth.state.records import Batch, Derivation
from onetruth.state.streams import Scored, scored_batches

_TIMES = ("_timestamp", "_committed_at", "_loaded_at")
_CLOCKS_DIFFER = timedelta(minutes=10)


def score_delivery(intake: Intake, source: Source, batch: Batch, made: Derivation | None, is_met: bool) -> None:
    """Without `made`, it was refused as a whole."""
    scores = [
        Score(
            asset=source.bronze,
            stage="bronze",
            check_name="readable",
            kind="delivery",
            dimension="validity",
            on_failure="fail",
            status="passed" if batch.file else "failed",
            score=float(bool(batch.file)),
            checked=batch.rows if batch.file else None,
            batch_id=batch.id,
        )
    ]
    if batch.file:
        failed, ids = made.rejected if made else batch.rows, []
        if made and made.rejected_file:
            letters = scan(DEAD_LETTER_COLUMNS, [intake.lake.path(made.rejected_file)])
            ids = first_ids(intake.database(), letters, MOST_IDS)
        contract = Score(
            asset=source.silver,
            stage="contract",
            check_name="contract",
            kind="delivery",
            dimension="validity",
            on_failure="quarantine",
            status="failed" if not is_met else "quarantined" if failed else "passed",
            score=pass_rate(batch.rows, failed) if made else 0.0,
            threshold=1 - source.expect.max_rejected,
            checked=batch.rows,
            failed=failed,
            batch_id=batch.id,
            failing_row_ids=tuple(ids),
        )
        scores.append(contract)
    record_scores(intake.lake, intake.stamp, scores)


def score_windows(
    intake: Intake, source: Source, columns: Sequence[Column], batches: Sequence[Batch], made: Sequence[Derivation]
) -> None:
    """Scores each minute of a stream that has gained rows, as a whole: its newest score stands."""
    by_batch, marks = {each.batch_id: each for each in made}, scored_batches(intake.lake.state)
    typed = [(batch, by_batch[batch.id]) for batch in batches if batch.id in by_batch]
    mark = marks.get(source.name)
    through = mark.through if mark and mark.contract_key == source.contract_key else 0
    if new := {number for number in by_batch if number > through}:
        _score_windows(intake, source, columns, typed, new)
        marks.save({source.name: Scored(contract_key=source.contract_key, through=max(new))})


def _score_windows(
    intake: Intake,
    source: Source,
    columns: Sequence[Column],
    typed: Sequence[tuple[Batch, Derivation]],
    new: Collection[int],
) -> None:
    lake, database = intake.lake, intake.database()
    time = next(name for name in _TIMES if any(column.name == name for column in columns))
    fresh = scan(columns, [lake.path(batch.file) for batch, _ in typed if batch.file and batch.id in new])
    if not (first := earliest_window(database, fresh, time)):
        return
    # What landed before a window began has no row in it.
    near = [(batch, made) for batch, made in typed if batch.id in new or batch.loaded_at + _CLOCKS_DIFFER >= first]
    rows = scan(columns, [lake.path(batch.file) for batch, _ in near if batch.file])
    letters = scan(DEAD_LETTER_COLUMNS, [lake.path(made.rejected_file) for _, made in near if made.rejected_file])
    allowed = source.expect.max_rejected
    scores = (
        Score(
            asset=source.silver,
            stage="contract",
            check_name="contract",
            kind="window",
            dimension="validity",
            on_failure="quarantine",
            status="warned" if each.rejected / each.rows > allowed else "quarantined" if each.rejected else "passed",
            score=pass_rate(each.rows, each.rejected),
            threshold=1 - allowed,
            checked=each.rows,
            failed=each.rejected,
            failing_row_ids=each.first_ids,
            window_start=each.start,
        )
        for each in windows(database, rows, letters, time, fresh, MOST_IDS)
    )
    record_scores(lake, intake.stamp, scores)
