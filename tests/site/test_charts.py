from datetime import date, timedelta

import pytest

from onetruth.config.monitoring import Monitoring
from onetruth.monitor.anomalies import Past
from onetruth.monitor.bands import BandedSeries, banded_days
from onetruth.monitor.baselines import Point, Scale
from onetruth.monitor.series import Series
from onetruth.server.site.charts import BOTTOM, TOP, banded_chart, line_chart
from onetruth.server.site.links import FileLinks
from onetruth.server.site.pages.asking import _drawing


def test_an_outage_is_drawn_outside_its_band_and_other_days_inside():
    counts = [1000 + 37 * (n % 5) for n in range(30)] + [0]
    points = [Point(date(2026, 1, 1) + timedelta(days=n), count) for n, count in enumerate(counts)]
    days = tuple(banded_days(Series("row_count", None, points, Scale(0.05, 5, is_count=True)), Past(), Monitoring()))
    assert [day.band is not None for day in days] == [False] * 7 + [True] * 24
    assert [not day.band[0] <= day.value <= day.band[1] for day in days[7:]] == [day.anomalous for day in days[7:]]
    chart = banded_chart(BandedSeries(metric="row_count", column=None, days=days))
    assert [(mark.label, mark.y) for mark in chart.lines[0] if mark.is_odd] == [("2026-01-31", BOTTOM)]
    assert len(chart.bands) == 1


def test_a_chart_holds_zero_and_every_value():
    chart = line_chart([date(2026, 1, day) for day in (1, 2, 3)], [[-1500, None, 2500]])
    assert [label for _, label in chart.ticks] == ["-2k", "-1k", "0", "1k", "2k", "3k"]
    assert [(mark.label, TOP < mark.y < BOTTOM) for mark in chart.lines[0]] == [
        ("2026-01-01", True),
        ("2026-01-03", True),
    ]


def test_a_line_keeps_time_to_scale_and_is_not_drawn_across_a_month_without_rows():
    rows = [("2026-01-01", 5), ("2026-02-01", 6), ("2026-06-01", 7), (None, 9)]
    first, second, last = _drawing(rows, "month").lines.lines[0]
    assert (last.x - second.x) / (second.x - first.x) == pytest.approx(120 / 31, abs=0.01)
    assert first.run == second.run != last.run


def test_a_day_that_the_monitor_raised_stays_marked():
    series = Series("row_count", None, [Point(date(2026, 1, 1), 900), Point(date(2026, 1, 2), 0)], Scale(0.05, 5))
    days = banded_days(series, Past(anomalous=(date(2026, 1, 2),)), Monitoring())
    assert [day.anomalous for day in days] == [False, True]


def test_no_two_views_of_a_static_copy_share_a_file():
    link = FileLinks()
    names = [link("assets", name) for name in ("gold.a b", "gold.a_b", "gold.A_b", "../gold.a", "gold.a--tests")]
    names.append(link("assets", "gold.a", tab="tests"))
    assert len({name.lower() for name in names}) == 6 and not any("/" in name for name in names)
