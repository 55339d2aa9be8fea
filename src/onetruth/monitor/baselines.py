"""Judges each day of a series against the days before it.

A day's baseline holds neither the day itself nor an earlier anomaly. Two forecasts are kept, the mean of the recent
days and the same weekday's mean at today's level, and the one that has been erring less is used.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

_WEEK, _WEEKS = timedelta(days=7), 4
# Seven points tell their own spread so poorly that 3% of good days would pass |Z| = 3. Four weeks' errors steady it.
_ERRORS = 7 * _WEEKS
_FEWEST_ERRORS = 3
_WEEKLY_GAIN = 0.75
_SELDOM_ZERO = 5


class Point(NamedTuple):
    day: date
    value: float
    noise: float = 0
    """The spread that the size of the day's sample alone would give."""
    is_whole: bool = True
    """Whether the day has ended. A count can still rise until then, so it can only be too high."""


@dataclass(frozen=True)
class Scale:
    """A change is tiny unless it exceeds both `share` of what was expected, and `amount`."""

    share: float
    amount: float
    is_count: bool = False
    falls_only: bool = False


class Verdict(NamedTuple):
    point: Point
    status: Literal["normal", "anomalous", "too_short"]
    expected: float | None = None
    z: float | None = None
    """None where the baseline has no spread."""


class _Known(NamedTuple):
    value: float
    flat: float | None
    weekly: float | None
    """This and `flat` are what was forecast for it."""
    weekday_mean: float | None


def judge(
    points: Iterable[Point], scale: Scale, days: int, limit: float, settled: Mapping[date, bool] | None = None
) -> Iterator[Verdict]:
    """`settled` has the days that are not judged again, and says of each whether it was anomalous."""
    known: list[_Known] = []
    by_weekday: dict[int, list[float]] = defaultdict(list)
    raised: dict[date, float] = {}
    for point in points:
        recent, peers = known[-days:], by_weekday[point.day.weekday()][-_WEEKS:]
        flat = _mean([each.value for each in recent]) if len(recent) >= days else None
        weekday_mean = _mean(peers) if peers else None
        weekly = None if weekday_mean is None else _at_todays_level(weekday_mean, recent, scale)
        today = _Known(point.value, flat, weekly, weekday_mean)
        if point.is_whole and _is_habit(point, raised, scale):
            verdict, today = Verdict(point, "normal", point.value), _Known(point.value, flat, None, None)
            by_weekday[point.day.weekday()] = [raised[point.day - _WEEK]]
        elif settled and point.day in settled:
            verdict = Verdict(point, "anomalous" if settled[point.day] else "normal", flat)
        elif flat is None:
            verdict = Verdict(point, "too_short")
        else:
            verdict = _judge(point, today, known, peers, scale, days, limit)
        if point.is_whole or verdict.status != "normal":
            yield verdict
        # A handful of rows a day will be none now and again. Once that has been said, it is expected.
        is_few = scale.is_count and (verdict.expected or 0) < _SELDOM_ZERO and len({each.value for each in recent}) > 1
        if verdict.status == "anomalous" and not (is_few and not point.value):
            raised[point.day] = point.value
        elif point.is_whole:
            known.append(today)
            by_weekday[point.day.weekday()].append(point.value)


def _judge(
    point: Point, today: _Known, known: Sequence[_Known], peers: Sequence[float], scale: Scale, days: int, limit: float
) -> Verdict:
    value, flat, past = point.value, today.flat or 0.0, known[-_ERRORS:]
    forecasts = [flat] if today.weekly is None else [flat, today.weekly]
    is_zero = scale.is_count and not value
    if not is_zero and all(_is_tiny(value, forecast, scale) for forecast in forecasts):
        return Verdict(point, "normal", flat)

    tried = [(each.value, each.flat, each.weekly) for each in past if each.flat is not None and each.weekly is not None]
    is_decided = len(tried) >= _FEWEST_ERRORS
    flat_error = _root_mean_square([found - forecast for found, forecast, _ in tried])
    weekly_error = _root_mean_square([found - forecast for found, _, forecast in tried])
    if today.weekly is not None and is_decided and weekly_error < _WEEKLY_GAIN * flat_error:
        expected, spread, alike = today.weekly, weekly_error, peers
        if scale.is_count:
            shares = [found / forecast - 1 for found, _, forecast in tried if forecast > 0]
            spread = max(_root_mean_square(shares), _root_mean_square(shares[-days:])) * abs(expected)
    else:
        recent = [each.value for each in known[-days:]]
        deviation = math.sqrt(sum((each - flat) ** 2 for each in recent) / (days - 1))
        expected, spread = flat, max(deviation, flat_error)
        # Until a rhythm is known, the same weekday counts, unless the table is mostly empty anyway.
        is_busy = 2 * sum(map(bool, recent)) > days
        alike = peers if peers and is_busy and not is_decided else [each.value for each in past]
        if not is_decided and today.weekly is not None and _is_tiny(value, today.weekly, scale) and not is_zero:
            return Verdict(point, "normal", today.weekly)

    spread = math.hypot(spread, point.noise, math.sqrt(abs(expected)) if scale.is_count else 0)
    z = (value - expected) / spread if spread else None
    if (value < expected and not point.is_whole) or (value > expected and scale.falls_only):
        is_anomalous = False
    elif is_zero and all(alike):
        is_anomalous = True
    elif scale.is_count and not expected:
        is_anomalous = False  # rows on a day that usually has none are no fault
    else:
        is_anomalous = not _is_tiny(value, expected, scale) and (z is None or abs(z) > limit)
    return Verdict(point, "anomalous" if is_anomalous else "normal", expected, z)


def _is_habit(point: Point, raised: Mapping[date, float], scale: Scale) -> bool:
    """The third week running on one weekday, with good days between, is a new rhythm or a first week that was odd."""
    if point.day - _WEEK not in raised:
        return False
    before = [raised.get(point.day - weeks * _WEEK) for weeks in (1, 2)]
    is_alike = all(value is not None and _is_tiny(point.value, value, scale) for value in before)
    return is_alike and sum(point.day - _WEEK < day < point.day for day in raised) < 3


def _at_todays_level(weekday_mean: float, recent: Sequence[_Known], scale: Scale) -> float:
    """Follows growth: by how much the recent days have stood above their own weekdays."""
    pairs = [(each.value, each.weekday_mean) for each in recent if each.weekday_mean is not None]
    found, usual = sum(value for value, _ in pairs), sum(mean for _, mean in pairs)
    if len(pairs) < _FEWEST_ERRORS:
        return weekday_mean
    if scale.is_count:
        return weekday_mean * found / usual if usual > 0 else weekday_mean
    return weekday_mean + (found - usual) / len(pairs)


def _is_tiny(value: float, expected: float, scale: Scale) -> bool:
    return abs(value - expected) <= max(scale.share * abs(expected), scale.amount)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _root_mean_square(errors: Sequence[float]) -> float:
    return math.sqrt(_mean([error * error for error in errors])) if errors else 0.0
