"""What stands in for a value, by tag and by type."""

import duckdb
import pytest
from access.guarded import ADA

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.masks import masked


def applied(value, mask):
    kind = duckdb.sql(f"describe select {value}").fetchall()[0][1]
    shown = masked(Column(name="a b", type=kind), mask, "key")
    return duckdb.sql(f'select cast({shown} as varchar), typeof({shown}) from (select {value} as "a b")').fetchall()[0]


@pytest.mark.parametrize(
    ("value", "mask", "shown", "kind"),
    [
        ("'secret'", "redact", "***", "VARCHAR"),
        ("null::varchar", "redact", "***", "VARCHAR"),
        ("'secret'", "null", None, "VARCHAR"),
        ("1.50", "redact", None, "DECIMAL(3,2)"),
        ("'{}'::json", "redact", None, "JSON"),
        ("'secret'::enum('secret')", "redact", "***", "VARCHAR"),
        ("['secret'::enum('secret')]", "redact", None, "VARCHAR[]"),
        ("'4111111111111234'", "last_four", "***1234", "VARCHAR"),
        ("4111111111111234", "last_four", "***1234", "VARCHAR"),
        ("'12345'", "last_four", "***", "VARCHAR"),
        ("date '1980-05-06'", "last_four", None, "DATE"),
        ("date '1980-05-06'", "year", "1980-01-01", "DATE"),
        ("timestamp '1980-05-06 07:08:09'", "year", "1980-01-01 00:00:00", "TIMESTAMP"),
        ("'1980-05-06'", "year", "***", "VARCHAR"),
        ("[{'on': [date '1980-05-06'], 'n': 1}]", "year", "[{'on': [1980-01-01], 'n': NULL}]", None),
        ("map {'secret': 1}", "hash", None, "MAP(VARCHAR, INTEGER)"),
        ("null::varchar", "hash", None, "VARCHAR"),
    ],
)
def test_a_mask_fits_every_type(value, mask, shown, kind):
    got = applied(value, mask)
    assert got == (shown, kind or got[1])


def test_a_hash_joins_across_types_and_inside_lists():
    (text, _), (number, _), (listed, _) = (applied(value, "hash") for value in ("'7'", "7", "[7]"))
    assert (text, listed) == (number, f"[{number}]") and text != applied("8", "hash")[0]


def test_every_tag_must_be_unmasked(guarded):
    assert guarded.rows(ADA, "ana") == [["***", "***", None, "EU"]]
    assert guarded.rows(ADA, "pat") == [["Ada Quill", "ada@example.com", "1980-01-02", "EU"]]
    guarded.edit("governance/sources.yml", "person.email}", "person.email, sensitivity: [confidential]}")
    assert guarded.rows(ADA, "pat") == [["Ada Quill", "***", "1980-01-02", "EU"]]


def test_chosen_masks_apply_by_tag_attribute_and_role(guarded):
    guarded.write(
        "governance/masks.yml",
        """
        masks:
          - {name: nothing, tag: pii_direct, show: null}
          - {name: joinable, tag: pii_direct, show: hash, attributes: [person.email], roles: [analyst]}
          - {name: years, tag: pii_indirect, show: year}
        """,
    )
    result = guarded.sql(ADA, "ana")
    ((name, email, born, _),) = result.rows
    assert (name, len(email), born) == (None, 64, "1980-01-01")
    assert result.receipt.masks == {"gold.people.born": "year", "gold.people.email": "hash", "gold.people.name": "null"}
    assert guarded.value("select count(*) from sales join people on buyer = email", "ana") == 5
    assert guarded.rows(ADA, "eli") == [[None, None, "1980-01-01", "EU"]]


def test_part_of_a_calculated_value_is_not_shown(guarded):
    guarded.write("governance/masks.yml", "masks: [{name: ends, tag: pii_direct, show: last_four}]")
    assert guarded.rows(ADA, "ana") == [["***uill", "***", None, "EU"]]


def test_two_lakes_hash_differently(guarded, built_shop, tmp_path):
    other = built_shop.copy(tmp_path / "other")
    for lake in (guarded, other):
        lake.write("governance/access.yml", (guarded.root / "governance/access.yml").read_text())
        lake.write("governance/masks.yml", "masks: [{name: joinable, tag: pii_direct, show: hash}]")
    assert guarded.rows(ADA, "ana") == guarded.rows(ADA, "ana") != other.rows(ADA, "ana")
