"""Records what a run saw. All but a delivery's drift comes after the release is out, and none of it can stop one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import load_catalog
from onetruth.config.governance import Decisions, load_governance
from onetruth.config.settings import load_settings
from onetruth.config.sources import Source
from onetruth.errors import ConfigError
from onetruth.ingest.intake import Intake
from onetruth.ingest.origins import origins
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.dead_letters import RunStamp
from onetruth.lake.observations import store_spooled
from onetruth.lake.scores import record_scores
from onetruth.lake.store import Lake, Progress
from onetruth.pipeline.billing import log_builds
from onetruth.pipeline.context import Context
from onetruth.quality.drift import drift_of_batch, drift_of_release, record_drift, schema_of_batch
from onetruth.quality.profiling import Profiler
from onetruth.quality.showing import showing
from onetruth.state import batches, releases
from onetruth.state.records import Batch, Release


def observe_deliveries(context: Context, landed: Sequence[Batch]) -> None:
    @cache
    def catalog() -> Catalog | None:
        from onetruth.pipeline.describing import previous_catalog

        return previous_catalog(context)

    with _harmless(context, "The drift of the deliveries"):
        for source in (s for s in context.governance.decisions.sources if any(b.source == s.name for b in landed)):
            record_drift_of(context.intake, source, batches.ledger(context.lake.state, source.name), landed, catalog)


def record_drift_of(
    intake: Intake,
    source: Source,
    ledger: Sequence[Batch],
    landed: Sequence[Batch],
    catalog: Callable[[], Catalog | None],
) -> None:
    """`ledger` need only reach back to the last batch before `landed` that has rows."""
    # A batch that was read again has a new ID, and is no new delivery.
    new = {batch.id for batch in landed if batch.sequence == batch.id}
    read = [batch for batch in ledger if batch.outcome == "landed" and batch.rows and not batch.withdrawn]
    for before, batch in pairwise(read):
        if batch.id in new and schema_of_batch(before) != schema_of_batch(batch):
            feeds = [_feeds(each, source) for each in (before, batch)]
            record_drift(intake.lake, intake.stamp, drift_of_batch(source, before, batch, feeds, catalog()))


def observe_run(context: Context, release: Release | None, catalogs: tuple[Catalog | None, Catalog] | None) -> None:
    """`catalogs` are the one before and the new one, if the run has published `release`."""
    lake, settings = context.lake, context.settings
    run = replace(context.intake.stamp, at=datetime.now(UTC))
    with _harmless(context, "The results of the checks"):
        # Rows in quarantine reach the dead letters only with a release.
        record_scores(lake, run, (s if catalogs else replace(s, failing_row_ids=()) for s in context.scores))
    with _harmless(context, "The cost and the drift of the run"):
        before = releases.contents(lake.state, context.parent or context.production).assets
        after = releases.contents(lake.state, release).assets if catalogs else before
        log_builds(lake, context.governance.decisions, run, before, after, context.intake.seconds)
        if catalogs and catalogs[0]:
            record_drift(lake, run, drift_of_release(before, after, (catalogs[0], catalogs[1]), _renamed(context)))
    if catalogs:
        with _harmless(context, "The profiles"), showing(lake, settings) as shown:
            assets = releases.contents(lake.state, release).assets
            profiler = Profiler(lake, shown, settings.monitoring, run, assets, catalogs[1])
            context.intake.warnings.extend(profiler.profile_changed(context.intake.progress))
    with _harmless(context, "The observations"):
        store_spooled(lake, context.database(), settings.monitoring.keep)


def observe_rollback(lake: Lake, undone: Release, release: Release, progress: Progress) -> None:
    """So that cost and the monitor follow what readers see again. Nothing can fail the rollback, which is done."""
    run = RunStamp(release.run_id, release.environment, datetime.now(UTC))
    try:
        before, after = (releases.contents(lake.state, each).assets for each in (undone, release))
        decisions = Decisions()
        with suppress(ConfigError):  # a broken file may be the very reason to roll back
            decisions = load_governance(lake.project).decisions
        log_builds(lake, decisions, run, before, after, {})
        settings, catalog = load_settings(lake.project), load_catalog(read_catalog(lake, release.catalog))
        with showing(lake, settings) as shown:
            Profiler(lake, shown, settings.monitoring, run, after, catalog).profile_changed(progress)
    except Exception as error:
        progress(f"The rollback is done, but its observations could not be stored: {error}")


def _feeds(batch: Batch, source: Source) -> dict[str, str]:
    names = {column["header"]: column["name"] for column in batch.layout["columns"]}
    return {
        names.get(origin.header) or names.get(origin.header.partition(".")[0], ""): column
        for column, origin in origins(batch, source).items()
    }


def _renamed(context: Context) -> dict[str, str]:
    decisions = context.governance.decisions
    sources = ((s.silver, c.name, c.previous_names) for s in decisions.sources for c in s.columns)
    assets = ((a.name, c.name, c.previous_names) for a in decisions.assets for c in a.columns)
    return {f"{asset}.{old}".lower(): name.lower() for asset, name, olds in (*sources, *assets) for old in olds}


@contextmanager
def _harmless(context: Context, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        context.intake.warnings.append(f"{what} could not be stored: {type(error).__name__}: {error}")
