"""A kept answer is logged, and is never stale or another user's."""

import asyncio
from datetime import UTC, date, datetime, timedelta

import pytest
from serving import eventually, serving, written

from onetruth.access import policies
from onetruth.errors import StorageError
from onetruth.lake.store import Lake
from onetruth.server import repeats, stillness
from onetruth.server.answering import Asking, Outcome, Repeatable
from onetruth.server.cache import Cache
from onetruth.server.questions import SqlQuestion
from onetruth.server.replies import JSON, Reply
from onetruth.server.served import Origin, Served
from onetruth.server.stillness import Stillness
from onetruth.state.incidents import Incident, incidents

TOTAL = "select sum(amount) from gold.sales"


def test_each_user_has_their_own_answer_and_each_one_is_logged(server):
    body = {"sql": TOTAL, "tags": {"case": "kept"}}
    answers = [server.api(user, "sql", body) for user in ("ana", "uma", "ana", "uma")]
    assert [(each.rows[0][0], each.was_kept) for each in answers] == [
        ("30.00", False),
        ("25.00", False),
        ("30.00", True),
        ("25.00", True),
    ]
    columns = "user_name, route, outcome, rows, columns_read, row_policies, query, release"
    query = f"select {columns} from governance.access_log where tags->>'case' = 'kept' order by read_at"
    log = eventually(lambda: len(rows := server.project.rows(query)) == 4 and rows)
    assert log[:2] == log[2:]
    assert log[0][:6] == ["ana", "http", "answered", 1, ["gold.sales.amount"], ["own_region"]]


def test_a_server_that_is_stopped_logs_its_last_repeats(server):
    body = {"sql": TOTAL, "tags": {"case": "last"}}
    with serving(server.project) as other:
        assert [other.api("ana", "sql", body).was_kept for _ in range(3)] == [False, True, True]
    assert server.project.value("select count(*) from governance.access_log where tags->>'case' = 'last'") == 3


def test_repeats_that_cannot_be_logged_close_the_cache_and_are_logged_later(monkeypatch):
    async def fill_and_free():
        logged, stuck = [], []

        async def write(rows):
            stuck.append(kept.is_stuck)
            if len(stuck) < 3:
                raise StorageError("The disk is full.")
            logged.extend(row["n"] for row in rows)

        kept = repeats.Repeats(write)
        kept.note([{"n": 1}, {"n": 2}])
        while not logged:
            await asyncio.sleep(0.001)
        return logged, [*stuck, kept.is_stuck]

    monkeypatch.setattr(repeats, "_SECONDS", 0.001)
    assert asyncio.run(fill_and_free()) == ([1, 2], [False, True, True, False])


def test_an_etag_holds_for_one_user_and_one_answer(server):
    tag = server.sql("ana", TOTAL).headers["ETag"]
    again = server.sql("ana", TOTAL, If_None_Match=f'"other", W/{tag}')
    assert (again.status, again.body) == (304, b"")
    assert server.sql("uma", TOTAL, If_None_Match=tag).rows == [["25.00"]]
    assert server.sql("ana", TOTAL, If_None_Match=tag, Accept="text/csv").status == 200


@pytest.mark.parametrize(
    "query",
    [
        "select now()",
        "select current_date",
        'select "current_date"',
        "select age(timestamp '2020-01-01')",
        "select random()",
        "from gold.sales using sample 50%",
        "select reservoir_quantile(amount, 0.5) from gold.sales",
        "select count(*) from governance.access_log",
    ],
)
def test_what_moves_without_a_release_is_never_kept(server, query):
    assert [server.sql("eli", query).was_kept for _ in range(2)] == [False, False]


def test_nothing_is_kept_for_a_workload_with_a_budget(server):
    assert [server.api("ana", "sql", {"sql": TOTAL, "workload": "metered"}).was_kept for _ in range(2)] == [False] * 2


