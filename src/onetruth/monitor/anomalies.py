"""Finds the series whose latest day is out of line."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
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

MOST_DAYS = 56
# A recent day is judged again on every look, since its delivery may yet be corrected.
_CORRECTABLE = timedelta(days=14)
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


class Past(Value):
    """What is remembered of a series."""

    start: date = date.min
    """Where a level that was accepted began."""
    anomalous: tuple[date, ...] = ()
    """These stay out of the baseline, also once the days that they were judged against have expired."""


@dataclass
class Search:
    """One look for anomalies."""

    settings: Monitoring
    pasts: dict[str, Past]
    """By series. It is brought up to date."""
    last_look: date | None
    anomalies: list[Anomaly] = field(default_factory=list)
    too_short: list[str] = field(default_factory=list)
    """The assets that have too little history to be judged."""

    def judge_asset(self, asset: str, watched: Iterable[Series]) -> None:
        if not any([self._judge(asset, series) for series in watched]):  # noqa: C419 (each must run)
            self.too_short.append(asset)

    def _judge(self, asset: str, series: Series) -> bool:
        """Returns whether it had enough history."""
        name, days = series_name(asset, series.column, series.metric), self.settings.baseline_days
        past = self.pasts.pop(name, None) or Past()
        points = [point for point in series.points if point.day >= past.start]
        is_flat = len({point.value for point in points}) <= 1
        verdicts = []
        if not is_flat:
            judged = min(self.last_look or points[0].day, points[-1].day) - _CORRECTABLE
            settled = {point.day: point.day in past.anomalous for point in points if point.day < judged}
            verdicts = list(judge(points, series.scale, days, self.settings.z_score, settled))
        if series.metric == "row_count" and verdicts and verdicts[-1].status == "too_short" and not points[-1].value:
            # It takes no history to see that a table has been emptied.
            verdicts[-1] = Verdict(points[-1], "anomalous", next(p.value for p in reversed(points) if p.value))
        anomalous = {verdict.point.day for verdict in verdicts if verdict.status == "anomalous"}
        if anomalous or past.start > date.min:
            self.pasts[name] = Past(start=past.start, anomalous=tuple(sorted(anomalous)))
        if spell := list(takewhile(lambda verdict: verdict.status == "anomalous", reversed(verdicts))):
            self.anomalies.append(_anomaly(asset, series, spell[0], spell[-1].point.day))
        return len(points) > days if is_flat else bool(verdicts) and verdicts[-1].status != "too_short"


def series_name(asset: str, column: str | None, metric: str) -> str:
    return f"{asset}/{metric}/{column or ''}"


def find_anomalies(scene: Scene, pasts: Mapping[str, Past], last_look: date | None) -> Search:
    settings, assets = scene.settings.monitoring, scene.contents.assets
    search = Search(
        settings, {name: past for name, past in pasts.items() if name.partition("/")[0] in assets}, last_look
    )
    for name, watched in watched_series(scene):
        search.judge_asset(name, watched)
    return search


def watched_series(scene: Scene) -> Iterator[tuple[str, Iterator[Series]]]:
    """By asset. An asset's series are worked out only when they are read."""
    settings = scene.settings.monitoring
    first = scene.now - min(length_of(settings.keep.observations), timedelta(days=MOST_DAYS + settings.baseline_days))
    rows = scene.reader.rows(OBSERVABILITY_METRICS)
    profiles = profiles_by_asset(scene.reader.database, rows, PRODUCTION, first)
    for name in sorted(scene.contents.assets.keys() & {*profiles, *(source.silver for source in scene.sources)}):
        yield name, _series(scene, name, profiles.get(name, []), first.date())


def _anomaly(asset: str, series: Series, last: Verdict, since: date) -> Anomaly:
    return Anomaly(
        asset=asset,
        column=series.column,
        metric=series.metric,
        day=last.point.day,
        since=since,
        value=last.point.value,
        expected=last.expected or 0,
        z=last.z and round(last.z, 1),
    )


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
