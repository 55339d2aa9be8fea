"""Each watched series of one asset, with the range that was expected of each day."""

from collections.abc import Iterator
from datetime import date

from onetruth.config.monitoring import Monitoring
from onetruth.monitor.anomalies import Past, series_name, watched_series
from onetruth.monitor.baselines import judge
from onetruth.monitor.incidents import recall
from onetruth.monitor.scene import Scene
from onetruth.monitor.series import Series
from onetruth.values import Value


class BandedDay(Value):
    day: date
    value: float
    band: tuple[float, float] | None = None
    """None while the history is too short."""
    anomalous: bool = False


class BandedSeries(Value):
    metric: str
    column: str | None
    days: tuple[BandedDay, ...]


def banded_series(scene: Scene, asset: str) -> list[BandedSeries]:
    pasts, found = recall(scene).series, []
    for series in next((watched for name, watched in watched_series(scene) if name == asset), ()):
        past = pasts.get(series_name(asset, series.column, series.metric), Past())
        if days := tuple(banded_days(series, past, scene.settings.monitoring)):
            found.append(BandedSeries(metric=series.metric, column=series.column, days=days))
    return found


def banded_days(series: Series, past: Past, settings: Monitoring) -> Iterator[BandedDay]:
    """A day that hardly moved has no spread of its own, and takes the last one. What `monitor` raised stays marked."""
    points, scale, spread = [point for point in series.points if point.day >= past.start], series.scale, 0.0
    verdicts = {each.point.day: each for each in judge(points, scale, settings.baseline_days, settings.z_score)}
    highest = max((point.value for point in points), default=0)
    for point in series.points:
        verdict, was_raised = verdicts.get(point.day), point.day in past.anomalous
        if verdict is None or verdict.expected is None:
            yield BandedDay(day=point.day, value=point.value, anomalous=was_raised)
            continue
        spread = (point.value - verdict.expected) / verdict.z if verdict.z else spread
        reach = max(settings.z_score * spread, scale.share * abs(verdict.expected), scale.amount)
        low, high = verdict.expected - reach, verdict.expected + reach
        high = max(high, highest) if scale.falls_only else high
        is_share, is_signed = series.metric in ("null_rate", "uniqueness"), series.metric in ("mean", "rows_added")
        band = (low if is_signed else max(low, 0), min(high, max(1, highest)) if is_share else high)
        yield BandedDay(
            day=point.day, value=point.value, band=band, anomalous=was_raised or verdict.status == "anomalous"
        )
