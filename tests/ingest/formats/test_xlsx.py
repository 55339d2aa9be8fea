import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.formats.deliveries import land, refusal
from openpyxl.utils.datetime import CALENDAR_MAC_1904

COLUMNS = {"id": "bigint", "amount": "decimal(18,2)"}
TABLE = [["ID", "Amount"], [1, 19.99], [2, 5]]
ROWS = [("1", "19.99"), ("2", "5.00")]


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


def with_cells(cells):
    """A workbook with the header "v" and a row for each cell, which is given as XML."""
    rows = "".join(f"<row>{cell}</row>" for cell in ['<c t="inlineStr"><is><t>v</t></is></c>', *cells])
    with zipfile.ZipFile(io.BytesIO(workbook(s=[]))) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for part in old.namelist():
            is_sheet = part.endswith("sheet1.xml")
            new.writestr(part, f"<worksheet><sheetData>{rows}</sheetData></worksheet>" if is_sheet else old.read(part))
    return out.getvalue()


def test_a_table_is_found_among_titles_gaps_and_a_total():
    rows = [
        ["Orders"],
        [],
        [None, *TABLE[0]],
        [None, 1, 19.99, "check"],
        [],
        [None, 2, 5],
        [None, "Total", "=SUM(C:C)"],
    ]
    landed = land(workbook(s=rows), COLUMNS, "a.xlsx")
    assert (landed.clean, landed.lines, landed.bronze[0]["unnamed_4"]) == (ROWS, [4, 6], "check")


def test_the_one_sheet_that_fits_is_read():
    def hide(book):
        book["old"].sheet_state = "hidden"

    content = workbook(hide, notes=[["Amount"], ["is in euros"]], old=TABLE[:2], empty=[], orders=TABLE)
    assert land(content, COLUMNS, "a.xlsx").clean == ROWS


def test_two_sheets_that_fit_need_a_setting():
    content = workbook(May=TABLE[:2], June=TABLE)
    assert 'Set read.sheet to "May" or "June"' in refusal(content, COLUMNS, "a.xlsx")
    assert land(content, COLUMNS, "a.xlsx", read={"sheet": "june"}).clean == ROWS
    assert 'Did you mean "June"?' in refusal(content, COLUMNS, "a.xlsx", read={"sheet": "Junes"})


def test_an_error_or_an_uncalculated_formula_is_no_empty_cell():
    content = workbook(s=[["id", "note", "other"], [1, "#DIV/0!"], [2, "=A1"], [3, "#1 pick", "#REF!"], [4, "#N/A"]])
    landed = land(content, {"id": "bigint", "note": {"type": "varchar", "null_values": ["#N/A"]}}, "a.xlsx")
    assert landed.rows == [("3", "#1 pick"), ("4", None)]
    assert (landed.reasons[2], "no stored result" in landed.reasons[3]) == ("note is a spreadsheet error", True)
    assert landed.dead[0]["raw"] == '[1, {"error": "#DIV/0!"}]'


def test_numbers_are_read_as_the_sheet_shows_them():
    stored = ["19.989999999999998", "3.3000000000000003", "4.15E2", "1.005"]
    cells = [f"<c><f>A1</f><v>{number}</v></c>" for number in stored]
    cells.append('<c t="inlineStr"><is><t>1234567890123456.78</t></is></c>')
    landed = land(with_cells(cells), {"v": "decimal(18,2)"}, "a.xlsx")
    assert (landed.rows, list(landed.reasons)) == ([("19.99",), ("3.30",), ("415.00",), ("1234567890123456.78",)], [5])


def test_an_id_that_the_sheet_has_rounded_is_rejected():
    content = with_cells(["<c><v>1.23456789012345E+18</v></c>", "<c><v>123456789012345</v></c>"])
    landed = land(content, {"v": "bigint"}, "a.xlsx")
    assert (landed.rows, "digits lost" in landed.reasons[2]) == ([("123456789012345",)], True)


def test_rich_text_is_joined_without_its_phonetic_guide():
    cell = '<c t="inlineStr"><is><r><t>東</t></r><r><t>京_x000D__x005F_x0041_</t></r><rPh><t>トウ</t></rPh></is></c>'
    assert land(with_cells([cell]), {"v": "varchar"}, "a.xlsx").clean == [("東京\r_x0041_",)]


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_format_makes_a_number_a_date_a_time_or_a_code(from_1904):
    def change(book):
        book.epoch = CALENDAR_MAC_1904 if from_1904 else book.epoch
        book["s"]["E2"].number_format = "00000"
        book["s"]["F2"].number_format = '[Red]0.0 "days"'

    row = [date(2024, 2, 29), datetime(2025, 3, 4, 23, 59, 59), time(9, 5), timedelta(hours=30), 501, 2.5, True]
    kinds = ["date", "timestamp", "time", "varchar", "varchar", "double", "boolean"]
    landed = land(workbook(change, s=[list("abcdefg"), row]), dict(zip("abcdefg", kinds, strict=True)), "a.xlsx")
    assert landed.clean == [("2024-02-29", "2025-03-04 23:59:59", "09:05:00", "30:00:00", "00501", "2.5", "true")]


def test_a_stored_number_is_never_in_doubt_and_text_beside_it_does_not_change_it():
    content = workbook(s=[["v"], [1.234], ["2,5"], [12.5]])
    assert land(content, {"v": "decimal(9,3)"}, "a.xlsx").clean == [("1.234",), ("2.500",), ("12.500",)]


@given(
    st.lists(
        st.tuples(
            st.decimals(-(10**12), 10**12, places=2), st.dates(date(1900, 1, 1)), st.text("ab<&é \n", min_size=1)
        ),
        max_size=5,
    )
)
@settings(max_examples=15)
def test_what_a_workbook_stores_is_read_back(rows):
    content = workbook(s=[["n", "d", "t"], *([float(n), d, t] for n, d, t in rows)])
    landed = land(content, {"n": "decimal(18,2)", "d": "date", "t": "varchar"}, "a.xlsx")
    assert landed.clean == [(str(n + 0), str(d), t) for n, d, t in rows]
