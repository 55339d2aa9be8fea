import json

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetruth import Refusal, UsageError
from onetruth.engines.duckdb.traversal import Arc, Walk, among
from onetruth.graph.reaching import reachable


def ids(project, *start, **question):
    return sorted(row[0] for row in project.graph(*start, **question).rows)


@pytest.mark.parametrize(
    ("start", "question", "expected"),
    [
        (("company", "Acme Holdings"), {"follow": "subsidiaries"}, "2 4"),
        (("company", "acme holdings"), {"follow": "subsidiaries+"}, "2 3 4"),
        (("company", "holdings"), {"follow": "^subsidiary_of*"}, "1 2 3 4"),
        (("company", "1"), {"follow": "subsidiaries+", "depth": 1}, "2 4"),
        (("company", "1"), {"follow": "subsidiaries*", "depth": 1}, "1 2 4"),
        (("company", "3"), {"follow": "subsidiary_of+"}, "1 2"),
        (("company", "5"), {"follow": "subsidiaries+"}, "5 6"),
        (("company", "7"), {"follow": "subsidiary_of+"}, ""),
        (("company", "O'Brien \\ {{ Sons }}"), {}, "4"),
        (("company", "1"), {"follow": "subsidiaries+", "where": "operates.region=us"}, "3"),
        (("company", "1"), {"follow": "subsidiaries+", "where": "operates.lies_in.label=Norway"}, "2 3"),
        (("company", "1"), {"follow": ["subsidiaries+.operates", "yields"]}, "AU CU"),
        (("company",), {"where": "subsidiaries+.operates.yields.sector=Precious"}, "1 2"),
        (("company",), {"where": "subsidiaries+.operates.yields.sector=Precious", "depth": 1}, "2"),
        (("company",), {"where": "staked"}, "1 5"),
        # Company 3 has a site in the US and a site with copper, but not one with both.
        (("company",), {"where": ["operates.region=US", "operates.yields.code=CU"]}, ""),
        (("site",), {"where": ["name=Amber", "name=Birch"]}, "A B"),
        (("site",), {"where": ["capacity>10.4", "capacity<=20", "name!=x' or '1'='1"]}, "A B"),
        (("site",), {"where": ["opened>=2020-05-06", "label~UN"]}, "D"),
        (("site",), {"where": "wells.depth=99.6"}, ""),
        (("site",), {"limit": 2}, "A B"),
        (("metal", "Copper"), {"follow": "^yields.wells.^covers"}, "P100 P250"),
        (("employee", "Cy Lund"), {"follow": "works_for.subsidiary_of"}, "2"),
        (("employee", "Cy Lund"), {"follow": "mentored_by"}, "bo@example.com"),
        (("person", "Ada"), {"follow": "^mentored_by+"}, "bo@example.com cy@example.com"),
    ],
)
def test_a_question_has_its_answer(mine, start, question, expected):
    assert ids(mine, *start, **question) == expected.split()


@pytest.mark.parametrize(
    ("start", "question", "said"),
    [
        (("compny",), {}, 'Did you mean "company"'),
        (("company", "Acme"), {}, r"could be Acme Deep \(3\), Acme Holdings \(1\), Acme Mining \(2\)"),
        (("company", "Hold"), {}, 'No company is named "Hold"'),
        (("company", " "), {}, "is empty"),
        (("company",), {"follow": "subsidaries"}, 'Did you mean "subsidiaries"'),
        (("company",), {"follow": "operates+"}, "leads from company to site"),
        (("company",), {"follow": "operates..yields"}, "is no path"),
        (("company",), {"where": "=3"}, "A condition is"),
        (("site",), {"where": "regon=EU"}, 'Did you mean "region"'),
        (("site",), {"where": "capacity>lots"}, "is a number"),
        (("site",), {"where": "opened>2020-05-06 10:00"}, "is a date"),
        (("site",), {"depth": 0}, "The depth is 0"),
        ((), {"follow": "operates"}, "Name an entity"),
    ],
)
def test_a_wrong_question_says_what_is_wrong(mine, start, question, said):
    with pytest.raises(UsageError, match=said):
        mine.graph(*start, **question)


