import runpy
from datetime import date, timedelta
from pathlib import Path

import pytest

from onetruth.config.monitoring import Monitoring
from onetruth.monitor.anomalies import Search
from onetruth.monitor.series import Day, Figures, series_of_arrivals, series_of_table

MONDAY = date(2026, 1, 5)
WEEK = [1000] * 5 + [100] * 2


def days_of(counts):
    return [Day(MONDAY + timedelta(days=n), rows) for n, rows in enumerate(counts)]


def raised(counts, window=63):
    """The days on which a daily look finds an anomaly."""
    days, pasts, found = days_of(counts), {}, []
    for n in range(1, len(days)):
        search = Search(Monitoring(), pasts, days[n - 1].day)
        search.judge_asset("t", series_of_arrivals(days[: n + 1][-window:], ()))
        found += [n] * bool(search.anomalies)
    return found


def look(series):
    search = Search(Monitoring(), {}, None)
    search.judge_asset("t", series)
    return search


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (WEEK * 20, []),
        ([*WEEK, 0], [7]),
        ([*WEEK * 3, *WEEK[:5], 0], [26]),
        ([*WEEK * 3, 100], [21]),
        ([*WEEK * 3, *WEEK[:5], 200], [26]),
        (([1000] * 5 + [0] * 2) * 5, []),
        ([1000] * 20 + [1001, 1100, 1000], []),
        ([1000] * 20 + [2000] * 12 + [1000] * 3, list(range(20, 32))),
        ([3] * 10 + [0, 0, 3], [10, 11]),
        ([round(100 * 1.02**n) for n in range(120)], []),
        ([5000 * (n % 30 == 0) for n in range(120)], []),
        ([2, 3, 1, 2, 4, 1, 2, 3, 2, 0, 2, 1, 0, 3, 0], [9]),
        ([1000, 0] + [1000] * 18 + [0], [20]),
    ],
    ids=[
        "a weekly rhythm is normal",
        "an outage in the second week",
        "an outage at a weekend",
        "a weekend's volume on a Monday",
        "a doubled weekend",
        "zeros that come every week",
        "tiny changes where there was no variance",
        "an incident never becomes the baseline",
        "a zero in a small table",
        "growth",
        "a monthly delivery",
        "a trickle that is sometimes none",
        "a second outage, where the first came too early to be judged",
    ],
)
def test_which_days_are_raised(counts, expected):
    assert raised(counts) == expected


def test_an_old_incident_stays_out_when_the_window_starts_with_it():
    assert raised([*WEEK * 4, *[9000] * 10, *WEEK[3:], *WEEK * 12]) == list(range(28, 38))


def test_a_weekday_that_has_changed_for_good_is_learnt():
    assert raised(WEEK * 4 + [*WEEK[:5], 700, 100] * 8) == [33, 40]


def test_too_short_a_history_says_so():
    search = look(series_of_arrivals(days_of([1000, 1010, 990, 9000]), ()))
    assert (search.anomalies, search.too_short) == ([], ["t"])


@pytest.mark.parametrize(("rows", "is_raised"), [(0, False), (300, False), (2000, True)])
def test_a_day_that_has_not_ended_can_only_be_too_high(rows, is_raised):
    today = Day(MONDAY + timedelta(days=10), rows, is_whole=False)
    assert bool(look(series_of_arrivals([*days_of([1000] * 10), today], ())).anomalies) == is_raised


@pytest.mark.parametrize(
    ("counts", "metrics"),
    [
        ([10**6 + 1000 * n for n in range(20)], []),
        ([10**6 + 1000 * min(n, 18) for n in range(20)], ["rows_added"]),
        ([500, 0], ["row_count"]),
    ],
)
def test_a_table_is_judged_by_its_size_and_by_its_growth(counts, metrics):
    found = look(series_of_table(days_of(counts), (), date(2026, 6, 1))).anomalies
    assert [anomaly.metric for anomaly in found] == metrics


def test_an_anomaly_in_words_holds_no_statistic_of_a_column():
    means = [70_000] * 9 + [987_654]
    days = [
        Day(d.day, 500, {"salary": Figures(500, 0, 500, 1, m, 900)}) for d, m in zip(days_of(means), means, strict=True)
    ]
    (anomaly,) = look(series_of_arrivals(days, ())).anomalies
    assert anomaly.in_words == "the mean of salary is unusually high on 2026-01-14"


def test_a_small_simulation_meets_the_goal():
    simulate = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/anomalies.py"))["simulate"]
    ours, plain = simulate(tables=3, seed=1).values()
    assert ours.recall >= 0.95 > plain.recall and ours.false_alarms_per_100 < 1 < plain.false_alarms_per_100
