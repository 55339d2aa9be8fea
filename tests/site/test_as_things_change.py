"""What a running site shows after the project has changed under it."""

import re
from urllib.parse import urlencode

import pytest
from storefront import Guest, git, words_of


@pytest.fixture(scope="module")
def operator(server):
    return Guest(server)


def test_constants_in_tests_history_and_findings_are_the_operators(server, operator):
    project = server.project
    test = {"accepted_values": {"arguments": {"values": ["EU", "US", "planted"]}, "config": {"enabled": True}}}
    entry = {"name": "places", "description": "Old words.", "columns": [{"name": "region"}]}
    project.model("marts/places", "select 'EU' as region")
    for change in ({}, {"description": "New words.", "columns": [{"name": "region", "data_tests": [test]}]}):
        project.write("models/places.yml", {"models": [entry | change]})
        git(project, "add", "--all")
        git(project, "commit", "--quiet", "--message", "Describe places")
    project.publish()
    history, tests = (f"/assets/gold.places?tab={tab}" for tab in ("history", "tests"))
    assert "planted" in operator.text(history) and "planted" in operator.text(tests)
    said = Guest(server, "edda").text(history)
    assert "Old words. New words." in said and "data_tests: changed" in said and "planted" not in said
    said = Guest(server, "ana").text(tests)
    assert "accepted_values" in said and "planted" not in said

    project.model("marts/broken", "select x from query('select ''planted'' as x')")
    operator.do("/check")
    (project.root / "models/marts/broken.sql").unlink()
    assert "gold.broken is unknown: " in operator.text("/findings?rule=unknown-lineage")
    assert "gold.broken is unknown. " in Guest(server, "edda").text("/findings?rule=unknown-lineage")


def test_a_blocked_run_shows_at_once_and_a_withdrawal_leaves_the_waterfall(server, operator):
    project = server.project
    assert "blocked" not in operator.text("/") and "is not published" not in operator.text("/quality")
    project.write("tests/few_orders.sql", "select 1 from {{ ref('stg_orders') }} where order_id = 77")
    project.deliver("third", [77])
    assert project.run().status == "blocked"
    for path in ("/", "/releases"):
        assert re.search("last run was blocked .* at silver.stg_orders . Readers stay on", operator.text(path))
    assert "blocked" not in Guest(server, "sam").text("/")
    assert "failed in the blocked run few_orders" in operator.text("/quality/checks")
    assert "third.csv has landed" in operator.text("/quality")
    project.withdraw("landing/orders/third.csv")
    assert "third.csv" not in operator.text("/quality")


def test_nobody_overwrites_words_that_they_have_not_seen(server, operator):
    edda, form = Guest(server, "edda"), {"asset": "gold.sales", "old_description": ""}
    assert "Hers. worded by edda" in edda.do("/regenerate", description="Hers.", **form)
    assert "edda has reworded it since" in operator.refused("/reword", description="His.", **form)
    assert "His." in operator.do("/reword", asset="gold.sales", old_description="Hers.", description="His.")


def test_someone_whom_a_proxy_signs_in_is_told_what_their_form_did(server):
    token = server.token("edda")
    page = server.send("/assets/gold.people", token=token).body.decode()
    form = {"csrf": re.search(r'name="csrf" value="(\w+)"', page)[1], "asset": "gold.people", "description": "All."}
    onward = server.send("/reword", urlencode(form), token=token).headers["Location"]
    assert ["Saved." in words_of(server.send(onward, token=token)) for _ in range(2)] == [True, False]
    assert "Sign out" not in page


def test_a_refusal_names_nothing_beyond_an_editors_roles(server):
    role = {"name": "wordsmith", "read": ["silver.calendar"], "duties": ["edit"]}
    server.project.write("governance/more.yml", {"roles": [role], "users": [{"name": "wim", "roles": ["wordsmith"]}]})
    form = {"name": "sold_to", "new": "yes", "from": "order.amont", "to": "buyer.customer_id", "reviewer": "finance"}
    said = Guest(server, "wim").refused("/relate", **form)
    assert 'an asset has no column "amont"' in said and "amount" not in said
    assert "silver.web__orders has no column" in Guest(server, "edda").refused("/relate", **form)