def test_a_user_walks_only_their_own_rows_and_gets_the_receipt(mine):
    question = {"follow": "subsidiaries+", "where": "operates.yields.label=Gold"}
    assert ids(mine, "company", "1", **question) == ["3"]
    assert ids(mine, "company", "1", user="ana", **question) == []
    answer = mine.graph("company", "1", follow="subsidiaries+", where="operates", user="ana")
    assert {row[answer.columns.index("rating")] for row in answer.rows} <= {"***", None}
    receipt = answer.receipt
    assert (receipt.user, receipt.row_policies) == ("ana", ["own_region"])
    assert "silver.edge__operates" in receipt.assets
    assert receipt.masked == ["silver.node__company.rating"]
    with pytest.raises(UsageError, match="No site is named"):
        mine.graph("site", "Birch", user="ana")


@pytest.mark.parametrize(
    ("user", "start", "question", "said"),
    [
        ("ana", ("company", "3"), {"follow": "people"}, "from_id is masked"),
        ("ana", ("company",), {"where": "rated.code=A"}, "edge__rated.to_id is masked"),
        ("ana", ("company",), {"where": "rating=A"}, "cannot be compared"),
        ("ana", ("person", "Ada Quill"), {}, "node_id is masked"),
        ("vic", ("company", "1"), {"follow": "operates"}, "that vic may follow"),
        ("vic", ("site",), {}, "that vic may read"),
        ("nobody", ("site",), {}, "No user"),
    ],
)
def test_what_a_user_cannot_see_is_refused_and_never_answered_wrongly(mine, user, start, question, said):
    with pytest.raises(Refusal, match=said):
        mine.graph(*start, user=user, **question)


def test_hashed_ids_can_be_followed(mine):
    people = ids(mine, "company", "3", follow="people", user="jo")
    assert len(people) == 2
    assert not any("@" in each for each in people)
    assert ids(mine, "person", people[0], follow="works_for", user="jo") == ["3"]


def test_the_outline_shows_only_what_is_granted(mine):
    (company,) = mine.graph(user="vic").entities
    assert [step.name for step in company.steps] == ["subsidiary_of", "subsidiaries"]
    employee = next(entity for entity in mine.graph().entities if entity.name == "employee")
    assert "works_for" in [step.name for step in employee.steps]


def test_the_command_gives_json(mine):
    answer = json.loads(mine.call("graph", "company", "Acme Mining", "--follow", "subsidiaries+", "--json").stdout)
    assert (answer["entity"], answer["start"]["id"], answer["rows"][0][:2]) == ("company", "2", ["3", "Acme Deep"])
    assert mine.rows(answer["sql"]) == answer["rows"]
    assert answer["receipt"]["release"] == 1


def test_all_that_hangs_from_a_company_is_reachable(mine):
    def reached(user):
        found = reachable(mine._session(user), "company", "Acme Mining")
        return {f"{node.entity} {node.label}" for node in found.nodes}

    companies = {"company Acme Mining", "company Acme Deep"}
    assert reached("vic") == companies
    seen = {"site Amber", "site Cedar", "well A|1", "well A|2%7Cx", "permit P100", "permit P250"}
    assert reached("ana") == companies | seen
    assert reached(None) >= seen | {"site Birch", "person Cy Lund", "employee Cy Lund"}


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7))), st.none() | st.integers(0, 4))
def test_a_closure_is_what_a_plain_search_finds(edges, most):
    database = duckdb.connect()
    database.execute(
        "create schema s; create table s.e (a int, b int);"
        "create table s.n as select range::int as id, 0 as label from range(8)"
    )
    if edges:
        database.execute(f"insert into s.e values {', '.join(map(str, edges))}")
    expected = {0}
    for _ in range(8 if most is None else most):
        expected |= {b for a, b in edges if a in expected}
    walk = Walk()
    reached = walk.closure(walk.nodes("s.n", "id", ["id = 0"]), [Arc("s.e", "a", "b")], most)
    rows = database.execute(walk.records("s.n", ["id", "label"], [among("id", reached)], None)).fetchall()
    assert [row[0] for row in rows] == sorted(expected)
