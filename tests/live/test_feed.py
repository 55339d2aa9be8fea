"""The core of live sources, driven by a follower that the test scripts."""

import json

import pyarrow as pa
import pytest

from onetruth.errors import ConfigError, SourceError
from onetruth.ingest.bronze import OPERATION
from onetruth.ingest.live.feed import Records
from onetruth.ingest.live.reaching import Reach

PEOPLE = {
    "name": "crm.people",
    "kind": "database",
    "database": {"url_env": "CRM_URL", "table": "people"},
    "key": ["id"],
    "columns": [{"name": "id", "type": "bigint"}, {"name": "age", "type": "integer"}],
}


def records(*events, **options):
    rows = {
        "line": list(range(1, len(events) + 1)),
        "payload": [json.dumps(record) for _, record in events],
        "fault": pa.nulls(len(events), pa.string()),
        "_op": [op for op, _ in events],
    }
    return Records(pa.table(rows), "events", system=(OPERATION,), **options)


@pytest.fixture
def script(project, monkeypatch):
    """Each run takes the next step, a function of the feed."""
    steps = []

    class Scripted:
        def poll(self, intake, feed):
            steps.pop(0)(feed)

        def close(self):
            pass

    monkeypatch.setattr("onetruth.ingest.live.following.follower_of", lambda source: Scripted())
    project.write("governance/people.yml", {"sources": [PEOPLE]})
    return steps


def landing(batch, position):
    return lambda feed: (feed.add(batch), feed.commit({"at": position}))


def test_deletes_resets_and_a_failure_before_the_commit(project, script):
    def fail(feed):
        assert feed.checkpoint == {"at": 2}
        feed.add(records(("insert", {"id": 9, "age": 9})))
        raise SourceError("crm.people went away.")

    script += [
        landing(records(*(("insert", {"id": n, "age": n}) for n in (1, 2, 3))), 1),
        landing(records(("delete", {"id": 1}), ("delete", {"id": 2, "age": "no number"}), ("insert", {"id": 2})), 2),
        fail,
        landing(records(("read", {"id": 4, "age": 4}), resets=True), 3),
    ]
    project.publish()
    project.publish()
    assert project.rows("select id, age from silver.crm__people order by id") == [[2, None], [3, 3]]
    failed = project.run()
    assert (failed.status, failed.source_errors) == ("unchanged", {"crm.people": "crm.people went away."})
    project.publish()
    assert project.rows("select id, age from silver.crm__people") == [[4, 4]]
    assert project.value("select count(*) from bronze.crm__people") == 7


def test_retries_are_bounded_and_name_no_secret(monkeypatch):
    url, pauses = "postgresql://ada:s3cr@t%2Fword@127.0.0.1/crm", []
    monkeypatch.setenv("CRM_URL", url)
    monkeypatch.setattr("time.sleep", pauses.append)
    reach = Reach("crm.people", retries=2)

    def connect():
        raise OSError(f"no way to {reach.secret('CRM_URL')} as s3cr@t/word, or to t%2Fword@127.0.0.1\nDETAIL: a value")

    with pytest.raises(SourceError) as raised:
        reach.retrying(connect, OSError)
    assert str(raised.value) == "crm.people cannot be reached after 3 tries: no way to *** as ***, or to ***@127.0.0.1"
    assert (pauses, raised.value.__context__) == ([0.5, 1.0], None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"database": {"url_env": "postgresql://ada:hunter2@db/crm", "table": "t"}}, "never the secret itself"),
        ({"database": None}, 'the key "url_env" is missing'),
        ({"path": "landing/*"}, "takes no path"),
        ({"kind": "postgres"}, '"database" applies to a source of kind database only'),
        ({"mode": "replace"}, "takes no other mode"),
    ],
)
def test_keys_must_fit_the_kind(project, change, message):
    project.write("governance/people.yml", {"sources": [PEOPLE | change]})
    with pytest.raises(ConfigError, match=message) as raised:
        project.run()
    assert "hunter2" not in str(raised.value)
