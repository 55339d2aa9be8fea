"""Quality results and profiles, filtered and masked for a viewer as the `governance.*` tables are."""

from dataclasses import dataclass
from datetime import datetime

from onetruth.catalog.model import Asset
from onetruth.engines.duckdb.observed import LatestResult
from onetruth.engines.duckdb.showing import Statistic, latest_profile
from onetruth.errors import Refusal
from onetruth.lake.observation_tables import OBSERVABILITY_METRICS
from onetruth.lake.observations import reading
from onetruth.monitor.bands import BandedSeries, banded_series
from onetruth.monitor.quality_report import Quality
from onetruth.monitor.scene import looking
from onetruth.monitor.waterfall import Waterfall
from onetruth.pipeline.results import last_run
from onetruth.quality.profiling import Profiled
from onetruth.server.site.charts import Chart, banded_chart
from onetruth.server.site.viewer import Viewer
from onetruth.server.site.visit import now
from onetruth.state.batches import batches_by_id, next_batch_id
from onetruth.state.documents import Documents
from onetruth.state.records import PRODUCTION

_MOST_CHARTS = 12
_NEWEST = 50
"""Batches that may be withdrawn with no run, since none has published them."""
_MASKED = {"query": None, "score": None, "failed": None}


@dataclass(frozen=True)
class Profile:
    rows: float | None
    measured_at: datetime | None
    scanned_at: datetime | None
    """When its columns were measured. A table that has grown little is only counted."""
    columns: dict[str, dict[str, float | None] | None]
    """None where the column is masked."""


def check_results(viewer: Viewer) -> list[LatestResult]:
    """How many rows fail can say something of the values."""
    return [
        each.model_copy(update={"query": None} if viewer.sees_clearly(each.asset) else _MASKED)
        for each in _quality(viewer).checks
        if viewer.observed(each.asset)
    ]


def waterfalls(viewer: Viewer) -> list[Waterfall]:
    """Without the deliveries' names, which a receipt would not show them."""
    return [
        each if viewer.is_operator else each.model_copy(update={"unpublished": []})
        for each in _quality(viewer).sources
        if each.stages and all(viewer.observed(stage.asset) for stage in each.stages)
    ]


def profile_of(viewer: Viewer, asset: Asset) -> Profile:
    found, masked = _statistics(viewer, asset)
    measured = [each for each in found if each.measured_at]
    # What an earlier scan measured and the last did not, such as the mean of what is text now, no longer holds.
    scanned = max((each.measured_at for each in found if each.column and each.measured_at), default=None)
    columns: dict[str, dict[str, float | None] | None] = {}
    for name in (column.name for column in asset.columns):
        if own := {each.metric: each.value for each in measured if (each.column, each.measured_at) == (name, scanned)}:
            columns[name] = None if name in masked else own
    count = next((each for each in measured if each.column is None and each.metric == "row_count"), None)
    return Profile(count and count.value, count.measured_at if count else None, scanned, columns)


def charts_of(viewer: Viewer, asset: Asset) -> list[tuple[BandedSeries, Chart]]:
    """Those with an anomaly come first. Days are often the values of a column, so a masked one hides them all."""

    def every() -> list[BandedSeries]:
        with looking(viewer.served.lake, PRODUCTION, now()) as scene:
            return banded_series(scene, asset.name)

    if _statistics(viewer, asset)[1] or not viewer.sees_clearly(asset.name):
        return []
    found = viewer.served.door.kept(("site", "series", asset.name, _moment(viewer)), every)
    moving = [each for each in found if each.column is None or len({day.value for day in each.days}) > 1]
    moving = [each for each in moving if len(each.days) > 1] or moving
    moving.sort(key=lambda each: (not any(day.anomalous for day in each.days), each.column is not None))
    return [(each, banded_chart(each)) for each in moving[:_MOST_CHARTS]]


def _statistics(viewer: Viewer, asset: Asset) -> tuple[list[Statistic], set[str | None]]:
    """With the columns that are masked, now or by the labels that they had when they were measured."""

    def read() -> list[Statistic]:
        with reading(viewer.served.lake, viewer.served.door.settings().memory_limit) as reader:
            return latest_profile(reader.database, reader.rows(OBSERVABILITY_METRICS), PRODUCTION, asset.name)

    if (sight := viewer.observed(asset.name)) is None:
        raise Refusal(f"Its figures cover rows that {viewer.name} may not see.")
    found = viewer.served.door.kept(("site", "profile", asset.name, _moment(viewer)), read)
    hiding = viewer.policy.hiding(viewer.reader) if viewer.reader else set()
    return found, {*sight.hidden, *(each.column for each in found if not hiding.isdisjoint(each.labels))}


def _quality(viewer: Viewer) -> Quality:
    return viewer.served.door.kept(("site", "quality", _moment(viewer)), viewer.project.quality)


def _moment(viewer: Viewer) -> object:
    """Observations change with a run, a landing and a profile, which comes after its release or rollback. Their series
    change with the day, and with what `monitor` accepts."""
    run, state = last_run(viewer.served.lake, PRODUCTION), viewer.served.lake.state
    measured, upcoming = Documents(state, "profiled", Profiled).stamp(), next_batch_id(state)
    withdrawn = tuple(each.id for each in batches_by_id(state, range(upcoming - _NEWEST, upcoming)) if each.withdrawn)
    return viewer.served.moment().stamp, run and run.run_id, now().date(), upcoming, withdrawn, measured
