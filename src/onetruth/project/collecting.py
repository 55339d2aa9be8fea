"""Starts a collector's run, whose batch shows in Bronze as soon as it has landed."""

from onetruth.config.sources import Source
from onetruth.errors import OnetruthError
from onetruth.ingest.collecting.pulling import Pull
from onetruth.ingest.intake import Intake
from onetruth.lake.store import Lake, Progress
from onetruth.state.records import Batch


def start_pull(
    lake: Lake, source: str, run_id: str | None, schema_version: str | int | None, progress: Progress
) -> Pull:
    return Pull(lake, source, run_id, schema_version, progress, _show)


def _show(intake: Intake, source: Source, batch: Batch) -> None:
    from onetruth.watch.showing import Showing

    try:
        Showing(source).show(intake, [batch])
    except (OnetruthError, OSError) as error:
        intake.warnings.append(f"The run has landed, but will show only after `onetruth run`: {error}")
