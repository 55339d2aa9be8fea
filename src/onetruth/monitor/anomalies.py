"""Finds the series whose latest day is out of line."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from itertools import takewhile

from onetruth.config.monitoring import Monitoring
from onetruth.config.units import length_of
from onetruth.engines.duckdb.observed import ProfileRow, profiles_by_asset
from onetruth.ingest.arrivals import current_batches
from onetruth.lake.observation_tables import OBSERVABILITY_METRICS
from onetruth.monitor.baselines import Verdict, judge
from onetruth.monitor.days import days_of_deliveries, days_of_partitions, days_of_table
from onetruth.monitor.scene import Scene
from onetruth.monitor.series import Series, series_of_arrivals, series_of_table
from onetruth.state.batches import ledger
from onetruth.state.records import PRODUCTION
from onetruth.values import Value

_WORDS = {
    "row_count": "has {value:,.0f} rows on {day}, where about {expected:,.0f} were expected",
    "rows_added": "changed by {value:+,.0f} rows on {day}, where about {expected:+,.0f} were expected",
    "rows_arrived": "got {value:,.0f} rows on {day}, where about {expected:,.0f} were expected",
    "null_rate": "the null rate of {column} is unusually {way} on {day}",
    "mean": "the mean of {column} is unusually {way} on {day}",
    "uniqueness": "{column} repeats its values far more than usual on {day}",
    "distinct_count": "{column} has far fewer distinct values than usual on {day}",
}


class Anomaly(Value):
    asset: str
    column: str | None
    metric: str
    day: date
    since: date
    value: float
    expected: float
    z: float | None

    @property
    def series(self) -> str:
        return series_name(self.asset, self.column, self.metric)

    @property
    def in_words(self) -> str:
        """With figures for rows only: a column's statistics may be masked."""
        way = "high" if self.value > self.expected else "low"
        return _WORDS[self.metric].format(way=way, **self.model_dump())


def series_name(asset: str, column: str | None, metric: str) -> str:
    return f"{asset}/{metric}/{column or ''}"


def find_anomalies(scene: Scene, restarts: Mapping[str, date]) -> tuple[list[Anomaly], list[str]]:
    """The anomalies, and the assets whose history is too short to judge. `restarts` cuts a series' past off."""
    settings, anomalies, too_short = scene.settings.monitoring, [], []
    first = scene.now - min(length_of(settings.keep.observations), timedelta(days=90 + settings.baseline_days))
    profiles = profiles_by_asset(scene.reader.database, scene.reader.rows(OBSERVABILITY_METRICS), PRODUCTION, first)
    for name in sorted(scene.contents.assets.keys() & {*profiles, *(source.silver for source in scene.sources)}):
        watched = list(_series(scene, name, profiles.get(name, []), first.date()))
        found, is_judged = judge_asset(name, watched, settings, restarts)
        anomalies += found
        too_short += [] if is_judged else [name]
    return anomalies, too_short


def judge_asset(
    asset: str, watched: Iterable[Series], settings: Monitoring, restarts: Mapping[str, date]
) -> tuple[list[Anomaly], bool]:
    anomalies, is_judged = [], False
    for series in watched:
        start = restarts.get(series_name(asset, series.column, series.metric), date.min)
        points = [point for point in series.points if point.day >= start]
        if len({point.value for point in points}) <= 1:
            is_judged |= len(points) > settings.baseline_days
            continue
        verdicts = list(judge(points, series.scale, settings.baseline_days, settings.z_score))
        if series.metric == "row_count" and not points[-1].value and verdicts[-1].status == "too_short":
            # It takes no history to see that a table has been emptied.
            before = next(point.value for point in reversed(points) if point.value)
            verdicts[-1] = Verdict(points[-1], "anomalous", before)
        is_judged |= bool(verdicts) and verdicts[-1].status != "too_short"
        if spell := list(takewhile(lambda verdict: verdict.status == "anomalous", reversed(verdicts))):
            last = spell[0]
            figures = {"value": last.point.value, "expected": last.expected, "z": last.z and round(last.z, 1)}
            place = {"asset": asset, "column": series.column, "metric": series.metric}
            anomalies.append(
                Anomaly.model_validate(place | figures | {"day": last.point.day, "since": spell[-1].point.day})
            )
    return anomalies, is_judged


def _series(scene: Scene, name: str, profiles: list[ProfileRow], first: date) -> Iterator[Series]:
    today = scene.now.date()
    key = scene.catalog.assets[name].key if scene.catalog else ()
    source = next((source for source in scene.sources if source.silver == name and source.mode != "replace"), None)
    if partitions := days_of_partitions(profiles):
        yield from series_of_arrivals(partitions, key)
    if source:
        batches = ledger(scene.lake.state, source.name)
        current = current_batches(source, batches)
        # Where one path is written over and over, each delivery is the whole table after all.
        if 2 * len(current) > len([batch for batch in batches if batch.outcome == "landed" and not batch.withdrawn]):
            if not partitions:
                yield from series_of_arrivals(days_of_deliveries(current, batches, profiles, first, today), key)
            return
    table = series_of_table(days_of_table(profiles), key, today)
    yield from (series for series in table if not partitions or series.metric == "row_count")
