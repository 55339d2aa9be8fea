"""Questions with no language model."""

import json
from datetime import date

import modelled
import pytest
from scripted_model import calls, says, scripted
from trading import SALES, total

from onetruth import ConfigError, UsageError
from onetruth.ask.wording.periods import period_at
from onetruth.ask.wording.words import keys, words_of

TODAY = date(2025, 3, 5)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("last quarter", "2024-10-01", "2024-12-31"),
        ("last week", "2025-02-24", "2025-03-02"),
        ("over the past three months", "2024-12-01", "2025-02-28"),
        ("Feb 2024", "2024-02-01", "2024-02-29"),
        ("the second half of last year", "2024-07-01", "2024-12-31"),
        ("2024-Q3", "2024-07-01", "2024-09-30"),
        ("QTD", "2025-01-01", "2025-03-05"),
        ("between March 1st, 2024 and 2024-04", "2024-03-01", "2024-04-30"),
        ("from Q2 to Q3 2024", "2024-04-01", "2024-09-30"),
        ("up to the end of March 2024", None, "2024-03-31"),
        ("since the start of last year", "2024-01-01", None),
        ("after 2023", "2024-01-01", None),
        ("before May 2024", None, "2024-04-30"),
    ],
)
def test_periods(text, start, end):
    words = keys(words_of(text))
    period, length = period_at(words, TODAY)
    assert (str(period.start), str(period.end), length) == (str(start), str(end), len(words))


@pytest.mark.parametrize("text", ["March", "30 February 2024", "2024-13", "from November to February 2025", "H3 2024"])
def test_what_is_no_period(text):
    assert period_at(keys(words_of(text)), TODAY) is None


@pytest.mark.parametrize(
    ("question", "keeps"),
    [
        ("What were our takings last year?", lambda sale: sale.day.year == 2024),
        ("revenue for toys in the EU", lambda sale: (sale.line, sale.region) == ("Toys", "EU")),
        ("revenue in IN", lambda sale: sale.buyer == 1),
        ("IN revenue", lambda sale: sale.buyer == 1),
        ("revenue in Norway", lambda sale: sale.buyer == 3),
        ("revenue where region is not US", lambda sale: sale.region != "US"),
        ("revenue for product line Other", lambda sale: sale.line == "Other"),
        ("total revenue without Toys or Tools", lambda sale: sale.line not in ("Toys", "Tools")),
        ("revenue for pack 20", lambda sale: sale.units == 2),
        ("running revenue in June 2024", lambda sale: sale.day < date(2024, 7, 1)),
    ],
)
def test_answers(trade, question, keeps):
    (result,) = trade.ask(question, today=TODAY).results
    assert [row[-1] for row in result.rows] == [total(filter(keeps, SALES))]
    assert trade.rows(result.sql) == result.rows


@pytest.mark.parametrize(
    ("question", "unplaced"),
    [
        ("revenue in the US", "US"),  # a region, and a country
        ("show US deals", "US"),
        ("revenue in the us", "us"),
        ("REVENUE IN 2024", "IN"),
        ("revenue for Other", "Other"),
        ("revenue for 20", "20"),
        ("revenue > 100", ">"),
        ("average revenue", "average"),
        ("how many takings", "how many"),
        ("revenue volume", "volume"),
        ("which regions had lower revenue", "lower"),
        ("total deal size", "total"),
        ("revenue per deal", "per"),
        ("revenue for Toys or in the EU", "EU"),
        ("revenue for Toys and deals for Tools", "deals"),
        ("revenue not in 2024", "not"),
        ("revenue from 2024", "from"),
        ("revenue in January 2024 and Q3 2024", "Q3 2024"),
        ("revenue in December and January 2025", "December"),
        ("which country has the largest deal", "largest"),
        ("countries with the biggest deals", "biggest"),
        ("list deals in 2024", "list"),
        ("running revenue since March 2024", "from 2024-03-01"),
        ("was revenue down by region", "down by"),
        ("monthly revenue, descending", "descending"),
        ("share of deal size by region", "share"),
        ("what share of revenue in the EU came in 2025", "share"),
        ("share of revenue, Toys vs Tools", "share"),
        ("share of EU revenue from Toys", "share"),
        ("share of revenue by country in the EU", "share"),
        ("compare revenue by region 2024 to 2025", "2024 to 2025"),
        ("deals placed", "placed"),  # also a country
        ("compare revenue by region with last year", "with"),
        ("top 2 countries by revenue per region", "top"),
        ("regions with at least 5 deals", "5"),
        ("where do we have deals", "where"),
        ("revenue in May", "May"),
    ],
)
def test_no_part_is_dropped_or_guessed(trade, question, unplaced):
    answer = trade.ask(question, today=TODAY)
    assert (answer.status, answer.results) == ("unanswered", ())
    assert unplaced in [each.text for each in answer.unplaced]


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("break deals down by region", "select region, count(*) from sales group by 1 order by 1"),
        ("rank regions by deal count", "select region, count(*) from sales group by 1 order by 2 desc, 1"),
        (
            "deals by region sorted by deals, lowest first",
            "select region, count(*) from sales group by 1 order by 2, 1",
        ),
        (
            "deal volumes month by month",
            "select date_trunc('month', sold_at)::date, count(*) from sales group by 1 order by 1",
        ),
        ("deals over time", "select date_trunc('month', sold_at)::date, count(*) from sales group by 1 order by 1"),
        ("Toys deals vs Tools deals", "select line, count(*) from sales where line like 'To%' group by 1 order by 1"),
        ("what share of deals came from the EU?", "select avg((region = 'EU')::int) from sales"),
        ("share of deals by region", "select region, count(*), count(*) / 65 from sales group by 1 order by 1"),
        (
            "compare deals in Q1 2025 with Q1 2024",
            "select date_trunc('quarter', sold_at)::date, count(*) from sales where quarter(sold_at) = 1 "
            "group by 1 order by 1",
        ),
        (
            "total deals in May and July 2024",
            "select count(*) from sales where year(sold_at) = 2024 and month(sold_at) in (5, 7)",
        ),
        ("deals for country Placed", "select count(*) from sales where buyer_id = 4"),
    ],
)
def test_other_ways_to_ask(trade, question, sql):
    (result,) = trade.ask(question, today=TODAY).results
    assert [[value or 0 for value in row] for row in result.rows] == trade.rows(sql)


