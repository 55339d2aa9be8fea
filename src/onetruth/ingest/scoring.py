"""Scores a delivery: whether it could be read, and how many of its rows meet the contract."""

from onetruth.config.sources import Source
from onetruth.engines.duckdb.parquet import scan
from onetruth.engines.duckdb.quarantining import first_ids
from onetruth.ingest.intake import Intake
from onetruth.lake.dead_letters import DEAD_LETTER_COLUMNS, MOST_IDS
from onetruth.lake.scores import Score, pass_rate, record_scores
from onetruth.state.records import Batch, Derivation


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
