import json

import duckdb
import pytest
from catalog.example import attached, changed, release, released

from onetruth.catalog.describe import describe
from onetruth.catalog.find import find
from onetruth.catalog.graph import lineage, to_dot, to_mermaid
from onetruth.catalog.impact import impact
from onetruth.catalog.model import FORMAT, Asset, Catalog, CatalogColumn, Edge
from onetruth.catalog.tables import catalog_tables
from onetruth.catalog.trace import trace
from onetruth.errors import UsageError


def diamonds(depth):
    """Both columns of each asset read both of the one before: 2 ** depth paths."""
    assets = {}
    for level in range(depth):
        parents = (f"gold.m{level - 1}",) if level else ()
        edges = [Edge(origin=(parent, name), kind="expression") for parent in parents for name in "ab"]
        columns = [CatalogColumn(name=name, status="derived" if level else "source", edges=edges) for name in "ab"]
        assets[f"gold.m{level}"] = Asset(name=f"gold.m{level}", kind="model", columns=columns, parents=parents)
    return Catalog(format=FORMAT, assets=assets)


def reach(answer):
    return {found.name: found.reach for found in answer.affected}


def test_lineage_as_json():
    answer = lineage(attached(), None).model_dump(mode="json")
    buyer = answer["columns"]["gold.sales.buyer"]
    assert (buyer["status"], buyer["inputs"], buyer["tags"]) == ("derived", ["silver.stg_people.email"], ["pii_direct"])
    assert answer["columns"]["gold.revenue.unit"]["status"] == "constant"
    assert answer["filters"]["gold.revenue"] == ["gold.sales.region"]


def test_lineage_of_a_subject_is_what_leads_to_it_and_from_it():
    assert set(lineage(released(), "people_v1").assets) == {
        "bronze.crm__people",
        "silver.crm__people",
        "silver.stg_people",
        "gold.people_v1",
    }
    columns = lineage(released(), "sales.buyer").columns
    assert {"bronze.crm__people.e_mail", "gold.revenue.buyers"} <= set(columns)
    assert "gold.people_v1.email" not in columns


def test_diagrams_keep_names_out_of_their_syntax():
    name = 'a"]; click\\ <b>\n'
    source = Asset(name="bronze.s", kind="seed", columns=[CatalogColumn(name=name, status="source")])
    total = CatalogColumn(name="t", status="derived", edges=[Edge(origin=("bronze.s", name), kind="aggregate")])
    catalog = Catalog(
        format=FORMAT, assets={"bronze.s": source, "gold.m": Asset(name="gold.m", kind="model", columns=[total])}
    )
    answer = lineage(catalog, "m.t")
    assert to_mermaid(answer).splitlines() == [
        "flowchart LR",
        '  n0["bronze.s.a#34;#93;#59; click#92; #60;b#62; "]',
        '  n1[["gold.m.t"]]',
        '  n0 -->|"aggregate"| n1',
    ]
    assert '  n0 [label="bronze.s.a\\"]; click\\\\ <b> "];' in to_dot(answer).splitlines()


def test_a_diagram_of_assets_ends_in_their_exposures():
    assert '(["board_pack"])' in to_mermaid(lineage(released(), "revenue"))


def test_a_trace_goes_down_to_the_files_column_and_its_batches():
    steps = {step.column: step for step in trace(released(), "revenue.revenue").steps}
    delivered = [(batch.batch, batch.file, batch.header) for batch in steps["bronze.web__sales._payload"].batches]
    assert delivered == [(2, "landing/sales/2.json", "Amount"), (3, "landing/sales/3.json", "Amount")]
    converted = steps["silver.int_converted.euros"]
    assert "*" in converted.calculation
    assert {"silver.stg_sales.currency", "silver.stg_sales.sold_on"} <= {found.column for found in converted.chosen_by}


def test_a_trace_shows_only_the_batches_behind_its_asset():
    catalog = release(changes=changed("gold.revenue", batches=(1, 2), stale=True))
    assert [batch.batch for step in trace(catalog, "revenue.revenue").steps for batch in step.batches] == [2]


def test_a_deep_graph_of_diamonds_has_one_step_per_column():
    catalog = diamonds(1500)
    assert len(json.loads(trace(catalog, "m1499.a").model_dump_json())["steps"]) == 2999
    assert len(impact(catalog, "m0.a").columns) == 2998


