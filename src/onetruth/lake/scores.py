"""The result of one check, as a row of `governance.quality_results`."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from onetruth.lake.dead_letters import RunStamp
from onetruth.lake.observation_tables import QUALITY_RESULTS
from onetruth.lake.observations import observe_all
from onetruth.lake.store import Lake

Status = Literal["passed", "warned", "quarantined", "failed", "error"]


@dataclass(frozen=True)
class Score:
    asset: str | None
    stage: str | None
    check_name: str
    kind: str
    dimension: str
    on_failure: str | None
    status: Status
    score: float | None = None
    threshold: float | None = None
    checked: int | None = None
    failed: int | None = None
    batch_id: int | None = None
    failing_row_ids: tuple[str, ...] = ()
    query: str | None = None
    inputs_hash: str | None = None
    """Of the check and the rows that it read. A release names its results by these."""
    window_start: datetime | None = None


def pass_rate(checked: int, failed: int) -> float:
    return max(0, checked - failed) / checked if checked else float(not failed)


def record_scores(lake: Lake, run: RunStamp, scores: Iterable[Score]) -> None:
    shared = {"checked_at": run.at, "run_id": run.run_id, "environment": run.environment}
    observe_all(lake, QUALITY_RESULTS, (asdict(score) | shared for score in scores))
