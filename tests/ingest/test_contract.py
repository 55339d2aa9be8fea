from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.formats.deliveries import land, refusal, source_of, typed

from onetruth.errors import Refusal
from onetruth.ingest.contract import silver_columns

CASTS = {
    "bigint": {
        "12.0": "12",
        " +007\xa0": "7",
        "1.2E3": "1200",
        "(5)": "-5",
        "5-": "-5",
        "\u2212５": "-5",
        "1,234,567": "1234567",
        "12,34,567": "1234567",
        "1'234": "1234",
        "-9223372036854775808": "-9223372036854775808",
        " ": None,
        "12.5": "!is not a whole number",
        "9223372036854775808": "!is out of range",
        "1.23457E+15": "!is in exponent form",
        **dict.fromkeys(["0x10", "1_000", "1 2", "--1", "(-1)", "-", "true", "N/A", "1,2,3"], "!is not a number"),
    },
    "utinyint": {"255": "255", "256": "!is out of range", "-1": "!is out of range"},
    "decimal(5,2)": {
        "1.500": "1.50",
        ".5": "0.50",
        "-12e-2": "-0.12",
        "999.99": "999.99",
        "-999.99": "-999.99",
        "1.005": "!has more decimal places",
        "1e-3": "!has more decimal places",
        "1000": "!is out of range",
        "1,5": "!has another decimal separator",
        "$5": "!is not a number; if it has a symbol",
        "5%": "!is not a number; if it has a symbol",
    },
    "double": {
        "0.1": "0.1",
        "1e308": "1e+308",
        "0e5": "0.0",
        "9007199254740992": "9007199254740992.0",
        "9007199254740993": "!has more digits",
        **dict.fromkeys(["1e309", "1e-400"], "!is out of range"),
        **dict.fromkeys(["NaN", "inf"], "!is not a number"),
    },
    "float": {"0.1": "0.1", "16777217": "!has more digits", "1e39": "!is out of range"},
    "date": {
        **dict.fromkeys(
            ["2025-03-04", "2025/3/4", "20250304", "4 Mar 2025", "04-MAR-2025", "2025年3月4日"], "2025-03-04"
        ),
        **dict.fromkeys(["Tuesday, March 4th, 2025", "2025-03-04T00:00:00.000Z", "4MAR2025 12:00 AM"], "2025-03-04"),
        "2025-03-04 00:00:01": "!has a time of day",
        "2025-03-04T00:00+02:00": "!has a UTC offset",
        **dict.fromkeys(["2025-02-29", "0000-01-01", "4 Foo 2025"], "!is not a real date"),
        **dict.fromkeys(["infinity", "epoch", "2025-03", "25-03-04", "2025-03-04 x"], "!is not a date"),
        "45720": "!is a number",
    },
    "timestamp": {
        "2025-03-04": "2025-03-04 00:00:00",
        "3/14/2025 2:05 pm": "2025-03-14 14:05:00",
        "2025-03-04T14:05:06,120000000Z": "2025-03-04 14:05:06.12",
        "20250304T140506": "2025-03-04 14:05:06",
        "2025-03-04 14:05:06.1234567": "!is finer than a microsecond",
        "2025-03-04 14:05:06-00:30": "!has a UTC offset",
        **dict.fromkeys(["2025-03-04 24:00:00", "2025-03-04 13:00 PM"], "!is not a real date or time"),
        "2025-03-04 14:05 EST": "!is not a timestamp",
    },
    "timestamptz": {
        **dict.fromkeys(["2025-03-04T14:00:00+05:30", "2025-03-04 14:00 +0530"], "2025-03-04 08:30:00+00"),
        **dict.fromkeys(["Tue, 04 Mar 2025 14:00:00 GMT", "2025-03-04 13:00 UTC-01"], "2025-03-04 14:00:00+00"),
        "2025-03-04 14:00:00": "!has no UTC offset",
        "2025-03-04 14:00:00+99": "!is not a timestamp",
    },
    "time": {"9:05": "09:05:00", "12:30:01.5 AM": "00:30:01.5", "24:00:00": "!is not a time", "9": "!is not a time"},
    "boolean": {
        **dict.fromkeys(["TRUE", " Yes", "y", "1", "WAHR"], "true"),
        **dict.fromkeys(["False", "NO", "f", "0"], "false"),
        **dict.fromkeys(["2", "maybe"], "!is not true or false"),
    },
    "varchar(4)": {" é森 ": " é森 ", "NULL": "NULL", "": None, "abcde": "!is longer than 4 characters"},
    "uuid": {
        **dict.fromkeys(["A" * 32, "{AAAAAAAA-AAAA-AAAA-AAAA-AAAAAAAAAAAA}"], "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"),
        "a" * 31: "!is not a UUID",
    },
    "json": {'{"a": 1.10}': '{"a": 1.10}', "{a}": "!is not valid JSON"},
}


