"""What `--fix` must leave as it is."""

import pytest
from paper import Paper

ORDERS = "{{ source('web', 'orders') }}"
TIER_1 = "assets: [{name: s, tier: 1}]"


def described(paper, types, columns=""):
    paper.write("models/s.yml", f"models:\n  - name: s\n{columns}".encode())
    paper.model("s", f"select {', '.join(types)} from {ORDERS}", types, patch_path="paper://models/s.yml")
    return paper.govern(TIER_1)


def test_only_the_star_of_the_output_is_written_out(tmp_path):
    old = "\n{#\nselect * from old\n#}"
    paper = Paper(tmp_path / "p").model(
        "s", f"select * from {ORDERS}{old}", compiled_code="select * from db.web.orders"
    )
    paper.model("t", f"with a as (\nselect * from (select id, tax from {ORDERS}) x) select * from {ORDERS}")
    assert [fix.subject for fix in paper.check(fix=True).fixes] == ["gold.s"]
    assert (paper.root / "models/s.sql").read_text().endswith(f"tax\nfrom {ORDERS}{old}")


def test_a_star_stays_where_the_table_is_older_than_its_input(tmp_path):
    assert Paper(tmp_path / "p").model("s", f"select * from {ORDERS}", {"id": "BIGINT"}).check(fix=True).fixes == ()


@pytest.mark.parametrize(
    ("adapter", "kind", "written", "is_mended"),
    [
        ("snowflake", "NUMBER", None, False),
        ("sqlserver", "varchar", None, False),
        ("snowflake", "TEXT", None, True),
        ("postgres", "numeric", None, True),
        ("duckdb", "INTEGER", "int", True),
        ("duckdb", "DOUBLE", "decimal(18, 2)", False),
    ],
)
def test_a_contract_neither_rounds_nor_replaces_a_type(tmp_path, adapter, kind, written, is_mended):
    columns = f"    columns:\n      - name: amount\n        data_type: {written}\n" if written else ""
    paper = described(Paper(tmp_path / "p", adapter), {"amount": kind}, columns)
    assert bool(paper.check(rule="tier1-contract", fix=True).fixes) == is_mended
    assert columns in (paper.root / "models/s.yml").read_text()


def test_a_contract_has_the_order_of_the_table_and_each_column_its_comments(tmp_path):
    amount, tax = "      # Gross.\n      - name: amount  # in euros\n", "      - name: tax\n"
    types = {"id": "BIGINT", "amount": "DOUBLE", "tax": "DOUBLE"}
    paper = described(Paper(tmp_path / "p"), types, f"    columns:\n{tax}{amount}")
    paper.check(fix=True)
    text = (paper.root / "models/s.yml").read_text()
    assert text.index("name: id") < text.index(amount) < text.index(tax)
