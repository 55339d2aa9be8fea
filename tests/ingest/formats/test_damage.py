import bz2
import gzip
import io
import random
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest.formats.deliveries import land, refusal
from ingest.formats.test_parquet import parquet
from ingest.formats.test_xlsx import workbook

from onetruth.errors import Refusal
from onetruth.ingest.formats import limits

COLUMNS = {"id": "bigint", "name": "varchar"}
FILES = {
    "a.csv": b'id,name\n1,"Ada"\n',
    "a.tsv": b"id\tname\n1\tAda\n",
    "a.json": b'{"data": [{"id": 1, "name": "Ada"}]}',
    "a.jsonl": b'{"id": 1, "name": "Ada"}\n',
    "a.xlsx": workbook(s=[["id", "name"], [1, "Ada"]]),
    "a.parquet": parquet({"id": [1], "name": ["Ada"]}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_is_read_gzipped_and_under_no_extension(name):
    halves = gzip.compress(FILES[name][:9]) + gzip.compress(FILES[name][9:])
    assert land(halves, COLUMNS, f"{name}.GZ").clean == land(FILES[name], COLUMNS, "export").clean == [("1", "Ada")]


@pytest.mark.parametrize("name", FILES)
def test_an_error_page_or_junk_is_refused_under_any_name(name):
    assert "HTML" in refusal("\n<!DOCTYPE html>\n<html><body>Sign in</body></html>", COLUMNS, name)
    assert "binary" in refusal(random.Random(1).randbytes(3000), COLUMNS, name)
    assert "cut short" in refusal(gzip.compress(FILES[name])[:-5], COLUMNS, f"{name}.gz")


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.xlsx", "a.parquet", "a.jsonl.gz"])
def test_zero_bytes_are_refused(name):
    assert "is empty" in refusal(b"", COLUMNS, name)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_cut_binary_file_is_refused(name):
    assert "cut short" in refusal(FILES[name][:-30], COLUMNS, name)


def test_other_damage_and_packing_is_named():
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", FILES["a.csv"])
    assert "zip archive" in refusal(zipped.getvalue(), COLUMNS, "a.zip")
    assert "bzip2" in refusal(bz2.compress(FILES["a.csv"]), COLUMNS)
    assert "corrupt" in refusal(gzip.compress(FILES["a.csv"])[:-8] + bytes(8), COLUMNS)
    assert "zero bytes" in refusal(FILES["a.csv"] + bytes(4096), COLUMNS)


def test_what_is_beyond_a_limit_is_refused(monkeypatch):
    long = "x" * (limits.MAX_RECORD + 9)
    deep = '{"id": 1, "name": ' + "[" * limits.MAX_NESTING + "]" * limits.MAX_NESTING + "}"
    assert "line 2 is longer than the limit" in refusal(f"id,name\n1,{long}\n", COLUMNS)
    assert "longer than the limit" in refusal(f'[{{"name": "{long}"}}]', COLUMNS, "a.json")
    assert "more columns than" in refusal("id,name" + ",x" * limits.MAX_COLUMNS, COLUMNS)
    for content, name in ((deep, "a.jsonl"), (f"[{deep}]", "a.json"), ("[" * 100_000, "a.json")):
        assert "nested deeper than the limit" in refusal(content, COLUMNS, name)
    monkeypatch.setattr(limits, "FREE_EXPANSION", 2**20)
    assert "unpacks to more than" in refusal(gzip.compress(b"\n" * 2**22), COLUMNS, "a.csv.gz")


def test_too_many_keys_are_refused_before_the_rest_is_read():
    records = [f'{{"k{n}": 1}}' for n in range(limits.MAX_COLUMNS + 1)]
    # Reading on would meet the cut, or the nesting, and refuse for that.
    assert "more columns than" in refusal("[" + ",".join(records) + ",{", COLUMNS, "a.json")
    assert "more columns than" in refusal("\n".join([*records, "[" * 999]), COLUMNS, "a.jsonl")
    assert "more columns than" in refusal("\n".join([*['{"id": 1}'] * 40_000, *records]), COLUMNS, "a.jsonl")


def test_a_long_cell_within_the_limit_is_kept_whole():
    long = "é\n" * 100 + "x" * 3_000_000
    assert land(f'id,name\n1,"{long}"\n', COLUMNS).clean == [("1", long)]


@given(st.sampled_from(list(FILES)), st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3))
def test_any_corruption_is_read_or_refused_by_name(name, where, removed, inserted):
    content = FILES[name]
    at = int(where * len(content))
    try:
        landed = land(content[:at] + inserted + content[at + removed :], COLUMNS, name)
    except Refusal as refused:
        assert str(refused).startswith(f"{name}: ")
    else:
        assert len(landed.bronze) == len(landed.rows) + len(landed.dead)
