"""The proof, the rewrite and the screen at landing must all find the same mentions."""

import bz2
import gzip
import io
import json
import sqlite3
import unicodedata
import zipfile
from contextlib import closing

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing.conditions import Finder, as_compared, compared
from onetruth.engines.duckdb.quoting import literal
from onetruth.ingest.keeping_out.mentions import Mentions, candidates, distinctive, fold, is_word
from onetruth.lake.decoding import Undecodable, texts_in


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with Database(tmp_path_factory.mktemp("scratch")) as database:
        yield database


def verdicts(database, value, text):
    sought = distinctive(value)
    mentions = Mentions([sought], lambda _: "erased")
    finder = Finder(database, mentions.texts, mentions.are_in, mentions.blank)
    word = is_word(sought)
    screened = candidates(text, "@" in sought, word and "@" not in sought, [] if word else [len(sought)])
    assert not mentions.are_in(mentions.redact(text))
    return {mentions.are_in(text), database.value(f"select {finder.in_text(literal(text))}"), sought in screened}


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("p3@x.com", "Write to <P3@X.COM>.", True),
        ("p3@x.com", "p3@x.com's order", True),
        ("p3@x.com", "where email='p3@x.com'", True),
        ("p3@x.com", "https://x.com/leave?who=p3%40x.com&n=1", True),
        ("p3@x.com", r'{"to": "hi\np3\u0040x.com"}', True),
        ("p3@x.com", "exports/p3@x.com.csv", True),
        ("p3@x.com", "xp3@x.com a.p3@x.com a_p3@x.com o'p3@x.com p3@x.com.au p3@x.community", False),
        ("Jürgen Strauß", "JU\u0308RGEN  STRAUSS called", True),
        ("Jürgen Strauß", json.dumps("Jürgen Strauß"), True),
        ("Jürgen Strauß", "Hans-Jürgen Strauß", False),
        ("Οδυσσέας Ιλής", "ΟΔΥΣΣΈΑΣ ΙΛΉΣ", True),
        ("+44 20 7946 0958", "ring +44 20 7946 0958!", True),
        ("CUST-0003", "cust-00031, CUST-0003-B", False),
    ],
)
def test_a_mention_is_a_whole_word_in_any_case(database, value, text, found):
    assert verdicts(database, value, text) == {found}


def test_a_cell_is_compared_to_its_end_though_it_has_a_nul(database):
    assert database.value(f"select {compared('$1')}", ["Zoe\u0308\0B\xa0"]) == "zoë\0b"


@given(
    value=st.sampled_from(["p3@x.com", "İpek Işık", "cust-0003"]),
    around=st.lists(st.text("ap3 .,-'@_\"\\n\n", max_size=3), min_size=2, max_size=2),
    spell=st.sampled_from([str, str.upper, json.dumps]),
)
def test_all_three_agree(database, value, around, spell):
    assert len(verdicts(database, value, spell(value.join(around)))) == 1


def test_sql_passes_over_no_letter_that_folds_to_a_plain_one(database):
    letters = [chr(number) for number in (*range(0xD800), *range(0xE000, 0x20000))]
    folded = ((spelt, fold(spelt)) for letter in letters for spelt in (letter, unicodedata.normalize("NFD", letter)))
    plain = {letter: found for letter, found in folded if found.isascii() and found.isalnum()}
    assert {"Z", "ẞ", "İ", "I\u0307", "\u212a"} <= plain.keys()
    for letter, found in plain.items():
        for spelt in (letter, json.dumps(letter)[1:-1], "".join(f"\\u{ord(part):04X}" for part in letter)):
            assert verdicts(database, f"cust-{found}s-0003", f"for CUST-{spelt}S-0003") == {True}, spelt


def test_each_of_many_texts_is_found(database):
    addresses = [f"{number}.someone@x.com" for number in range(450)]
    mentions = Mentions(addresses, str)
    found = Finder(database, mentions.texts, mentions.are_in, mentions.blank).in_text("range || '.someone@x.com'")
    assert database.value(f"select count(*) from range(500) where {found}") == 450


@pytest.mark.parametrize("value", ["3", "123456789", "Smith", "production", "1953-03-14", "1234567.89", "n/a"])
def test_a_plain_value_is_not_sought_in_text(value):
    assert distinctive(value) is None


def test_cells_compare_without_case_padding_or_leading_zeros(database):
    assert as_compared(database, "\xa0STRAUSS\t", False) == as_compared(database, "Strauß", False)
    assert [as_compared(database, text, True) for text in ("003", "+3.0", "30", "0", "3.5")] == [
        "3",
        "3",
        "30",
        "0",
        "3.5",
    ]
    assert as_compared(database, "003", False) == "003"


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", text)
    return content.getvalue()


def parquet(cells, **metadata):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"a": cells}, metadata=metadata), content, compression="zstd")
    return content.getvalue()


NAME = "Zoë Иванова"
FILES = {
    "utf-16 with no mark": f"id,name\n1,{NAME}\n".encode("utf-16-be"),
    "utf-32": f"id,name\n1,{NAME}\n".encode("utf-32"),
    "a declared code page": f"1,{NAME}\n".encode("gb18030"),
    "packed twice": gzip.compress(bz2.compress(NAME.encode())),
    "a cell in two fonts": zipped("<sst><si><t>a</t></si><si><r><t>Zo&#235; </t></r><r><t>Иванова</t></r></si></sst>"),
    "nested parquet": parquet([{"names": ["a", NAME, "я"]}, None]),
    "a parquet footer": parquet([1], note=NAME),
}


def holds(file):
    return any(map(Mentions([distinctive(NAME)], str).are_in, texts_in(file, file.parent, ["gb18030"])))


@pytest.mark.parametrize("kind", FILES)
def test_files_are_decoded_by_what_they_hold(tmp_path, kind):
    (tmp_path / "file").write_bytes(FILES[kind])
    assert holds(tmp_path / "file")


def test_a_deleted_row_is_found_in_sqlite_until_it_is_vacuumed(tmp_path):
    with closing(sqlite3.connect(tmp_path / "file", isolation_level=None)) as connection:
        connection.executescript("pragma secure_delete = off; create table t (body); insert into t values ('kept')")
        connection.execute("insert into t values (?)", [f'{{"name": "{NAME}"}}'])
        connection.execute("delete from t where body <> 'kept'")
        assert holds(tmp_path / "file")
        connection.execute("vacuum")
    assert not holds(tmp_path / "file")


@pytest.mark.parametrize(
    "content", [gzip.compress(b"a" * 999)[:-9], parquet([1])[:-9], bytes(range(256)), b"PK\x03\x04"]
)
def test_a_damaged_or_binary_file_is_not_taken_for_clean(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(Undecodable):
        holds(tmp_path / "file")
