"""One module, so that its tests share one built example also when modules run in parallel."""

import json
import re
import shlex
import shutil
from datetime import date
from decimal import Decimal

from demo.running import answer, net_sales, onetruth, run
from projects import Workshop
from warehouses.snowflake_model import SemanticView, Snowflake

import onetruth as api
from onetruth.demo.template import seed_rows
from onetruth.demo.tour import QUERY, SUGGESTIONS
from onetruth.demo.world.invention import invent_world
from onetruth.demo.world.orders import YEAR


def test_it_publishes_and_prints_the_answer_with_its_receipt(first_demo):
    _, printed = first_demo
    assert "Published release 1" in printed
    for region, orders, dollars in answer(net_sales()):
        assert re.search(rf"^{region} +{orders} +{dollars}$", printed, re.MULTILINE)
    assert re.search(r"Receipt: release 1 .*\n +read +gold.net_sales", printed)


def test_every_order_has_the_dollars_that_python_computes(example):
    project, expected = api.open(example), sorted(net_sales())
    for query in ("select region, net_sales_usd from gold.net_sales", "select region, amount from gold.net_sales_v1"):
        assert sorted((region, Decimal(dollars)) for region, dollars in project.sql(query).rows) == expected


def test_each_suggested_command_works_as_printed(first_demo):
    place, printed = first_demo
    suggested, _, site = printed.partition("Try next:\n")[2].partition("To open the catalog site")
    assert site.endswith(" -C onetruth-demo serve\n")
    lines = suggested.splitlines()
    commands = [words for line in lines if (words := shlex.split(line, comments=True))]
    assert len(commands) == len(SUGGESTIONS)
    for command in commands:
        assert run(*command, cwd=place).stdout.strip()


def test_json_holds_the_run_and_the_answer(example):
    result = json.loads(onetruth("-C", example.parent, "demo", "--json").stdout)
    assert (result["status"], result["release"], result["folder"]) == ("unchanged", 1, str(example))
    assert (result["query"], result["columns"]) == (QUERY, ["region", "orders", "net_sales_usd"])
    assert result["rows"] == answer(net_sales())
    sources = {batch["source"] for batch in result["receipt"]["batches"]}
    assert sources == {"erp_us.orders", "erp_eu.orders", "distributor.sales", "treasury.rates", "billing.accounts"}


def test_only_the_spoilt_rows_are_dead_letters(example):
    counts = api.open(example).sql("select source, count(*) from governance.dead_letters group by all order by all")
    assert counts.rows == [["crm.contacts", 1], ["distributor.sales", 3]]


def test_every_person_arrives_with_their_newest_job(example):
    jobs = dict(api.open(example).sql("select email, job_title from gold.contacts").rows)
    assert jobs.keys() == {person.email for person in invent_world().people}
    assert "Head of Strategy" in jobs.values()


def test_three_spellings_become_one_company(example):
    company = invent_world().companies[0]
    names = " union ".join(
        f"select name from silver.{table} where registration = '{company.registration}'"
        for table in ("crm__companies", "billing__accounts", "filings__companies")
    )
    project = api.open(example)
    assert len(project.sql(names).rows) == 3
    golden = project.sql("select name, record_count from silver.master__company").rows
    assert sorted(golden) == sorted([each.legal_name, 3] for each in invent_world().companies)


def test_the_graph_finds_the_subsidiaries_that_operate_in_a_region(example):
    def group(company):
        return group(company.parent) if company.parent else company

    world, project = invent_world(), api.open(example)
    in_emea = {row["country"] for row in seed_rows("countries") if row["region"] == "EMEA"}
    for top in (company for company in world.companies if not company.parent):
        sites = (site for site in world.sites if group(site.operator) == top and site.country in in_emea)
        found = project.graph(
            "company", top.legal_name, follow="subsidiaries+", where="operates.located_in.region=EMEA", user="ana"
        )
        assert {row[1] for row in found.rows} == {site.operator.legal_name for site in sites}


def test_lineage_is_whole_and_carries_the_tags_to_gold(example):
    columns = api.open(example).lineage().columns
    assert [name for name, column in columns.items() if column.status == "unknown"] == []
    assert "pii_direct" in columns["gold.contacts.full_name"].tags
    assert "pii_indirect" in columns["silver.contact_history.birth_date"].tags
    assert "confidential" in columns["gold.customers.credit_limit_usd"].tags
    assert "licensed" in columns["gold.production_assets.annual_capacity"].tags