def test_what_is_absent_or_merged_is_said(trade):
    assert "fit the year 2023-01-01" in trade.ask("revenue in 2024 vs 2023").warnings[0]
    assert "only those rows" in trade.ask("share of deals from Toys", "ana").warnings[0]
    assert "may stand for several" in trade.ask("deals by full name", "ana").warnings[0]
    ranked = trade.ask("which full name has the most deals", "ana")
    assert (ranked.status, "is masked" in ranked.text) == ("unanswered", True)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("What metrics are there?", "deal_size"),
        ("what columns does gold.buyers have", "id, full_name, country"),
        ("Is gold.buyers.full_name sensitive?", "is tagged pii_direct"),
        ("what can I split takings by", "buyer__country"),
    ],
)
def test_the_catalog(trade, question, said):
    answer = trade.ask(question)
    assert (answer.grounding, said in answer.text, bool(answer.citations)) == ("catalog", True, True)


def test_it_says_what_is_near(trade):
    near = {each.text: each.near for each in trade.ask("revenue by contry for Ada Quil").unplaced}
    assert near == {"contry": ("country",), "Ada Quil": ("full_name Ada Quill",)}


def test_what_is_hidden_is_neither_found_nor_suggested(trade):
    for question in ("revenue for Ada Quill", "revenue for Ada Quil", "costs"):
        answer = trade.ask(question, "ana")
        assert (answer.status, [near for each in answer.unplaced for near in each.near]) == ("unanswered", [])
    assert "4711" not in trade.ask("How is gold.sales.cost calculated?", "ana").text
    assert "4711" in trade.ask("How is gold.sales.cost calculated?").text
    logged = trade.column("select query from governance.access_log where route = 'ask'")
    assert logged
    assert not any("Quil" in query for query in logged)


def test_a_shared_last_place_is_said(trade):
    assert trade.ask("Which region had the most deals?").warnings == ()
    assert "shared" in trade.ask("top 2 regions by deals").warnings[0]


@pytest.mark.parametrize("question", ["", "???", "x" * 1001])
def test_what_is_no_question(trade, question):
    with pytest.raises(UsageError, match="Ask a question"):
        trade.ask(question)


def test_the_graph(tmp_path):
    project = modelled.unbuilt(tmp_path / "mine")
    tables = ("node__company", "edge__subsidiary_of", "vocabulary__nation")
    open_ones = [{"name": f"silver.{name}", "tier": 2, "certified": True, "owner": "geology"} for name in tables]
    project.write("governance/tiers.yml", {"assets": open_ones})
    project.publish()

    def reached(question):
        (result,) = project.ask(question).results
        return sorted(row[0] for row in result.rows)

    assert reached("What are the subsidiaries of Acme Holdings?") == ["2", "4"]
    assert reached("all subsidiaries of Acme Holdings") == ["2", "3", "4"]
    assert project.ask("a subsidiary of Acme Mining").status == "unanswered"
    assert "Give its ID" in project.ask("subsidiaries of Acme").text
    walk = calls("graph", {"entity": "company", "name": "3", "follow": ["subsidiary_of+"]})
    with scripted(project, calls("graph", {}), walk, says("Two companies.")):
        (walked,) = project.ask("Who is above the third?").results
    assert sorted(row[0] for row in walked.rows) == ["1", "2"]


def test_evaluation_tells_a_wrong_answer_from_none(own_trade):
    right = {"name": "right", "text": "deals by region", "sql": "select region, count(*) from sales group by all"}
    declined = {"name": "declined", "text": "median deal", "sql": "select 1"}
    absent = {"name": "absent", "text": "the weather", "unanswerable": True}
    own_trade.write("governance/ask.yml", {"ask_questions": [right, declined, absent]})
    assert (own_trade.eval_ask().passed, own_trade.eval_ask(minimum=0.5).passed) == (False, True)
    a_cent_off = {"name": "cent", "text": "revenue", "sql": "select sum(amount) + 0.01 from sales"}
    others = [{"name": "who", "text": "who owns gold.sales", "mentions": "crm"}, absent | {"text": "deals"}]
    own_trade.write("governance/ask.yml", {"ask_questions": [right, a_cent_off, *others]})
    done = own_trade.call("eval", "ask", "--minimum", "0", "--json")
    assert done.returncode == 1
    assert [each["verdict"] for each in json.loads(done.stdout)["questions"]] == ["right", "wrong", "wrong", "wrong"]
    own_trade.write("governance/ask.yml", {"ask_questions": [right | {"sql": "select nothing"}]})
    with pytest.raises(ConfigError, match=r"governance/ask\.yml:\d+: the sql of right"):
        own_trade.eval_ask()