def test_impact_follows_values():
    answer = impact(released(), "silver.web__sales.amount")
    assert "gold.revenue.revenue" in answer.columns and "gold.revenue.buyers" not in answer.columns
    assert (answer.metrics, answer.exposures) == (("margin_share", "turnover"), ("board_pack", "margin_alert"))
    assert set(reach(answer).values()) == {"direct"}
    assert {"Bo", "Fran", "controlling"} <= set(answer.owners)


def test_a_join_key_has_indirect_impact_on_everything_after_it():
    answer = impact(released(), "stg_sales.currency")
    assert answer.columns == ()
    assert {"gold.sales", "gold.revenue", "turnover", "board_pack"} <= set(reach(answer))
    assert set(reach(answer).values()) == {"indirect"}


def test_a_dimension_has_indirect_impact_on_a_metric():
    assert reach(impact(released(), "sales.region"))["turnover"] == "indirect"


def test_an_unknown_column_is_impacted_by_any_input():
    answer = impact(released(), "stg_people.born")
    assert {"gold.scores.score", "gold.ranking.score"} <= set(answer.columns)
    assert (answer.metrics, answer.exposures) == ((), ())


def test_impact_of_an_asset_reaches_those_that_read_no_column_of_it():
    assert reach(impact(released(), "revenue")) == {"gold.by_hand": "indirect", "board_pack": "direct"}


@pytest.mark.parametrize("name", ["people", "GOLD.People", "people_v2", " gold.people_v2 "])
def test_names_of_the_latest_version(name):
    assert describe(released(), name).name == "gold.people_v2"
    assert trace(released(), f"{name.strip()}.BORN").column == "gold.people_v2.born"


@pytest.mark.parametrize(
    ("ask", "name", "expected"),
    [
        (describe, "revenu", 'Did you mean "revenue"?'),
        (describe, "silver.revenue", 'Did you mean "gold.revenue"?'),
        (describe, "", "No asset is named"),
        (impact, "gold.revenu.buyers", 'Did you mean "gold.revenue"?'),
        (impact, "revenue.byers", 'Did you mean "buyers"?'),
        (impact, "crm__people.id", "could be bronze.crm__people.id or silver.crm__people.id"),
        (describe, "crm.people", 'Did you mean "silver.crm__people"?'),
        (trace, "revenue", "such as gold.revenue.region"),
        (find, "--", "Give a word"),
    ],
)
def test_a_wrong_name_gets_a_suggestion(ask, name, expected):
    with pytest.raises(UsageError) as raised:
        ask(released(), name)
    assert expected in str(raised.value)


def test_describe():
    sales = describe(released(), "sales")
    assert (sales.children, sales.metrics) == (("gold.revenue",), ("margin", "margin_share", "turnover"))
    assert sales.columns[0].tests == ("not_null", "unique")
    assert sales.last_build.run_id == "run-1"


def test_find_prefers_names_and_needs_every_word():
    assert [hit.name for hit in find(released(), "Revenue", 9).hits] == ["gold.revenue", "gold.revenue.revenue"]
    lives = find(released(), ["person", "LIVES"], 1)
    assert lives.total > 1 and [hit.name for hit in lives.hits] == ["gold.revenue.region"]
    assert find(released(), "gold.sales.buyer", 5).hits[0].name == "gold.sales.buyer"
    assert find(released(), "person zebra", 5).hits == ()


def test_the_tables_load_under_their_types():
    database = duckdb.connect()
    database.execute("create schema governance")
    for table in catalog_tables(released()):
        database.execute(f"create table {table.name} ({', '.join(' '.join(column) for column in table.columns)})")
        database.executemany(f"insert into {table.name} values ({', '.join('?' * len(table.columns))})", table.rows)
    found = database.execute(
        """select a.owner, l.input_column, l.kind, l.run_id, c.tags from governance.lineage as l
        join governance.assets as a on a.name = l.asset
        left join governance.columns as c on c.asset = l.asset and c.name = l.column_name
        where l.asset = 'gold.revenue' and (l.column_name = 'revenue' or not l.direct) order by 2"""
    )
    assert found.fetchall() == [
        ("controlling", "euros", "aggregate", "run-1", ["internal", "licensed"]),
        ("controlling", "region", "group", "run-1", None),
    ]
