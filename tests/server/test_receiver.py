"""Other systems' OpenLineage events join the graph, and change no tag or policy."""

import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as facet
from openlineage.client.transport.http import ApiKeyTokenProvider, HttpConfig, HttpTransport
from serving import written

OWN = "onetruth://shop/prod"


def event(job, inputs=(), outputs=(), ago=0, run=None, **more):
    def datasets(names):
        return [name if isinstance(name, dict) else {"namespace": name[0], "name": name[1]} for name in names]

    return {
        "eventType": "COMPLETE",
        "eventTime": (datetime.now(UTC) - timedelta(hours=ago)).isoformat(),
        "run": {"runId": run or str(uuid.uuid4())},
        "job": {"namespace": "airflow", "name": job},
        "inputs": datasets(inputs),
        "outputs": datasets(outputs),
    } | more


def test_the_official_clients_event_is_stored_and_joins_lineage_and_impact(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    config = HttpConfig(url=server.url, auth=ApiKeyTokenProvider({"apiKey": server.token("eli")}))
    read = facet.Fields(inputFields=[facet.InputField(OWN, "gold.people", "EMAIL")])
    output = OutputDataset("s3://mail", "list", facets={"columnLineage": facet.ColumnLineageDatasetFacet({"to": read})})
    run = str(uuid.uuid4())
    sent = RunEvent(
        eventType=RunState.COMPLETE,
        eventTime=datetime.now(UTC).isoformat(),
        run=Run(run),
        job=Job("airflow", "newsletter"),
        inputs=[InputDataset(OWN, "gold.people")],
        outputs=[output],
    )
    OpenLineageClient(transport=HttpTransport(config)).emit(sent)
    project = server.project
    stored = f"select environment, event->>'$.onetruth.posted_by' from governance.lineage_events where run_id = '{run}'"
    assert project.rows(stored) == [[None, "eli"]]
    column = project.lineage().columns["external.s3_mail__list.to"]
    assert (column.inputs, column.tags) == (("gold.people.email",), ("pii_direct",))
    assert "external.s3_mail__list.to" in project.impact("silver.crm__customers.email").columns
    assert "external.s3_mail__list" not in project.impact("gold.people.born").assets
    assert project.trace("external.s3_mail__list.to") and project.describe("external.s3_mail__list").owner == "eli"
    assert "external.s3_mail__list" in server.api("eli", "catalog/gold.people").json["children"]
    assert server.api("ana", "catalog/gold.people").json["children"] == []


def test_an_event_about_an_own_asset_lifts_nothing(server):
    project = server.project
    before = project.lineage("gold.people").columns
    harmless = {"columnLineage": {"fields": {"email": {"inputFields": []}, "region": {"inputFields": []}}}}
    outputs = [{"namespace": OWN, "name": name, "facets": harmless} for name in ("gold.people", "bronze.web__orders")]
    assert server.api("eli", "lineage", event("copy", [("postgres://crm", "public.orders")], outputs)).status == 201
    assert project.lineage("gold.people").columns == before
    assert project.lineage().assets["bronze.web__orders"].parents == ("external.postgres_crm__public_orders",)
    assert server.sql("ana", "select distinct email, region from gold.people").rows == [["***", "EU"]]


def test_a_runs_events_add_up_and_a_later_run_replaces_them(server):
    def reads():
        return server.project.lineage().exposures["airflow/report"]

    run = str(uuid.uuid4())
    server.api("eli", "lineage", event("report", [(OWN, "gold.sales")], ago=2, run=run, eventType="START"))
    server.api("eli", "lineage", event("report", [(OWN, "gold.regions")], ago=1, run=run))
    assert reads() == ("gold.sales", "gold.regions")
    server.api("eli", "lineage", event("report", [(OWN, "gold.days")]))
    server.api("eli", "lineage", event("report", [(OWN, "gold.people")], ago=5))
    assert reads() == ("gold.days",)


def test_posting_needs_a_grant(server):
    refused = server.api("pat", "lineage", event("unasked", [(OWN, "gold.sales")]))
    assert (refused.status, "airflow/unasked" in server.project.lineage().exposures) == (403, False)


@pytest.mark.parametrize(
    "wrong",
    [
        {"eventTime": "0001-01-01T00:00:00+10:00"},
        {"eventTime": "9999-12-31T23:59:59-10:00"},
        {"eventTime": "2026-01-01T00:00:00"},
        {"job": None},
        {"facet": float("nan")},
        {"facet": "\ud800"},
        {"facet": json.loads("[" * 300 + "]" * 300)},
    ],
)
def test_an_event_that_could_spoil_the_table_is_refused(server, wrong):
    assert server.api("eli", "lineage", event("odd") | wrong).status == 422
    assert server.project.value("select count(event) from governance.lineage_events") > 0


def test_an_event_shows_nobody_more_of_the_project(server):
    read, made = [(OWN, "silver.people_history")], [{"namespace": "s3://x", "name": "loop"}]
    server.api("eli", "lineage", event("out", read, made))
    server.api(
        "eli", "lineage", event("in", [("s3://x", "loop")], [{"namespace": OWN, "name": "bronze.crm__customers"}])
    )
    assert "external.s3_x__loop" in server.api("eli", "lineage").json["assets"]
    curious = {"roles": [{"name": "outer", "read": ["gold.*", "external.*"]}]}
    with written(server.project, "governance/guest.yml", curious | {"users": [{"name": "ova", "roles": ["outer"]}]}):
        seen = server.api("ova", "lineage")
    assert b"bronze.crm__customers" in seen.body and b"people_history" not in seen.body and b"x__loop" not in seen.body
