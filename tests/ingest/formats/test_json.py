import json
from decimal import Decimal
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.formats.deliveries import land, refusal

from onetruth.ingest.formats import json_cursor, json_records

COLUMNS = {"id": "bigint", "total": "decimal(20,2)"}
ONE, TWO = '{"id": 1, "total": 123456789012345678.91}', '{"Total": "2.50", "id": 9007199254740993}'
ROWS = [("1", "123456789012345678.91"), ("9007199254740993", "2.50")]
SHAPES = {
    "array": f"[{ONE},{TWO}]",
    "lines": f"{ONE}\r\n\n \t\n{TWO}",
    "joined files": f"\ufeff{ONE}\n\ufeff{TWO}\n",
    "indented objects": f"{ONE}\n{TWO}".replace("{", "{\n  ").replace("}", "\n}"),
    "arrays in turn": f"[{ONE}]\n[{TWO}]\n",
    "a record on each line of an envelope": f'{{"items": [\n{ONE},\n{TWO}\n]}}',
    "under a key": f'{{"id": "call-1", "links": [{{"rel": "next"}}], "page": {{"items": [{ONE},\n{TWO}]}}, "n": 2}}',
}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_exact_rows(shape, name):
    assert land(SHAPES[shape], COLUMNS, name).clean == ROWS


def test_a_lone_object_is_one_record_though_it_holds_an_array():
    assert land('{"id": 1, "total": 2, "lines": [{"id": 5}]}', COLUMNS, "a.json").clean == [("1", "2.00")]


@pytest.mark.parametrize(
    ("content", "name"), [("[]", "a.json"), ('{"id": "call", "data": []}', "a.json"), ("", "a.jsonl")]
)
def test_no_records_is_no_fault(content, name):
    assert land(content, COLUMNS, name).clean == []


def test_two_arrays_that_fit_need_a_setting():
    content = f'{{"new": [{ONE}], "old": [{TWO}]}}'
    assert 'Set read.records to "new" or "old"' in refusal(content, COLUMNS, "a.json")
    assert land(content, COLUMNS, "a.json", read={"records": "old"}).clean == ROWS[1:]
    assert '"gone" nowhere' in refusal(content, COLUMNS, "a.json", read={"records": "gone"})


def test_bronze_keeps_each_record_as_written_with_its_line():
    landed = land(f"[\r\n{ONE},\r\n\r\n{TWO}]", COLUMNS, "a.json")
    assert [(row["_line"], row["_payload"]) for row in landed.bronze] == [("2", ONE), ("4", TWO)]


def test_a_broken_line_alone_is_rejected():
    lines = ['{"id": 3, "tot', ONE, "[1]", '{"id": 1, "id": 2}', '{"total": 1, "Total": 2}', '{"id": 1}{"id": 2}', TWO]
    landed = land("\n".join(lines), COLUMNS, "a.jsonl")
    assert landed.rows == ROWS
    assert [letter["raw"] for letter in landed.dead] == [lines[0], *lines[2:6]]
    assert landed.reasons[4] == "the row has the same key twice"


@pytest.mark.parametrize("end", [1, 12, 20, 42, 43, 50, -1])
def test_a_cut_array_is_refused(end):
    assert "cut short" in refusal(SHAPES["array"][:end], COLUMNS, "a.json")


def test_a_fault_within_an_array_is_refused_with_its_line():
    assert "line 2 is not valid JSON" in refusal(f"[{ONE},\n{{id: 2}},\n{TWO}]", COLUMNS, "a.json")


def test_a_key_that_no_record_has_is_refused():
    assert 'no record has the key "total"' in refusal('{"id": 1}\n{"id": 2}\n', COLUMNS, "a.jsonl")
    assert land('{"id": 1}\n{"id": 2, "total": null}\n', COLUMNS, "a.jsonl").clean == [("1", None), ("2", None)]