def assert_typed(cases, kind, **options):
    for (text, wanted), got in zip(cases.items(), typed(list(cases), kind, **options), strict=True):
        assert got.startswith(wanted) if got and wanted and wanted[0] == "!" else got == wanted, (text, got)


@pytest.mark.parametrize("kind", CASTS)
def test_a_value_is_typed_exactly_or_rejected_with_its_cause(kind):
    assert_typed(CASTS[kind], kind)


@pytest.mark.parametrize(
    ("kind", "options", "cases"),
    [
        ("double", {"decimal_separator": ","}, {"1.234": "1234.0", "1,234": "1.234", "1.5": "!has another"}),
        ("double", {"unit": "$"}, {"$1.5": "1.5", "-$2": "-2.0", "($3)": "-3.0", "4 $": "4.0", "€5": "!is not"}),
        ("bigint", {"null_values": ["N/A", "-1"]}, {" N/A": None, "-1": None, "n/a": "!is not a number"}),
        ("varchar", {"trim": True, "normalize": True}, {" e\u0301\xa0x ": "é x", " ": None}),
        ("varchar", {"normalize": True}, {"a\0e\u0301": "a\0é", "\1\0\2\1\1\2é": "\1\0\2\1\1\2é"}),
        ("date", {"date_format": "DD/MM/YYYY"}, {"03/04/2025": "2025-04-03", "04/13/2025": "!is not a real"}),
        ("date", {"date_format": "month-first"}, {"03.04.2025": "2025-03-04", "2025-01-02": "2025-01-02"}),
        ("date", {"date_format": "%d/%m/%y"}, {"03/04/25": "2025-04-03", "epoch": "!is not", "3/4/2025": "!is not"}),
        ("date", {"date_format": "%Y%d%m"}, {"20250304": "2025-04-03"}),
        ("date", {"date_format": "%d %b %Y"}, {"3 Apr 25": "!is not a date"}),
        ("timestamp", {"date_format": "excel"}, {"45720.5": "2025-03-04 12:00:00", "60": "!is not"}),
        ("timestamptz", {"date_format": "epoch"}, {"1741096800.25": "2025-03-04 14:00:00.25+00", "9" * 13: "!is"}),
        ("timestamptz", {"date_format": "epoch_ms"}, {"1741096800001": "2025-03-04 14:00:00.001+00"}),
        ("timestamptz", {"date_format": "%d/%b/%Y:%H %z"}, {"04/Mar/2025:14 +0200": "2025-03-04 12:00:00+00"}),
        (
            "timestamptz",
            {"time_zone": "Europe/Berlin"},
            {
                "2025-07-01 12:00": "2025-07-01 10:00:00+00",
                "2025-07-01 12:00Z": "2025-07-01 12:00:00+00",
                "2025-03-30 02:30": "!is a time that the clocks skip",
                "2025-10-26 02:30": "!is a time that the clocks show twice",
            },
        ),
    ],
)
def test_column_options_say_how_to_read_a_value(kind, options, cases):
    assert_typed(cases, kind, **options)


@pytest.mark.parametrize(
    ("values", "kind", "delimiter", "wanted"),
    [
        (["1.234", "2.500"], "double", ",", ["1.234", "2.5"]),
        (["1.234", "2,5"], "double", ";", ["1234.0", "2.5"]),
        (["1.234", "0.125"], "double", ";", ["1.234", "0.125"]),
        (["1,234", "2.5"], "double", ",", ["1234.0", "2.5"]),
        (["1,234", "12"], "bigint", ",", ["1234", "12"]),
        (["1 234,5", "7"], "double", ",", ["1234.5", "7.0"]),
        (["03/04/2025", "25/04/2025"], "date", ",", ["2025-04-03", "2025-04-25"]),
        (["03/04/2025", "04/25/2025"], "date", ",", ["2025-03-04", "2025-04-25"]),
        (["03/03/2025"], "date", ",", ["2025-03-03"]),
    ],
)
def test_the_rest_of_a_column_settles_a_doubtful_value(values, kind, delimiter, wanted):
    assert typed(values, kind, delimiter) == wanted


