"""A heavy or crashing query harms no other."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from serving import eventually, serving, written

from onetruth.server.served import Origin, Served
from onetruth.server.upkeep import store_log
from onetruth.state.pointers import spool_size

ENDLESS = {"sql": "select sum(hash(range)) from range(1000000000000)", "workload": "heavy"}
LOST = "select user_name, workload, reason from governance.access_log where outcome = 'failed' and query is null"


def is_running(pid):
    try:
        return os.getpgid(pid) and "Z" not in os.popen(f"ps -o stat= -p {pid}").read()
    except ProcessLookupError:
        return False


def test_others_are_answered_while_a_query_runs_and_after_its_worker_dies(server):
    settings = {"server": {"workers": 2, "queue": 0}}
    server.sql("ana", "select random()")
    with written(server.project, "onetruth.yml", settings), ThreadPoolExecutor() as threads:
        before = server.workers()
        heavy = threads.submit(server.api, "ana", "sql", ENDLESS)
        (worker,) = eventually(lambda: server.workers() - before)
        assert server.api("ana", "sql", ENDLESS).status == 429
        assert server.api("uma", "sql", {"sql": "select 2", "workload": "heavy"}).rows == [[2]]
        assert server.sql("ana", "select 3").rows == [[3]]
        assert not heavy.done()
        os.kill(worker, signal.SIGKILL)
        assert heavy.result().status == 503
        assert server.api("ana", "sql", {"sql": "select 4", "workload": "heavy"}).rows == [[4]]
    with written(server.project, "onetruth.yml", {"server": {"seconds": 0.3}}):
        assert server.api("ana", "sql", ENDLESS).json == {
            "error": "The query was stopped at the server's limit of 0.3 s."
        }
    lost = server.project.rows(f"{LOST} order by read_at")
    assert [(user, workload, "died" in reason) for user, workload, reason in lost] == [
        ("ana", "heavy", True),
        ("ana", "heavy", False),
    ]


def test_a_request_that_waited_gets_nothing_if_its_token_was_revoked_meanwhile(server):
    queued = {"workloads": [{"name": "queued"}], "roles": [{"name": "waiter", "workloads": ["queued"]}]}
    queued["users"] = [{"name": "wes", "roles": ["waiter"]}]
    with written(server.project, "governance/guest.yml", queued), ThreadPoolExecutor() as threads:
        before = server.workers()
        assert server.sql("wes", "select 1").rows == [[1]]
        (worker,) = server.workers() - before
        os.kill(worker, signal.SIGSTOP)
        try:
            waiting = threads.submit(server.sql, "wes", "select 2")
            time.sleep(1.5)
            server.project.token_revoke(user="wes")
        finally:
            os.kill(worker, signal.SIGCONT)
        assert waiting.result().json == {"error": "The token was revoked."}


def test_workers_end_with_a_server_that_is_killed(server):
    with serving(server.project, cold=True) as other:
        assert other.sql("pat", "select 1").rows == [[1]]
        (worker,) = other.workers()
        other.process.kill()
    eventually(lambda: not is_running(worker))


def test_the_spool_is_stored_unless_a_run_has_the_lake(server):
    project, count = (
        Served(Origin(server.project.root)),
        "select count(*) from governance.access_log where route = 'http'",
    )
    time.sleep(1.5)  # for repeats that are still on their way to the log
    server.sql("ana", "select random()")
    logged = server.project.value(count)
    with project.lake.writer(print):
        store_log(project)
        assert spool_size(project.lake.state) > 0
    store_log(project)
    assert (spool_size(project.lake.state), server.project.value(count)) == (0, logged)