def test_a_decision_an_incident_and_a_release_apply_to_the_next_request(server):
    project, query = server.project, "select min(order_id), max(order_id) from gold.sales"
    server.sql("ana", query)
    assert server.sql("ana", query).was_kept
    terms = {"licenses": [{"name": "feed", "covers": ["gold.sales.order_id"]}]}
    with written(project, "governance/terms.yml", terms):
        assert server.sql("ana", query).rows == [[None, None]]
    assert server.sql("ana", query).rows == [[2, 10]]

    about = {"severity": "error", "tier": 1, "owner": None, "findings": (), "affected": ()}
    incident = Incident(id=77, kind="check", asset="gold.sales", opened_at=datetime.now(UTC), **about)
    incidents(Served(Origin(project.root)).lake.state).save({"77": incident})
    assert "incident 77" in server.sql("ana", query).json["receipt"]["incidents"][0]
    incidents(Served(Origin(project.root)).lake.state).save({"77": None})

    before = server.sql("ana", query).json["receipt"]["release"]
    project.deliver("second", [12])
    project.publish(force=True)
    try:
        assert server.sql("ana", query).rows == [[2, 12]]
        assert server.api("ana", "sql", {"sql": query, "release": before}).rows == [[2, 10]]
    finally:
        project.rollback()
        (project.root / "landing/orders/second.csv").unlink()
        project.withdraw("landing/orders/second.csv")
    assert server.sql("ana", query).rows == [[2, 10]]


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.token_revoke(user="ana"),
        lambda project: project.edit("governance/deep/users.yml", "ana", "uma"),
        lambda project: project.write("governance/deep/more.yml", "roles: []"),
        lambda project: project.write("governance/new/more.yml", "roles: []"),
        lambda project: (project.root / "governance/deep/users.yml").unlink(),
        lambda project: project.write("onetruth.yml", "clock: day"),
    ],
)
def test_a_moment_is_reused_only_while_no_file_changes(project, change, monkeypatch):
    monkeypatch.setattr(stillness, "_SECONDS", 600)
    project.write("governance/deep/users.yml", "users: [{name: ana, roles: []}]")
    project.token_create("ana")
    still = eventually(lambda: Stillness.of(Lake(project.root)))
    assert project.token_list().tokens and still.holds()
    change(project)
    assert not still.holds()


def test_the_stamp_moves_at_midnight_when_a_licence_may_end(server, monkeypatch):
    class Tomorrow(datetime):
        def date(self):
            return date(2099, 1, 1)

    project = Served(Origin(server.project.root))
    today = project.moment().stamp
    assert Served(Origin(server.project.root)).moment().stamp == today
    monkeypatch.setattr(policies, "datetime", Tomorrow)
    assert project.moment().stamp != today


def test_an_answer_is_not_kept_if_a_decision_changed_and_changed_back_under_it(server):
    class Overtaken(SqlQuestion):
        def answer(self, project, user):
            with written(server.project, "governance/brief.yml", {"users": [{"name": "gus"}]}):
                return super().answer(project, user)

    project = Served(Origin(server.project.root))
    assert Asking("ana", SqlQuestion(sql=TOTAL), JSON, 10**6)(project).repeatable
    assert Asking("ana", Overtaken(sql=TOTAL), JSON, 10**6)(project).repeatable is None


def test_the_cache_keeps_to_its_size_its_moment_and_its_time():
    def outcome(stamp="a", seconds=60, size=6_000):
        return Outcome(Reply(b"x" * size), Repeatable(stamp, datetime.now(UTC) + timedelta(seconds=seconds), ()))

    cache = Cache()
    cache.move_to("a")
    for number in range(20):
        cache.put(str(number), outcome(), 100_000)
        assert cache.get("a", "0")
    assert cache.size == 100_000 and cache.get("a", "1") is None and cache.get("b", "0") is None
    for key, unfit in {"late": outcome("b"), "over": outcome(seconds=-1), "large": outcome(size=20_000)}.items():
        cache.put(key, unfit, 100_000)
        assert cache.get("a", key) is None
    cache.move_to("b")
    assert cache.size == 0
