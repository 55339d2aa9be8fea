"""How deliveries add up to a source's tables."""

import os

import pytest
from ingest.formats.test_xlsx import workbook

from onetruth import UsageError

COUNTS = (
    "select (select count(*) from bronze.app__items), (select count(*) from silver.app__items), "
    "(select count(*) from governance.dead_letters)"
)


@pytest.fixture
def items(project):
    def declare(**keys):
        project.source("app.items", {"id": "bigint", "price": "decimal(9,2)"}, **keys)
        return project

    return declare


def deliver(project, name, *rows):
    project.write(f"landing/items/{name}.csv", "".join(f"{row}\n" for row in ("id,price", *rows)))


def held(project):
    return project.column("select id || '=' || price from silver.app__items order by id")


def test_other_bytes_at_a_path_supersede_it_and_the_first_can_come_back(items):
    project = items()
    for rows, shown in ((["1,1"], ["1=1.00"]), (["1,2", "2,2"], ["1=2.00", "2=2.00"]), (["1,1"], ["1=1.00"])):
        deliver(project, "a", *rows)
        project.publish()
        assert held(project) == shown
    assert [batch.status for batch in project.batches().batches] == ["superseded", "superseded", "current"]
    stamps = "select _source_system, _batch_id, _loaded_at is not null, length(_row_hash) > 8 from bronze.app__items"
    assert project.rows(stamps) == [["app", 3, True, True]]


def test_a_copy_is_skipped_and_a_deleted_file_stays(items):
    project = items()
    deliver(project, "a", "1,1")
    project.publish()
    deliver(project, "b", "1,1")
    (copy,) = project.run().landed
    assert (copy.status, "copy of landing/items/a.csv" in copy.cause) == ("copy", True)
    for file in (project.root / "landing/items").iterdir():
        file.unlink()
    assert (project.run().status, held(project)) == ("unchanged", ["1=1.00"])


def test_in_replace_mode_the_newest_file_is_the_table(items):
    project = items(mode="replace")
    deliver(project, "day10", "10,1")
    deliver(project, "day9", "9,1")
    project.publish()
    assert held(project) == ["10=1.00"]
    assert [back.file for back in project.withdraw("landing/items/day10.csv").restored] == ["landing/items/day9.csv"]
    project.publish()
    assert held(project) == ["9=1.00"]


def test_in_merge_mode_the_newest_row_of_each_key_wins(items):
    project = items(mode="merge", key=["id"])
    deliver(project, "z", "1,1", "2,1", "2,2")
    os.utime(project.root / "landing/items/z.csv", (0, 1e9))
    deliver(project, "a", "1,3")
    project.publish()
    deliver(project, "b", "2,4", "3,4")
    project.publish()
    assert held(project) == ["1=3.00", "2=4.00", "3=4.00"]
    project.withdraw(2)
    project.publish()
    assert held(project) == ["1=1.00", "2=4.00", "3=4.00"]
    with pytest.raises(UsageError, match="withdrawn already"):
        project.withdraw(2)


def test_bad_rows_are_dead_letters_until_the_contract_is_relaxed(items):
    project = items(expect={"max_rejected": 0.9})
    deliver(project, "a", "1,1.5", "2,1.005", "x,3")
    project.publish()
    assert project.rows(COUNTS) == [[3, 1, 2]]
    letters = project.rows("select source, batch_id, line, raw, reason from governance.dead_letters order by line")
    assert [letter[:4] for letter in letters] == [["app.items", 1, 3, "2,1.005"], ["app.items", 1, 4, "x,3"]]
    assert "price" in letters[0][4] and "1.005" not in letters[0][4]

    (project.root / "landing/items/a.csv").unlink()
    project.edit("governance/app.items.yml", "decimal(9,2)", "decimal(9,3)")
    project.publish()
    assert (project.rows(COUNTS), held(project)) == ([[3, 2, 1]], ["1=1.500", "2=1.005"])


def test_a_delivery_that_fails_its_expectations_empties_nothing(items):
    project = items(mode="replace", expect={"min_rows": 2})
    deliver(project, "a", "1,1", "2,2")
    project.publish()
    for rows in ([], ["1,1"], ["1,1", "2,2", "3,lots"]):
        deliver(project, "a", *rows)
        assert "landing/items/a.csv" in project.blocked()
    assert held(project) == ["1=1.00", "2=2.00"]


def test_a_refused_file_keeps_its_bytes_and_lands_once_a_setting_settles_it(items):
    project = items(read={"sheet": "Prices"})
    file = project.write("landing/items/a.xlsx", workbook(Items=[["id", "price"], [1, 2]]))
    assert "Prices" in project.blocked()
    file.unlink()
    project.gc(days=0)
    project.edit("governance/app.items.yml", "Prices", "Items")
    project.publish()
    assert held(project) == ["1=2.00"]


def test_a_repeated_key_blocks_and_shows_the_rows(items):
    project = items(key=["id"])
    deliver(project, "a", "1,1", "2,2")
    deliver(project, "b", "2,3")
    (failure,) = project.run().failures
    assert (failure.check, [row[:2] for row in failure.rows]) == ("unique_key", [(2, "2.00"), (2, "3.00")])


def test_a_source_with_no_file_blocks_unless_it_may_be_empty(items):
    assert "no file matches landing/items/*" in items().blocked()
    project = items(expect={"min_rows": 0})
    project.publish()
    assert held(project) == []
