import io

import pytest
from catalog.example import release, released
from rich.cells import cell_len
from rich.console import Console

from onetruth.catalog.describe import describe
from onetruth.catalog.find import find
from onetruth.catalog.graph import lineage
from onetruth.catalog.graph_values import Input
from onetruth.catalog.impact import Affected, impact
from onetruth.catalog.trace import Chooser, Step, Trace, trace
from onetruth.cli.catalog_text import describe_text, find_text, impact_text, lineage_text, trace_text


def shown(renderable):
    console = Console(file=io.StringIO(), width=80, color_system=None)
    console.print(renderable, crop=False)
    text = console.file.getvalue()
    assert max(map(cell_len, text.splitlines())) <= 80
    return text


@pytest.mark.parametrize(
    ("render", "ask", "subject", "expected"),
    [
        (trace_text, trace, "revenue.revenue", ["└─ silver.stg_sales.amount", 'batch 3: "Amount" in landing/sales/3']),
        (trace_text, trace, "ranking.score", ["unknown: it is a Python model", "any column of silver.stg_people"]),
        (impact_text, impact, "stg_people.person_id", ["Direct", "Indirect", "models/marts/sales.sql", "owner: Fran"]),
        (impact_text, impact, "days", ["Nothing reads gold.days."]),
        (lineage_text, lineage, None, ["gold.scores  2 unknown", "board_pack  exposure"]),
        (lineage_text, lineage, "revenue", ["unit  constant", "rows chosen by gold.sales.region"]),
        (lineage_text, lineage, "sales.buyer", ["buyer  ← silver.stg_people.email  #pii_direct"]),
        (describe_text, describe, "revenue", ["tier 1  certified", "not pii_direct, says sales-ops: A count."]),
        (find_text, find, "region", ["Where a person lives."]),
        (find_text, find, "zebra", ['Nothing matches "zebra"']),
    ],
)
def test_each_answer_fits_a_terminal(render, ask, subject, expected):
    text = shown(render(ask(released(), subject)))
    assert [part for part in expected if part not in text] == []


def test_a_step_names_each_asset_that_chose_its_value_once():
    choosers = [Chooser(column=f"gold.rates.{name}", roles=["join"]) for name in ("currency", "day")]
    step = Step(column="gold.sales.euros", status="constant", chosen_by=choosers)
    assert "joined on gold.rates (currency, day)" in shown(trace_text(Trace(column=step.column, steps=[step])))


def test_a_wide_indirect_impact_keeps_what_matters_most():
    labels = {"reach": "indirect", "owner": None, "file": None}
    affected = [Affected(name=f"gold.m{n}", kind="asset", tier=1 if n == 99 else 3, **labels) for n in range(100)]
    affected.append(Affected(name="board_pack", kind="exposure", **labels))
    answer = impact(released(), "stg_people.person_id").model_copy(update={"affected": affected})
    text = shown(impact_text(answer))
    assert "gold.m99  tier 1" in text and "board_pack" in text and "and 80 more assets" in text


def test_what_a_user_wrote_stays_text():
    catalog = release(r'assets: [{name: days, owner: "[/x] :smile:", description: "[bold]day\e[2J\u202e"}]')
    for renderable in (describe_text(describe(catalog, "days")), find_text(find(catalog, "days"))):
        text = shown(renderable)
        assert "[/x] :smile:" in text and "[bold]day" in text
        assert "\x1b" not in text and "\u202e" not in text


def test_a_deep_tree_keeps_its_names_whole_and_draws_each_step_once():
    def step(level):
        names = [f"gold.model_{level + 1}.amount", "gold.model_200.amount"] if level < 199 else []
        inputs = [Input(column=name, kind="expression", function=None, declared=False) for name in names]
        return Step(column=f"gold.model_{level}.amount", status="derived", inputs=inputs, calculation="a + b")

    text = shown(trace_text(Trace(column="gold.model_0.amount", steps=[step(level) for level in range(201)])))
    assert "gold.model_199.amount" in text
    assert (text.count("= a + b"), text.count("see above")) == (201, 198)
