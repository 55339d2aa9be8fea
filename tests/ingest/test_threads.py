"""A large delivery is written by several threads, under a memory limit of their own."""

import pytest
from ingest.formats.deliveries import OCCASION, STAMP, source_of

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading import writing
from onetruth.ingest.bronze import SYSTEM_COLUMNS, write_bronze
from onetruth.ingest.contract import apply_contract

ROWS = 300_000
FORMS = {
    "plain.csv": ("n,note\n", "{n},{n}% of %d and %s\n"),
    "quoted.csv": ("n,note\n", '{n},"{n}% of %d and %s"\n'),
    "odd.csv": ("n,note\n", "{n}.0,{n}% of %d and %s\n"),
    "lines.jsonl": ("\n", '{{"n": {n}, "note": "{n}% of %d and %s"}}\n'),
}


@pytest.mark.parametrize("name", FORMS)
def test_rows_keep_their_order_their_lines_and_their_text(tmp_path, name):
    head, row = FORMS[name]
    file, bronze, good, bad = (tmp_path / part for part in (name, "bronze", "good", "bad"))
    file.write_text(head + "".join(row.format(n=n) for n in range(ROWS)).rstrip())
    source = source_of({"n": "bigint", "note": "varchar"}, key=["n"])
    with Database(tmp_path / "scratch") as database:
        database.run("set threads = 4")
        made = write_bronze(database, file, name, source, STAMP, SYSTEM_COLUMNS, bronze)
        apply_contract(database, bronze, made.columns, made.layout, name, source, OCCASION, good, bad)

        def rows_where(path, test):
            return database.value(f"select count(*) from read_parquet('{path}', file_row_number = true) where {test}")

        assert rows_where(bronze, "_line = file_row_number + 2") == ROWS
        assert rows_where(good, "n = file_row_number and _line = n + 2 and note = n || '% of %d and %s'") == ROWS
        if name in ("quoted.csv", "lines.jsonl"):
            assert rows_where(bronze, f"_line = 7 and _payload = '{row.format(n=5).rstrip()}'") == 1


def test_a_column_that_is_compared_with_a_list_of_words_keeps_the_rows_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_MOST_ROWS", 2048)
    file, bronze, good, bad = (tmp_path / part for part in ("flags.csv", "bronze", "good", "bad"))
    file.write_text("n,paid\n" + "".join(f"{n},yes\n" for n in range(ROWS)))
    source = source_of({"n": "bigint", "paid": "boolean"})
    with Database(tmp_path / "scratch") as database:
        database.run("set threads = 4")
        made = write_bronze(database, file, file.name, source, STAMP, SYSTEM_COLUMNS, bronze)
        apply_contract(database, bronze, made.columns, made.layout, file.name, source, OCCASION, good, bad)
        rows = f"read_parquet('{good}', file_row_number = true)"
        assert database.value(f"select count(*) from {rows} where paid and n = file_row_number") == ROWS


@pytest.mark.parametrize("limit", [None, "1GB"])
def test_what_does_not_fit_the_threads_limit_is_written_by_one_and_the_limit_is_lifted(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(writing, "_BYTES_A_THREAD", 2**20)
    with Database(tmp_path / "scratch", memory_limit=limit) as database:
        database.run("set threads = 2")
        before, query = database.means(), "select list(range) as numbers from range(3000000)"
        assert writing.copy(database, query, tmp_path / "out", 2048, "compression zstd", scans=True) == 1
        assert database.means() == before