@pytest.mark.parametrize(
    ("values", "kind", "delimiter", "setting"),
    [
        (["1.234", "12"], "decimal(18,3)", ";", "decimal_separator"),
        (["1.000", "12"], "bigint", "\t", "decimal_separator"),
        (["1,234"], "double", ",", "decimal_separator"),
        (["1,000"], "bigint", ",", "decimal_separator"),
        (["1.234", "2,5"], "double", ",", "decimal_separator"),
        (["1.5", "2,5"], "double", ";", "decimal_separator"),
        (["1.234"] * 30 + ["2,5"], "double", ";", "decimal_separator"),
        (["03/04/2025", "2025-04-25", "31/02/2025"], "date", ",", "date_format"),
        (["03/04/2025", "25/04/2025", "04/25/2025"], "date", ",", "date_format"),
        (["03/01/2025"] * 30 + ["25/04/2025"], "date", ",", "date_format"),
        (["25/04/25"], "date", ",", "date_format"),
    ],
)
def test_what_nothing_settles_is_refused_with_the_setting(values, kind, delimiter, setting):
    with pytest.raises(Refusal, match=f'column "v" is ambiguous.*{setting}'):
        typed(values, kind, delimiter)


def test_one_stray_value_is_rejected_and_changes_no_other():
    *numbers, stray = typed(["1.234"] * 30 + ["2,5"], "double")
    assert (set(numbers), stray[0]) == ({"1.234"}, "!")
    *dates, stray = typed(["03/04/2025", "03/14/2025", "03/15/2025", "03/16/2025", "17/03/2025"], "date")
    assert (dates[0], stray[0]) == ("2025-03-04", "!")


def test_other_columns_settle_a_column_that_cannot_settle_itself():
    columns = {"a": "date", "b": "date", "x": "bigint", "y": "double"}
    landed = land("a;b;x;y\n03.04.2025;25.04.2025;1.200;2,5\n", columns)
    assert landed.clean == [("2025-04-03", "2025-04-25", "1200", "2.5")]


def test_a_stray_value_in_another_column_changes_nothing():
    columns, usual, stray = {"x": "double", "y": "bigint"}, "1.234,7\n", '1.234,"2,5"\n'
    assert land("x,y\n" + usual * 30 + stray, columns).rows == [("1.234", "7")] * 30
    # One row in four is no stray: the file may well have decimal commas.
    assert 'column "x" is ambiguous' in refusal("x,y\n" + usual * 3 + stray, columns)


def test_a_dead_letter_tells_all_but_the_value():
    landed = land('id;amount;day;\n1;2;2025-01-01;\n2;secret;;\n3;"x";y;\n', {"amount": "double", "day": "date"})
    assert landed.dead[0] == {
        "id": "7-1",
        "source": "shop.orders",
        "batch_id": "7",
        "file": "orders.csv",
        "line": "3",
        "row_hash": landed.bronze[1]["_row_hash"],
        "reason": "amount is not a number; if it stands for no value, list it in null_values",
        "raw": "2;secret;;",
        "run_id": "run-1",
        "environment": "production",
        "rejected_at": "2026-01-02 03:04:05+00",
    }
    assert (landed.dead[1]["raw"], "day is not a date" in landed.reasons[4]) == ('3;"x";y;', True)


def test_a_row_needs_its_key_and_its_newest_by():
    content = "id,at,x\na,1,\n,1,x\n ,1,x\nb,,x\nc, ,x\n"
    landed = land(content, {"id": "varchar", "at": "bigint"}, mode="merge", key=["id"], newest_by="at")
    assert landed.rows == [("a", "1")]
    assert [reason.partition(",")[0] for reason in landed.reasons.values()] == ["id is empty"] * 2 + ["at is empty"] * 2


def test_a_missing_column_is_refused_unless_it_is_optional():
    content = "id,amuont\n1,2\n"
    assert 'missing the column "amount". Is it "amuont"?' in refusal(content, {"id": "bigint", "amount": "double"})
    assert land(content, {"id": "bigint", "amount": {"type": "double", "optional": True}}).clean == [("1", None)]
    assert land(content, {"amount": {"type": "double", "header": "amuont"}}).clean == [("2.0",)]


