"""A file that is renamed or rotated is still one delivery."""

import os

from build.orders import ORDERS, deliver

TOTAL = "select sum(amount) from silver.s__orders"


def rename(project, old, new):
    (project.root / f"landing/orders/{old}.csv").replace(project.root / f"landing/orders/{new}.csv")


def test_a_renamed_file_that_is_then_corrected_counts_once(project):
    project.source("s.orders", ORDERS)
    deliver(project, "jan", "1,100")
    project.publish()
    rename(project, "jan", "2026-01")
    assert project.run().status == "unchanged"
    deliver(project, "2026-01", "1,110")
    project.publish()
    assert project.value(TOTAL) == 110


def test_withdrawing_after_a_rotation_does_not_count_a_file_twice(project):
    project.source("s.orders", ORDERS)
    deliver(project, "yesterday", "0,7")
    deliver(project, "today", "1,100")
    project.publish()
    rename(project, "today", "yesterday")
    deliver(project, "today", "2,oops")
    assert "withdraw" in project.blocked()
    project.withdraw("landing/orders/today.csv")
    project.publish()
    assert project.value(TOTAL) == 100


def test_an_old_file_is_no_news_under_a_new_name_but_the_same_bytes_written_again_are(project):
    project.source("s.orders", ORDERS, mode="merge", key=["id"])
    deliver(project, "day1", "1,100")
    os.utime(project.root / "landing/orders/day1.csv", (0, 1e9))
    deliver(project, "day2", "1,200")
    project.publish()
    rename(project, "day1", "day01")
    assert (project.run().status, project.value(TOTAL)) == ("unchanged", 200)
    (project.root / "landing/orders/day01.csv").unlink()
    deliver(project, "day3", "1,100")
    project.publish()
    assert project.value(TOTAL) == 100


def test_an_environment_follows_a_changed_mode_and_says_that_it_cannot_read_again(project):
    project.source("s.orders", ORDERS)
    deliver(project, "day1", "1,100")
    deliver(project, "day2", "1,200")
    project.publish()
    project.source("s.orders", ORDERS, mode="replace", read={"encoding": "cp1250"})
    assert "only production lands" in project.publish(env="dev").warnings[0]
    assert project.value(TOTAL, env="dev") == 200


def test_a_delivery_that_was_read_again_is_withdrawn_by_its_first_id(project):
    project.source("s.orders", ORDERS)
    deliver(project, "a", "1,100")
    deliver(project, "b", "2,5")
    project.publish()
    project.source("s.orders", ORDERS, read={"encoding": "cp1250"})
    project.publish()
    project.withdraw(1)
    project.publish()
    assert project.value(TOTAL) == 5
