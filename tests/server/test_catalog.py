"""What the Catalog's routes show, of a release and of an attached project."""

import json
import shutil

import pytest
from catalog.example import governance_text, target
from projects import Workshop
from serving import serving, written

from onetruth.errors import UsageError

ACCESS = """
roles: [{name: analyst, read: [gold.revenue]}, {name: nobody}]
users: [{name: ana, roles: [analyst]}, {name: ned, roles: [nobody]}]
"""


def test_it_shows_what_the_user_may_read_and_its_origins_and_no_sql(server):
    listed = {each["name"]: each["readable"] for each in server.api("ana", "catalog").json["assets"]}
    assert [name for name in listed if listed[name]] == ["gold.days", "gold.people", "gold.regions", "gold.sales"]
    assert "silver.stg_orders" in listed and "silver.people_history" not in listed
    assert "gold.people" in [each["name"] for each in server.api("ana", "catalog?words=email").json["assets"]]
    sales = server.api("ana", "catalog/sales").json
    buyer = next(column for column in sales["columns"] if column["name"] == "buyer")
    assert (buyer["mask"], buyer["tags"], sales["children"]) == ("redact", ["pii_direct"], ["gold.regions"])
    assert "sum(" in server.project.trace("regions.revenue").steps[0].calculation.lower()
    for route in ("catalog/regions", "trace/regions.revenue", "lineage", "impact/sales.amount"):
        answer = server.api("eli", route)
        assert answer.status == 200 and b"sum(" not in answer.body.lower()


def test_an_enums_type_gives_no_value_away(server):
    assert "secret" in server.project.describe("gold.days").columns[1].type
    assert [each["type"] for each in server.api("ana", "catalog/days").json["columns"]] == ["DATE", "VARCHAR"]
    _, (described,) = server.mcp("ana", ("describe", {"name": "gold.days"}))
    assert "grade" in described.content[0].text and "secret" not in described.content[0].text


@pytest.mark.parametrize("route", ["catalog/{}", "trace/{}.email", "impact/{}", "lineage?subject={}"])
def test_a_hidden_asset_is_like_an_absent_one(server, route):
    hidden, absent = (server.api("ana", route.format(f"silver.people_histor{end}")) for end in "yz")
    assert (hidden.status, hidden.body.replace(b"history", b"historz")) == (404, absent.body)
    assert server.api("eli", route.format("silver.people_history")).status == 200


def test_trace_and_impact_answer_as_the_commands_do(server):
    steps = server.api("ana", "trace/regions.revenue").json["steps"]
    assert [each["column"] for each in steps] == [each.column for each in server.project.trace("regions.revenue").steps]
    reached = server.api("ana", "impact/silver.stg_orders.amount").json
    assert (reached["columns"], reached["metrics"]) == (["gold.regions.revenue", "gold.sales.amount"], ["revenue"])


@pytest.fixture
def attached(tmp_path):
    project = Workshop(tmp_path / "attached")
    project.write("governance/store.yml", governance_text())
    project.write("governance/access.yml", ACCESS)
    (project.root / "target").mkdir()
    for name in ("manifest.json", "catalog.json"):
        shutil.copy(target() / name, project.root / "target")
    return project


def test_an_attached_project_serves_its_catalog_and_the_metadata_tools(attached):
    assert attached.token_list().tokens == []
    with serving(attached, "--artifacts", "target") as server:
        assert server.send("/api/v1/catalog").status == 401
        listing = server.api("ana", "catalog").json
        readable = [each["name"] for each in listing["assets"] if each["readable"]]
        assert (listing["release"], readable) == (None, ["gold.revenue"])
        assert server.api("ned", "catalog").json["assets"] == []
        assert len(server.api("ana", "trace/revenue.buyers").json["steps"]) > 2
        assert server.api("ana", "metrics").status == 200
        assert "controlling" in server.api("ana", "ask", {"question": "who owns gold.revenue"}).body.decode()
        for route, body in {"sql": {"sql": "select 1"}, "metrics": {"metrics": ["a"]}, "graph": None}.items():
            refused = server.api("ana", route, body)
            assert refused.status == 400 and "attached to a warehouse" in refused.json["error"]

        tools, (described,) = server.mcp("ana", ("describe", {"name": "gold.revenue"}))
        assert {"find", "describe", "trace", "impact"} <= tools and tools.isdisjoint({"query", "model_file"})
        assert described.structured_content["owner"] == "controlling"
        assert server.mcp("ned", ("describe", {"name": "gold.revenue"}))[1][0].is_error

        manifest = json.loads((attached.root / "target/manifest.json").read_text())
        next(each for each in manifest["nodes"].values() if each["name"] == "revenue")["description"] = "Anew."
        with written(attached, "target/manifest.json", "{"):
            assert server.api("ana", "catalog").status == 503
        attached.write("target/manifest.json", manifest)
        assert server.api("ana", "catalog/revenue").json["description"] == "Anew."
        attached.edit("governance/access.yml", "ana, roles: [analyst]", "ana, roles: [nobody]")
        assert server.api("ana", "catalog/revenue").status == 404
        attached.token_revoke(user="ana")
        assert server.api("ana", "catalog").status == 401


def test_the_setting_attaches_too_and_there_is_nothing_to_share(attached):
    with pytest.raises(UsageError, match="Nothing has been published"):
        attached.serve(0)
    attached.write("onetruth.yml", {"artifacts": "target"})
    with serving(attached) as server:
        assert server.api("ana", "catalog/revenue").json["owner"] == "controlling"
    with pytest.raises(UsageError, match="none of its rows to share"):
        attached.share_list()
