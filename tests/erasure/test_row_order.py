"""A typed row is known by its line and its place in that line, and DuckDB's joins give rows in any order."""

import pytest

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing.bronze import Verdicts
from onetruth.engines.duckdb.erasing.conditions import among
from onetruth.engines.duckdb.erasing.rewrites import Rewrite
from onetruth.engines.duckdb.parquet import write_parquet

ROWS = 200_000
THEIRS = list(range(7, ROWS, 9_001))


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path / "scratch") as database:
        database.run("set threads = 4")
        yield database


def without_theirs(database, folder, line):
    query = f"select {line} as _line, md5(range::varchar) as _row_hash, range as n from range({ROWS})"
    database.run(f"copy ({query}) to '{folder}/bronze.parquet' (row_group_size 2048)")
    rows = f"select * from '{folder}/bronze.parquet'"
    return Rewrite(database.describe(rows), rows, [among("n::varchar", list(map(str, THEIRS)))])


@pytest.mark.parametrize(("line", "order"), [("1", "n"), ("range", "n"), ("range", "n desc")])
def test_the_typed_rows_that_go_are_theirs(database, tmp_path, line, order):
    rewrite = without_theirs(database, tmp_path, line)
    database.run(f"create table typed as select _line, n from ({rewrite.rows}) order by {order}")
    gone = Verdicts(database, rewrite).deleted_among("select * from typed", None)
    assert database.value(f"select list(n order by n) from ({gone})") == THEIRS


def test_a_file_that_is_written_anew_keeps_its_order_for_the_next_erasure(database, tmp_path):
    rewrite = without_theirs(database, tmp_path, "1")
    rewrite.replace("_row_hash", among("(n + 1)::varchar", list(map(str, THEIRS))))
    write_parquet(database, rewrite.query, rewrite.columns, tmp_path / "new.parquet")
    left = [n for (n,) in database.run(f"select n from '{tmp_path}/new.parquet'")]
    assert left == sorted({*range(ROWS)} - {*THEIRS})
