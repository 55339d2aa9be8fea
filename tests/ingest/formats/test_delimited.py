import csv
import io
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.formats.deliveries import land, refusal

from onetruth.errors import Refusal
from onetruth.ingest.formats import delimited

COLUMNS = {"id": "bigint", "full_name": "varchar", "amount": "decimal(18,2)"}
CLEAN = "id,full_name,amount\n1,Ada Byrne,10.50\n2,Lou Marsh,3.25\n"
ROWS = [("1", "Ada Byrne", "10.50"), ("2", "Lou Marsh", "3.25")]
TEXTS = {"a": "varchar", "b": "varchar", "c": "varchar"}

SAVED_AS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1).replace("50\n", "50\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "padded": CLEAN.replace(",", ", "),
    "padded and quoted": CLEAN.replace(",", ", ").replace("Ada Byrne", '"Ada Byrne"'),
    "aligned": CLEAN.replace(",", "   | "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separator in the rows": CLEAN.replace("0\n", "0,\n").replace("25\n", "25,\n"),
    "header in words": CLEAN.replace("id,full_name,amount", " ID ,FullName,Amount (€)"),
    "title": "Sales, by name; March\nRegion:,North\n\n" + CLEAN,
    "title that names a column": "Amount\n" + CLEAN,
    "group names": "Who,,What\n" + CLEAN,
    "blank rows": CLEAN.replace("\n2", "\n\n , ,\n   \n2") + ",,\n\n",
    "repeated header": CLEAN.replace("\n2", "\n\ufeffID,full_name,amount\n2"),
    "total": CLEAN + "Total,,13.75\n",
    "total and remarks": CLEAN + "\nGrand total:,2,13.75\n\nGenerated on 3 March,,\n(2 rows affected)\n\x1a",
    "remark after a gap": CLEAN + "\nFigures are provisional\n",
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_rows(how):
    assert land(SAVED_AS[how], COLUMNS).clean == ROWS


def test_skipped_rows_are_reported_and_lines_stay_true():
    landed = land('Report\n\nid,full_name,amount\n1,"Ada\r\nByrne",1\n\n2,Lou,2\nTotal,,3\n', COLUMNS)
    assert (landed.lines, landed.rows[0][1]) == ([4, 7], "Ada\r\nByrne")
    assert landed.made.notes == ("1 title row skipped, from line 1", "1 footer row skipped, from line 8")


def test_a_ragged_row_alone_is_rejected_with_its_text():
    landed = land(CLEAN + '3,Kim, Jr,\n4,"Max"\n5,"Jo" Ng,1\n6,12" pipe,1\n7', COLUMNS)
    assert landed.rows == [*ROWS, ("6", '12" pipe', "1.00")]
    assert [letter["raw"] for letter in landed.dead] == ["3,Kim, Jr,", '4,"Max"', '5,"Jo" Ng,1', "7"]
    assert landed.reasons[4] == "the row has 4 fields where the table has 3"


def test_a_row_without_the_usual_trailing_separator_may_be_shifted():
    assert list(land("a,b,c\n1,2,3,\n4,5,6,\n7,9,\n", TEXTS).reasons) == [4]


def test_a_last_row_called_total_is_dropped_only_if_it_adds_up():
    content, columns = "company,sales\nShell,5\nEni,4\nTotal,7\n", {"company": "varchar", "sales": "bigint"}
    assert "read.footer_rows" in land(content, columns).reasons[4]
    assert land(content, columns, read={"footer_rows": 0}).clean[-1] == ("Total", "7")
    assert land(content, columns, read={"footer_rows": 1}).clean[-1] == ("Eni", "4")


def test_a_sum_with_no_label_is_not_counted_twice():
    content = CLEAN + "3,Kim,1\n"
    assert list(land(content + ",,14.75\n", COLUMNS).reasons) == [5]
    assert land(content + ",,14\n", COLUMNS).clean[-1] == (None, None, "14.00")


def test_a_last_row_with_only_its_first_cell_is_data():
    assert land("a,b,c\nx,y,z\n\nNew South Wales,,\n", TEXTS).clean[-1] == ("New South Wales", None, None)


def test_data_above_the_header_does_not_vanish_as_a_title():
    assert "above the header" in land("9,Zed,1.00\n" + CLEAN, COLUMNS).reasons[1]


@pytest.mark.parametrize(
    "rows",
    ['1,"Ada,1\n2,Lou,2\n', '1,"Ada,1\n2,Lou,2\n3,"Kim",3\n', '1,"Ada,1\n2,pipe 12",2\n', '1,"Ada,1\n2,Lou,2"\n'],
)
def test_a_quote_that_would_swallow_later_rows_is_refused(rows):
    assert "unclosed quote" in refusal("id,full_name,amount\n" + rows, COLUMNS)


def test_settings_settle_what_quotes_mean():
    content = 'a,b,c\n1,"Ada,1\n2,pipe 12",2\n'
    assert land(content, TEXTS, read={"quote": "none"}).clean == [("1", '"Ada', "1"), ("2", 'pipe 12"', "2")]
    assert land(content, TEXTS, read={"multiline": True}).clean == [("1", "Ada,1\n2,pipe 12", "2")]
    assert land('a,b,c\n1,"say \\"hi\\"","\\\\"\n', TEXTS, read={"escape": "backslash"}).clean == [
        ("1", 'say "hi"', "\\")
    ]
    assert land("a,b,c\n1,'x,''y',z\n", TEXTS, read={"quote": "'"}).clean == [("1", "x,'y", "z")]


def test_a_quote_left_open_in_the_last_row_rejects_that_row():
    assert land(CLEAN + '3,"Ki', COLUMNS).reasons == {4: "the row has a quote that is never closed"}


def test_files_joined_with_their_columns_in_another_order_are_refused():
    assert "line 3 repeats the header" in refusal("a,b,c\n1,2,3\nb,a,c\n2,1,3\n", TEXTS)


def test_a_list_has_no_delimiter():
    content = 'tag\nred, dark\n"a ""b"""\ntag\nx;y\nTotal\n'
    assert land(content, {"tag": "varchar"}).clean == [("red, dark",), ('a "b"',), ("tag",), ("x;y",), ("Total",)]


def test_a_file_with_no_header_is_read_by_position_only_when_told():
    content = CLEAN.partition("\n")[2]
    assert "read.header_row to 0" in refusal(content, COLUMNS)
    assert land(content, COLUMNS, read={"header_row": 0}).clean == ROWS
    assert "position" in refusal(content, {"id": "bigint"}, read={"header_row": 0})
    assert land(content, {"n": {"type": "varchar", "position": 2}}, read={"header_row": 0}).clean[0] == ("Ada Byrne",)


def test_the_header_row_can_be_named():
    assert land("a,b,c\n1,2,3\nc,b,a\n4,5,6\n", TEXTS, read={"header_row": 3}).clean == [("6", "5", "4")]
    assert "no header on line 9" in refusal(CLEAN, COLUMNS, read={"header_row": 9})


CELL = st.text(st.sampled_from(list('ab1 ,;|\t"\n\r\\#é森\0\x01\x02\u2028')), max_size=6)


@given(
    st.lists(st.tuples(CELL, CELL), max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@settings(max_examples=40)
def test_whatever_a_csv_writer_writes_is_read_back(rows, delimiter, quoting, encoding):
    text = io.StringIO()
    written = [("key", *row) for row in rows]
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([tuple(TEXTS), *written])
    landed = land(text.getvalue().encode(encoding), TEXTS, read={"multiline": True})
    assert landed.clean == [tuple(cell or None for cell in row) for row in written]


REGULAR = st.sampled_from(["1", "22", "", " x ", "é", '"q"', '"a,b"', '""', '"x""y"', "\\", "#", "null"])
ODD_LINES = ["", " , ,", '"","",""', "\u3000,,", "a,b,c", "1,2", '1,"x\ny",3', '1, "x",3', '1,x"y,3', "\ufeff1,2,3"]


@given(
    st.lists(st.tuples(st.sampled_from(["7", '"k"', " "]), REGULAR, REGULAR).map(",".join), min_size=25, max_size=40),
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from([*ODD_LINES, "Total,1,2", "1,\r,3"])), max_size=2),
    st.sampled_from(["\n", "\r\n", ",\n"]),
)
@settings(max_examples=40)
def test_the_quick_and_the_careful_path_agree(lines, odd_lines, ending):
    for position, line in odd_lines:
        lines.insert(position, line)
    content = "".join(line + ending for line in ["a,b,c", *lines])

    def outcome():
        try:
            return land(content, TEXTS | {"b": "integer"})
        except Refusal as refused:
            return str(refused)

    with mock.patch.object(delimited, "CHUNK", 24):
        assert outcome() == _carefully(outcome)


def _carefully(read):
    with mock.patch.object(delimited, "_regularity_test", return_value=None):
        return read()


def test_duckdb_splits_the_bulk_of_a_long_file_and_the_end_still_gets_care():
    body = "".join(f'{n},"Name, {n}",2\n' for n in range(1, 301))
    with (
        mock.patch.object(delimited, "CHUNK", 256),
        mock.patch.object(delimited.queries, "regular_csv", wraps=delimited.queries.regular_csv) as quick,
    ):
        landed = land(f"Title\nid,full_name,amount\n{body}Total,,600\n", COLUMNS)
    assert quick.called
    assert landed.clean == [(str(n), f"Name, {n}", "2.00") for n in range(1, 301)]
    assert landed.lines == list(range(3, 303))