def test_ask_answers_the_reference_questions(example):
    found = api.open(example).eval_ask(model=False)
    assert len(found.questions) >= 46
    assert (found.wrong, found.share >= 0.9) == (0, True), [each for each in found.questions if each.verdict != "right"]


def test_a_subscriber_and_an_analyst_get_different_hits(example):
    project = api.open(example)
    ravi, ana = (project.search("How much will copper supply grow?", user, 50).hits for user in ("ravi", "ana"))
    assert ravi[0].document == "reports/subscribers/copper-outlook.md"
    assert "reports/open/copper-primer.md" in [hit.document for hit in ana]
    assert not any("subscribers" in hit.document for hit in ana)
    assert all("produce ***" in hit.text for hit in ana if hit.asset == "gold.production_assets")
    own, theirs = (project.search("What does Brannoch Resources produce?", user, 3) for user in (None, "ana"))
    assert "Brannoch Refining" in own.related
    assert any(hit.golden_ids for hit in own.hits)
    assert not any(hit.golden_ids for hit in theirs.hits)
    assert project.eval_search(rerank=False).of("hybrid").answered == 1


def test_a_later_delivery_is_added_and_a_bad_one_blocks(own_example):
    def deliver(name):
        shutil.copy(own_example / "later" / name, own_example / "landing/erp_us")

    def with_january(order):
        american = order.customer.country.code in ("US", "CA")
        return order.day.year == YEAR or (american and order.day < date(YEAR + 1, 2, 1))

    deliver("orders_2026-01.csv")
    grown = api.open(own_example).demo()
    assert (grown.status, grown.release, grown.written) == ("published", 2, False)
    assert grown.rows == answer(net_sales(with_january))

    deliver("orders_2026-02.csv")
    blocked = json.loads(onetruth("demo", own_example, "--json", code=1).stdout)
    assert (blocked["status"], blocked["release"], blocked["rows"]) == ("blocked", 2, [])
    assert "orders_name_a_known_product" in blocked["error"]

    onetruth("withdraw", "landing/erp_us/orders_2026-02.csv", cwd=own_example)
    assert api.open(own_example).demo().rows == grown.rows


def test_snowflakes_semantic_views_answer_as_onetruth_does(example, tmp_path):
    project = Workshop(example)
    project.export_snowflake(tmp_path, database="dw")
    ontology, metrics = (SemanticView(tmp_path / "6_semantic_views.sql", name) for name in ("ONTOLOGY", "METRICS"))
    tables = {name: name.split('"')[-2].lower() for view in (ontology, metrics) for name in view.tables.values()}
    model = Snowflake(project, tmp_path, tables, "key")

    def rows(query):
        return sorted(tuple(map(str, row)) for row in model.db.execute(query).fetchall())

    def own(answer):
        return sorted(tuple(map(str, row)) for row in answer)

    names = ["net_sales", "orders", "average_order_value"]
    query = metrics.query("SALES", metrics.relationships, ["CUSTOMERS.COUNTRY"], map(str.upper, names))
    assert rows(query) == own(project.metric(names, by="customer__country").rows)
    for name, target in (
        ("OPERATED_BY", "COMPANY.NAME"),
        ("LOCATED_IN", "COUNTRY.LABEL"),
        ("PRODUCES", "COMMODITY.LABEL"),
    ):
        query = ontology.query("PRODUCTION_ASSET", [f"{name}__FROM", name], ["PRODUCTION_ASSET.NODE_ID", target])
        assert rows(query) == own(project.rows(f"select site_id, {name}__label from production_asset__{name}"))
    joins, ends = ["SUBSIDIARY_OF__FROM", "SUBSIDIARY_OF"], ["COMPANY.NODE_ID", "SUBSIDIARY_OF__COMPANY.NODE_ID"]
    assert rows(ontology.query("SUBSIDIARY_OF__PAIRS", joins, ends)) == own(project.rows("from edge__subsidiary_of"))
    assert "ONETRUTH_ANALYST" in (tmp_path / "7_grants.sql").read_text().partition("SEMANTIC VIEW")[2].partition(";")[0]
