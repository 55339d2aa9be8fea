"""Sixteen clients, while releases come and go."""

import threading
from concurrent.futures import ThreadPoolExecutor

from serving import written

# Two tables, which disagree if they come from two releases.
BOTH = "select (select sum(amount) from gold.sales), (select sum(revenue) from gold.regions)"
ORDERS = "order_id,customer_id,amount,ordered_on\n100,1,100.00,2026-01-05\n101,2,101.00,2026-01-05\n"
BEFORE = {"ana": "30.00", "uma": "25.00", "pat": "55.00", "eli": "55.00"}
AFTER = {"ana": "130.00", "uma": "126.00", "pat": "256.00", "eli": "256.00"}


def test_no_error_no_mixed_release_and_nobody_elses_answer(server):
    project, stop, seen = server.project, threading.Event(), threading.Condition()
    newest = dict.fromkeys(range(16), 0)
    users = [user for user in BEFORE for _ in range(4) if server.token(user)]

    def client(number):
        answers = []
        while not stop.wait(0.1):
            # A quarter of the clients ask something new each time, and so always reach a worker.
            answer = server.sql(users[number], BOTH + ("" if number % 4 else f" -- {number} {len(answers)}"))
            answers.append(answer)
            with seen:
                newest[number] = answer.json["receipt"]["release"] if answer.status == 200 else float("inf")
                seen.notify_all()
        return answers

    def until_all_have(release):
        with seen:
            assert seen.wait_for(lambda: min(newest.values()) >= release, 180)

    first = project.releases().releases[0].id
    with written(project, "onetruth.yml", {"server": {"requests_per_second": 10_000}}), ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(client, number) for number in newest]
        try:
            until_all_have(first)
            with written(project, "landing/orders/busy.csv", ORDERS):
                second = project.publish().release
            until_all_have(second)
            third = project.withdraw("landing/orders/busy.csv") and project.publish(force=True).release
            until_all_have(third)
        finally:
            stop.set()
    wanted = {first: BEFORE, second: AFTER, third: BEFORE}
    for user, answers in zip(users, (each.result() for each in clients), strict=True):
        assert {each.status for each in answers} == {200}
        receipts = [each.json["receipt"] for each in answers]
        releases = [each["release"] for each in receipts]
        assert releases == sorted(releases) and set(releases) == set(wanted)
        assert {each["user"] for each in receipts} == {user}
        assert [each.rows for each in answers] == [[[wanted[release][user]] * 2] for release in releases]
    assert any(each.was_kept for each in clients[1].result())
