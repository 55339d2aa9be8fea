import subprocess
import sys

import pytest

from onetruth.config.sources import ColumnType, Source
from onetruth.config.yaml_files import parse_yaml
from onetruth.errors import ConfigError


def load(column="type: bigint", more=""):
    text = f"name: shop.orders\npath: landing/*\ncolumns:\n  - {{name: id, {column}}}\n{more}"
    return parse_yaml(text, "a.yml", Source).value


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("INT", ("integer", None, 0)),
        ("Numeric( 18, 2 )", ("decimal", 18, 2)),
        ("decimal(9)", ("decimal", 9, 0)),
        ("varchar (20)", ("varchar", 20, 0)),
        ("timestamp  with time zone", ("timestamptz", None, 0)),
    ],
)
def test_a_type_is_read_in_its_usual_spellings(text, kind):
    assert ColumnType.parse(text) == kind


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("type: bigitn", 'Did you mean "bigint"?'),
        ("type: decimal", '"decimal(18,2)"'),
        ("type: decimal(18,2)", "needs quotes"),
        ('type: "decimal(39,2)"', "38 at most"),
        ("type: timestamp(3)", 'Did you mean "timestamp"?'),
        ("type: date, date_format: dayfirst", "day-first"),
        ('type: date, date_format: "%d/%m"', "a year and a month"),
        ('type: timestamp, date_format: "%Y-%m-%d %z"', "timestamptz only"),
        ("type: varchar, decimal_separator: '.'", "numbers only"),
        ("type: timestamptz, time_zone: Europe/Berlni", 'Did you mean "Europe/Berlin"?'),
        ("type: date, header: Day, position: 2", "Keep one"),
    ],
)
def test_a_wrong_column_is_named_with_its_line(column, words):
    with pytest.raises(ConfigError) as raised:
        load(column)
    assert str(raised.value).startswith("a.yml:4: ")
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("  - {name: ID, type: date}", 'two columns named "id"'),
        ("  - {name: _line, type: date}", "only system columns"),
        ("read: {encoding: windws-1252}", 'Did you mean "windows-1252"?'),
        ("read: {encoding: base64}", "not an encoding"),
        ("read: {delimiter: ';;'}", "not a delimiter"),
    ],
)
def test_other_mistakes_are_named(more, words):
    with pytest.raises(ConfigError) as raised:
        load(more=more)
    assert words in str(raised.value)


def test_a_tab_can_be_named():
    assert (
        load(more="read: {delimiter: tab}").read.delimiter == load(more=r"read: {delimiter: \t}").read.delimiter == "\t"
    )


def test_the_contract_key_follows_what_changes_the_rows_and_nothing_else():
    merged = "mode: merge\nkey: [id]\n"
    changed = [load(), load("type: integer"), load("type: bigint, unit: kg"), load("type: bigint, null_values: [x]")]
    changed += [load(more=merged), load(more=merged + "newest_by: id")]
    assert len({source.contract_key for source in changed}) == len(changed)
    assert load("type: bigint, description: x", "owner: ops").contract_key == load().contract_key


def test_loading_a_source_imports_no_engine():
    code = "import sys, onetruth.config.sources; print('duckdb' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
