"""A run, from the lock to the release."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

from onetruth.failures import Failure
from onetruth.ingest.deriving import Supply
from onetruth.ingest.withdrawal import deliveries
from onetruth.lake.observations import spool_is_long
from onetruth.lake.registering.catching_up import catch_up
from onetruth.lake.store import Lake, Progress
from onetruth.pipeline.context import Context, Request, locked
from onetruth.pipeline.events import Events
from onetruth.pipeline.inputs import InputCheck
from onetruth.pipeline.modelling import explained, generate_first
from onetruth.pipeline.results import RunResult, Start, save_last_run, save_start
from onetruth.pipeline.scheduled import record_standing, with_other_blocks
from onetruth.pipeline.supplying import land
from onetruth.state.batches import next_batch_id
from onetruth.state.records import PRODUCTION, Batch, Release

if TYPE_CHECKING:
    from onetruth.catalog.model import Catalog


@dataclass(frozen=True)
class _Ending:
    status: Literal["published", "unchanged", "blocked"]
    release: Release | None
    built: Sequence[str] = ()
    tests: int = 0
    failures: Sequence[Failure] = ()
    catalogs: tuple[Catalog | None, Catalog] | None = None
    """The one before, and the one that was published."""
    embedded: int | None = None


def run(lake: Lake, request: Request, progress: Progress) -> RunResult:
    with locked(lake, request, progress) as context:
        save_start(lake, request.environment, Start(started_at=context.intake.started))
        events = Events(context)
        events.start()
        try:
            generate_first(context)  # dbt starts to parse while the files land
            landed, supplies = land(context)
            through = next_batch_id(lake.state) - 1
            lake.let_land()
            ending = _release(context, supplies, events)
        except BaseException as error:
            events.fail(f"Stopped by {type(error).__name__}.")
            raise
        if ending.failures:
            causes = (" ".join(filter(None, (f.asset, f.check or f.kind))) for f in ending.failures)
            events.fail(f"Blocked by: {'; '.join(causes)}.")
        # Saved first as well, so that a crash while observing leaves the right story.
        save_last_run(lake, with_other_blocks(context, result := _report(context, ending, landed)))
        record_standing(context, result, through)
        if request.environment == PRODUCTION and (told := catch_up(lake, context.settings.iceberg_catalog, progress)):
            context.intake.warnings[:0] = told
            save_last_run(lake, with_other_blocks(context, result := _report(context, ending, landed)))
        if ending.catalogs or context.intake.seconds or context.scores or spool_is_long(lake):
            from onetruth.pipeline.observing import observe_run

            observe_run(context, ending.release, ending.catalogs)
            save_last_run(lake, with_other_blocks(context, result := _report(context, ending, landed)))
        return result


def _release(context: Context, supplies: Sequence[Supply], events: Events) -> _Ending:
    request, parent = context.request, context.parent
    if not request.select and (refused := [failure for supply in supplies for failure in supply.failures]):
        return _Ending("blocked", parent, failures=refused)

    check = InputCheck(context, supplies)
    if check.is_current():
        events.complete()
        return _Ending("unchanged", parent)
    undone = check.rolled_back()
    if undone and not request.force:
        return _Ending("blocked", parent, failures=[_rolled_back(undone[0])])

    context.dbt.begin_parse()  # so that it loads meanwhile
    from onetruth.pipeline import building, publishing  # a run with nothing to do does not load these

    graph, build = building.build(context, supplies)
    context.intake.warnings.extend(build.warnings)
    if build.failures:
        return _Ending("blocked", parent, failures=explained(context, build.failures))

    candidate = publishing.examine(context, graph, build)
    if candidate.failures:
        return _Ending("blocked", parent, failures=candidate.failures)

    published = publishing.publish(context, candidate, check.record(graph, candidate.contents), undone)
    tests = build.tested + sum(
        score.status == "passed" for score in context.scores if not score.kind.startswith("dbt_")
    )
    if published is None:
        events.complete()
        return _Ending("unchanged", parent, tests=tests)
    events.complete(published.catalog, published.made)
    catalogs = (candidate.previous, published.catalog)
    return _Ending("published", published.release, build.built, tests, catalogs=catalogs, embedded=candidate.embedded)


def _rolled_back(release: Release) -> Failure:
    message = (
        f"These files and batches gave release {release.id}, which was rolled back. "
        "Mend what was wrong, or publish them again with: onetruth run --force"
    )
    return Failure(kind="choice", message=message)


def _report(context: Context, ending: _Ending, landed: Sequence[Batch]) -> RunResult:
    intake, release, new = context.intake, ending.release, {batch.id for batch in landed}
    sources = [source for source in context.governance.decisions.sources if source.name in {b.source for b in landed}]
    return RunResult(
        status=ending.status,
        release=release.id if release else None,
        released_at=release.created_at if release else None,
        environment=intake.environment,
        run_id=intake.run_id,
        started_at=intake.started,
        seconds=round((datetime.now(UTC) - intake.started).total_seconds(), 2),
        built=list(ending.built),
        tests=ending.tests,
        embedded=ending.embedded,
        landed=[delivery for delivery in deliveries(context.lake, sources) if delivery.batch in new],
        failures=list(ending.failures),
        warnings=list(dict.fromkeys(intake.warnings)),
        source_errors=intake.source_errors,
    )
