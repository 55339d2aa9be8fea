from datetime import UTC, datetime, timedelta

import pytest

from onetruth import ConfigError
from onetruth.config.pipelines import Pipeline
from onetruth.lake.store import Lake
from onetruth.state import batches
from onetruth.state.pipelines import Standing, standings
from onetruth.state.records import Batch
from onetruth.watch.timetable import Timetable

START = datetime(2026, 3, 27, 12, tzinfo=UTC)  # a Friday; Berlin's clocks go forward on the Sunday


@pytest.fixture
def state(tmp_path):
    return Lake(tmp_path).ensure_state()


def at(seconds):
    return START + timedelta(seconds=seconds)


def land(state, source, seconds):
    number = batches.next_batch_id(state)
    plain = dict.fromkeys(("path", "content_hash", "read_key", "contract_key"), "")
    batches.save_batches(
        state, Batch(id=number, sequence=number, source=source, outcome="landed", loaded_at=at(seconds), **plain)
    )


def has_run(state, *pipelines, seconds=0):
    timetable = Timetable(state)
    for pipeline in pipelines:
        assert timetable.due([pipeline], START) == pipeline
        timetable.begin(pipeline.name, START)
        standings(state).save({pipeline.name: Standing(started_at=START, seconds=seconds, sources=("erp.sales",))})
    return timetable


def first_due(timetable, pipeline, moment, *others):
    early, due = (timetable.due([pipeline, *others], each) for each in (moment - timedelta(seconds=1), moment))
    return (early, due) == (None, pipeline)


def test_a_schedule_follows_its_zone_and_a_missed_time_is_made_up_once(state):
    weekdays = Pipeline(name="a", schedule="0 6 * * mon-fri", time_zone="Europe/Berlin")
    timetable = has_run(state, weekdays)
    land(state, "erp.sales", 1)
    timetable.outdate()
    assert first_due(timetable, weekdays, datetime(2026, 3, 30, 4, tzinfo=UTC))
    restarted, later = Timetable(state), datetime(2026, 4, 2, 12, tzinfo=UTC)
    assert restarted.due([weekdays], at(60)) is None and restarted.due([weekdays], later)
    restarted.begin("a", later)
    assert first_due(restarted, weekdays, datetime(2026, 4, 3, 4, tzinfo=UTC))


def test_an_interval_and_a_retry(state):
    hourly = Pipeline(name="a", every="1h")
    timetable = has_run(state, hourly)
    assert first_due(timetable, hourly, at(3600))
    timetable.fail("a")
    assert first_due(timetable, hourly, at(60))


def test_without_a_clock_it_runs_for_a_batch_of_its_own_sources_and_once(state):
    eager = Pipeline(name="a")
    timetable = has_run(state, eager)
    land(state, "erp.stock", 5)
    land(state, "erp.sales", 9)
    assert first_due(timetable, eager, at(9))
    timetable.begin("a", at(10))  # and is blocked, so its standing stays
    assert first_due(timetable, eager, at(10 + 15 * 60))
    timetable.outdate()
    assert timetable.due([eager], at(11))


def test_a_target_lag_leaves_time_for_its_run_and_for_the_others(state):
    lagging, other = Pipeline(name="a", target_lag="5m"), Pipeline(name="b", every="1d")
    timetable = has_run(state, lagging, other, seconds=20)
    land(state, "erp.sales", 100)
    land(state, "erp.sales", 200)
    assert first_due(timetable, lagging, at(100 + 300 - 2 * 20 - 20 - 10), other)


def test_a_busy_pipeline_does_not_starve_another(state):
    first, second = Pipeline(name="a"), Pipeline(name="b")
    timetable = has_run(state, first, second)
    land(state, "erp.sales", 1)
    timetable.begin("a", at(2))
    land(state, "erp.sales", 3)
    assert timetable.due([first, second], at(4)) == second


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"schedule": "15m"}, "not a cron schedule"),
        ({"schedule": "0 6 31 2 *"}, "not a cron schedule"),
        ({"schedule": "0 6 * * *", "every": "1h"}, "Keep one"),
        ({"schedule": "0 6 * * *", "time_zone": "Europe/Berlim"}, "not a time zone"),
        ({"target_lag": "soon"}, "not a length of time"),
        ({"name": "../x"}, "not a pipeline name"),
    ],
)
def test_a_wrong_pipeline_is_refused_with_its_line(project, keys, cause):
    project.write("governance/p.yml", {"pipelines": [{"name": "a"} | keys]})
    with pytest.raises(ConfigError, match=rf"p.yml:\d+: .*{cause}"):
        project.watch()