def test_numbers_keep_their_spelling_in_text_and_in_json():
    content = '{"code": 1.10, "doc": {"n": [1.10, -2E+400, "3.0"], "t": "a\\": 1.0"}, "word": "x", "e": ""}'
    landed = land(content, {"code": "varchar", "doc": "json", "word": "json", "e": "varchar"}, "a.json")
    assert landed.clean == [("1.10", '{"n":[1.10,-2E+400,"3.0"],"t":"a\\": 1.0"}', '"x"', "")]


def test_a_number_that_a_float_would_make_fit_is_rejected():
    landed = land(
        '{"id": 1.0000000000000000001}\n{"id": 1e-999}\n{"id": 2.0}\n{"id": 1e15}', {"id": "bigint"}, "a.json"
    )
    assert (landed.rows, list(landed.reasons)) == ([("2",), ("1000000000000000",)], [1, 2])


def test_a_json_number_has_a_decimal_point_whatever_the_strings_beside_it_have():
    content = '[{"v": "1.234,5"}, {"v": "2,5"}, {"v": 1.234}, {"v": "1.234"}]'
    assert land(content, {"v": "double"}, "a.json").clean == [("1234.5",), ("2.5",), ("1.234",), ("1234.0",)]


def test_a_header_with_dots_reaches_into_objects():
    columns = {"city": {"type": "varchar", "header": "address.city"}, "n": {"type": "double", "header": "a/b.n"}}
    content = '{"address": {"city": "Oslo"}, "a/b": {"n": 1.5}}\n{"address": null}\n{"a/b": {"n": 1, "n": 2}}'
    landed = land(content, columns, "a.jsonl")
    assert (landed.rows, landed.reasons) == ([("Oslo", "1.5"), (None, None)], {3: "n has its key twice"})
    assert '"address.city"' in refusal('{"address": {"town": "Oslo"}, "a/b": {"n": 1}}', columns, "a.jsonl")


TEXT = st.text(st.sampled_from(list('a1.:,"\\{}[]-e \n\0é🌱')), max_size=8)
NUMBER = st.from_regex(r"-?[1-9][0-9]{0,20}(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,3})?", fullmatch=True)


@given(st.lists(st.tuples(TEXT, NUMBER), min_size=1, max_size=5), st.booleans(), st.integers(1, 40))
@settings(max_examples=30)
def test_text_and_numbers_come_back_exactly_wherever_a_chunk_ends(values, ascii_only, chunk):
    lines = [f'{{"t": {json.dumps(text, ensure_ascii=ascii_only)}, "n": {number}}}' for text, number in values]
    with mock.patch.object(json_cursor, "CHUNK", chunk):
        landed = land("[" + ",\r\n".join(lines) + "]", {"t": "varchar", "n": "varchar"}, "a.json")
    assert (landed.clean, landed.lines) == (values, list(range(1, len(values) + 1)))


@given(st.lists(st.tuples(st.integers(10**13, 10**18), st.integers(1, 18)), min_size=20, max_size=20), st.booleans())
@settings(max_examples=15)
def test_a_decimal_is_exact_on_both_sides_of_what_a_float_holds(values, negative):
    numbers = [Decimal(-digits if negative else digits).scaleb(-places) for digits, places in values]
    content = "".join(f'{{"v" :\t{number:f}}}\n' for number in numbers)
    assert [Decimal(v) for (v,) in land(content, {"v": "decimal(38,18)"}, "a.jsonl").clean] == numbers


@given(st.lists(st.sampled_from([ONE, TWO, "", " ", "\t" + ONE, '{"id": "x"}', '{"id', '"', "\\", "#"]), max_size=8))
@settings(max_examples=20)
def test_the_quick_and_the_careful_path_agree(lines):
    content = "\n".join([*lines, ONE, *lines])
    quick = land(content, COLUMNS, read={"format": "jsonl"})
    with mock.patch.object(json_records, "_regular_lines", return_value=None):
        assert quick == land(content, COLUMNS, read={"format": "jsonl"})
