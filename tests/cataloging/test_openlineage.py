import json
import socket
import threading
import uuid
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from catalog.example import NOON, released
from openlineage.client import event_v2
from openlineage.client import facet_v2 as facets
from openlineage.client.serde import Serde

from onetruth.cataloging import openlineage
from onetruth.cataloging.openlineage import Run, complete_event, fail_event, post, start_event

RUN = Run(id=str(uuid.UUID(int=7)), job="store", environment="prod")
KEY = "s3cret-key"

# The client's classes are generated from the specification: they refuse a missing or unknown field.
FACETS = {
    "schema": facets.schema_dataset.SchemaDatasetFacet,
    "columnLineage": facets.column_lineage_dataset.ColumnLineageDatasetFacet,
    "documentation": facets.documentation_dataset.DocumentationDatasetFacet,
    "ownership": facets.ownership_dataset.OwnershipDatasetFacet,
    "errorMessage": facets.error_message_run.ErrorMessageRunFacet,
    "jobType": facets.job_type_job.JobTypeJobFacet,
}


def input_fields(fields):
    lineage = facets.column_lineage_dataset
    return [
        lineage.InputField(
            **field | {"transformations": [lineage.Transformation(**t) for t in field["transformations"]]}
        )
        for field in fields
    ]


def facet(name, body):
    body = dict(body)
    assert body.pop("_schemaURL").partition("#")[2] == FACETS[name]._get_schema().partition("#")[2]
    if name == "schema":
        body["fields"] = [facets.schema_dataset.SchemaDatasetFacetFields(**field) for field in body["fields"]]
    if name == "columnLineage":
        body["dataset"] = input_fields(body["dataset"])
        body["fields"] = {
            column: facets.column_lineage_dataset.Fields(**field | {"inputFields": input_fields(field["inputFields"])})
            for column, field in body["fields"].items()
        }
    return FACETS[name](producer=body.pop("_producer"), **body)


def through_the_client(text):
    def part(kind, body):
        return kind(**body | {"facets": {name: facet(name, found) for name, found in body["facets"].items()}})

    event = json.loads(text)
    schema = event.pop("schemaURL")
    event |= {
        "eventType": event_v2.RunState(event["eventType"]),
        "run": part(event_v2.Run, event["run"]),
        "job": part(event_v2.Job, event["job"]),
        "inputs": [part(event_v2.InputDataset, body) for body in event["inputs"]],
        "outputs": [part(event_v2.OutputDataset, body) for body in event["outputs"]],
    }
    loaded = Serde.to_dict(event_v2.RunEvent(**event))
    assert loaded["schemaURL"] == schema
    return loaded


def test_start_and_fail():
    assert through_the_client(start_event(RUN, NOON))["eventType"] == "START"
    failed = through_the_client(fail_event(RUN, datetime(2026, 1, 1), "blocked"))
    assert (failed["eventType"], failed["run"]["facets"]["errorMessage"]["message"]) == ("FAIL", "blocked")
    assert failed["eventTime"].endswith("+00:00")


def test_complete_has_schemas_and_column_lineage():
    event = through_the_client(complete_event(RUN, NOON, released(), ["gold.revenue"]))
    (read,), (made,) = event["inputs"], event["outputs"]
    assert (read["name"], read["facets"]["schema"]["fields"][0]["name"]) == ("gold.sales", "sale_id")
    lineage = made["facets"]["columnLineage"]
    (euros,) = lineage["fields"]["revenue"]["inputFields"]
    assert (euros["name"], euros["field"], euros["transformations"][0]["subtype"]) == (
        read["name"],
        "euros",
        "AGGREGATION",
    )
    assert [(field["field"], field["transformations"][0]["subtype"]) for field in lineage["dataset"]] == [
        ("region", "GROUP_BY")
    ]


@pytest.mark.parametrize("built", [["gold.sales"], None])
def test_every_input_field_is_of_a_dataset_in_the_event(built):
    event = through_the_client(complete_event(RUN, NOON, released(), built or released().assets))
    fields = [field for made in event["outputs"] for field in made["facets"]["columnLineage"]["fields"].values()]
    read = {found["name"] for field in fields for found in field.get("inputFields", ())}
    assert "silver.stg_sales" in read
    assert read <= {dataset["name"] for dataset in event["inputs"] + event["outputs"]}


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            served.seen.append((self.path, self.headers["Authorization"], body.decode()))
            self.send_response(served.status, KEY)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            """Keeps the test's output clean."""

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.seen, served.status, served.url = [], 201, f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def test_post_sends_the_event_with_its_key(server):
    event = start_event(RUN, NOON)
    assert post(server.url, event, f"{KEY}\n") is None
    assert post(f"{server.url}/own?a=1", event, None) is None
    assert server.seen == [("/api/v1/lineage", f"Bearer {KEY}", event), ("/own?a=1", None, event)]


@pytest.mark.parametrize("status", [307, 401, 500])
def test_a_refusal_is_a_warning_without_the_key(server, status):
    server.status = status
    warning = post(f"{server.url}/?key={KEY}", "{}", KEY)
    assert f"HTTP {status}" in warning and KEY not in warning and len(server.seen) == 1


def test_a_key_that_is_no_header_is_neither_sent_nor_shown(server):
    assert KEY not in post(server.url, "{}", f"{KEY}\nX: 1")
    assert server.seen == []


def test_a_silent_or_closed_endpoint_is_a_warning(monkeypatch):
    monkeypatch.setattr(openlineage, "TIMEOUT_SECONDS", 0.05)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{own.getsockname()[1]}"
        assert "refused" in post(url, "{}", KEY)
        own.listen()
        assert "did not answer" in post(url, "{}", KEY)


@pytest.mark.parametrize("url", ["", "marquez", "file:///events", "http://", "http://127.0.0.1:port"])
def test_a_wrong_address_is_a_warning(url):
    assert "openlineage.url" in post(url, "{}", KEY)
