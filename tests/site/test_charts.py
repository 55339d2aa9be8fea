from datetime import date, timedelta

from onetruth.config.monitoring import Monitoring
from onetruth.monitor.bands import BandedSeries, banded_days
from onetruth.monitor.baselines import Point, Scale
from onetruth.monitor.series import Series
from onetruth.server.site.charts import BOTTOM, TOP, banded_chart, line_chart
from onetruth.server.site.links import FileLinks


def test_an_outage_is_drawn_outside_its_band_and_other_days_inside():
    counts = [1000 + 37 * (n % 5) for n in range(30)] + [0]
    points = [Point(date(2026, 1, 1) + timedelta(days=n), count) for n, count in enumerate(counts)]
    days = tuple(banded_days(Series("row_count", None, points, Scale(0.05, 5, is_count=True)), date.min, Monitoring()))
    assert [day.band is not None for day in days] == [False] * 7 + [True] * 24
    assert [not day.band[0] <= day.value <= day.band[1] for day in days[7:]] == [day.anomalous for day in days[7:]]
    chart = banded_chart(BandedSeries(metric="row_count", column=None, days=days))
    assert [(mark.label, mark.y) for mark in chart.lines[0] if mark.is_odd] == [("2026-01-31", BOTTOM)]
    assert len(chart.bands) == 1


def test_a_chart_holds_zero_and_every_value():
    chart = line_chart(["a", "b", "c"], [[-1500, None, 2500]])
    assert [label for _, label in chart.ticks] == ["-2k", "-1k", "0", "1k", "2k", "3k"]
    assert [(mark.label, TOP < mark.y < BOTTOM) for mark in chart.lines[0]] == [("a", True), ("c", True)]


def test_no_two_views_of_a_static_copy_share_a_file():
    link = FileLinks()
    names = [link("assets", name) for name in ("gold.a b", "gold.a_b", "gold.A_b", "../gold.a", "gold.a--tests")]
    names.append(link("assets", "gold.a", tab="tests"))
    assert len({name.lower() for name in names}) == 6 and not any("/" in name for name in names)