def test_two_columns_that_match_are_refused_until_one_is_chosen():
    content = "Net Total,net_total,Net Total %\n1,2,3\n"
    assert "as columns 1 and 2" in refusal(content, {"net_total": "bigint"})
    chosen = {"a": {"type": "bigint", "header": "net_total"}, "b": {"type": "bigint", "position": 1}}
    assert land(content, chosen).clean == [("2", "1")]


def test_columns_may_have_any_name():
    names = ["t0", "v0", "f0", "s0_0", "select", 'a "b"', "line", "c1"]
    content = ",".join(names) + "\n" + ",".join(f" {n}" if n % 2 else str(n) for n in range(8)) + "\nx,,,,,,,\n"
    landed = land(content, dict.fromkeys(names, "integer"))
    assert (landed.rows, list(landed.reasons)) == ([tuple(map(str, range(8)))], [3])


def test_silver_has_canonical_types_then_the_system_columns():
    columns = silver_columns(source_of({"a": "Numeric(9, 2)", "b": "varchar(3)", "c": "smallint", "d": "datetime"}))
    assert [(c.type, c.stored) for c in columns[:4]] == [
        ("DECIMAL(9,2)", None),
        ("VARCHAR", None),
        ("SMALLINT", "INTEGER"),
        ("TIMESTAMP", None),
    ]
    assert [column.name for column in columns[4:]] == ["_batch_id", "_line", "_loaded_at"]


NUMERAL = st.from_regex(r"[-+]?[0-9]{1,20}(\.[0-9]{0,6}0{0,30})?([eE][-+]?[0-9])?", fullmatch=True)


@given(st.lists(NUMERAL, min_size=10, max_size=30), st.sampled_from([(38, 10), (18, 2), (4, 1), (3, 3)]))
@settings(max_examples=25)
def test_a_decimal_is_accepted_exactly_when_it_fits(texts, size):
    digits, scale = size
    for text, got in zip(texts, typed(texts, f"decimal({digits},{scale})"), strict=True):
        scaled = Fraction(Decimal(text)) * 10**scale
        if scaled.denominator == 1 and abs(scaled) < 10**digits:
            assert Decimal(got) == Decimal(text)
        else:
            assert got.startswith("!")


@given(
    st.lists(st.decimals(-(10**12), 10**12, places=2), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "\u202f,", "'."]),
)
@settings(max_examples=20)
def test_every_national_spelling_gives_the_same_number(numbers, marks):
    texts = [f"{number:,}".translate(str.maketrans(",.", marks)) for number in numbers]
    assert list(map(Decimal, typed(texts, "decimal(18,2)", ";"))) == numbers


@given(
    st.lists(st.datetimes(datetime(1000, 1, 1)), min_size=1, max_size=10),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%A, %B %d, %Y"]),
    st.sampled_from([" %H:%M:%S.%f", " %I:%M:%S.%f %p"]),
)
@settings(max_examples=20)
def test_every_spelling_gives_the_same_moment(moments, day, clock):
    moments.append(datetime.combine(date(2025, 1, 31), moments[0].time()))
    texts = [moment.strftime(day + clock) for moment in moments]
    assert list(map(datetime.fromisoformat, typed(texts, "timestamp"))) == moments


NEARLY_PLAIN = {
    "integer": r"-?[0-9]{1,11}",
    "double": r"-?[0-9]{1,17}(\.[0-9]{1,22})?",
    "float": r"-?[0-9]{1,9}",
    "date": r"[0-2][0-9]{3}-[01][0-9]-[0-3][0-9]",
    "timestamptz": r"20[0-9]{2}-0[1-9]-[0-3][0-9][T ][0-2][0-9]:[0-6]0:[0-6]0(\.[0-9]{1,7})?(Z|[-+][01][0-9](:?30)?)",
}


@pytest.mark.parametrize("kind", NEARLY_PLAIN)
@given(data=st.data())
@settings(max_examples=5)
def test_the_plain_and_the_careful_cast_agree(kind, data):
    texts = data.draw(st.lists(st.from_regex(NEARLY_PLAIN[kind], fullmatch=True), min_size=30, max_size=30))
    # Padding sends a value the careful way.
    results = typed(texts + [f" {text}" for text in texts], kind)
    assert results[:30] == results[30:]
