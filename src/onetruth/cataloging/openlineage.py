"""A run's OpenLineage events, as JSON text, and their delivery.

They are put together here because the official client is slow to import, and every run would pay for it.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from onetruth.catalog.model import Asset, Catalog, CatalogColumn, ColumnId, Edge

PRODUCER = "urn:onetruth"
TIMEOUT_SECONDS = 3.0

_SPEC = "https://openlineage.io/spec"
_FACET_VERSIONS = {
    "ColumnLineageDatasetFacet": "1-2-0",
    "DocumentationDatasetFacet": "1-1-0",
    "ErrorMessageRunFacet": "1-0-1",
    "JobTypeJobFacet": "2-0-4",
    "OwnershipDatasetFacet": "1-0-1",
    "SchemaDatasetFacet": "1-2-0",
}
_DIRECT = {"copy": "IDENTITY", "expression": "TRANSFORMATION", "window": "TRANSFORMATION", "aggregate": "AGGREGATION"}
_INDIRECT = {"join": "JOIN", "filter": "FILTER", "group": "GROUP_BY", "order": "SORT"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Run:
    id: str
    """A UUID."""
    job: str
    environment: str

    @property
    def namespace(self) -> str:
        return f"onetruth://{self.job}/{self.environment}"


def start_event(run: Run, at: datetime) -> str:
    return _event("START", run, at)


def complete_event(run: Run, at: datetime, catalog: Catalog | None = None, built: Iterable[str] = ()) -> str:
    """`built` names the assets that the run made. A run that changed nothing has none."""
    assets = catalog.assets if catalog else {}
    outputs = {name: assets[name] for name in built if name in assets}
    # Edges lead through ephemeral models, so the event must say where theirs lead.
    waiting = list(outputs.values())
    while waiting:
        for parent in filter(None, map(assets.get, waiting.pop().parents)):
            if parent.materialized == "ephemeral" and parent.name not in outputs:
                outputs[parent.name] = parent
                waiting.append(parent)
    read = {parent for asset in outputs.values() for parent in asset.parents if parent in assets} - set(outputs)
    return _event(
        "COMPLETE",
        run,
        at,
        inputs=[_dataset(run, assets[name]) for name in sorted(read)],
        outputs=[
            _dataset(run, asset, columnLineage=_column_lineage(run, asset)) for _, asset in sorted(outputs.items())
        ],
    )


def fail_event(run: Run, at: datetime, message: str) -> str:
    """`message` leaves the project, so it should hold no value from the data."""
    error = _facet("ErrorMessageRunFacet", message=message, programmingLanguage="python")
    return _event("FAIL", run, at, facets={"errorMessage": error})


def _event(
    kind: str,
    run: Run,
    at: datetime,
    inputs: Iterable[Json] = (),
    outputs: Iterable[Json] = (),
    facets: Json | None = None,
) -> str:
    job_type = _facet("JobTypeJobFacet", processingType="BATCH", integration="ONETRUTH", jobType="JOB")
    event = {
        "eventType": kind,
        "eventTime": at.astimezone(UTC).isoformat(),
        "producer": PRODUCER,
        "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": run.id, "facets": facets or {}},
        "job": {"namespace": run.namespace, "name": run.job, "facets": {"jobType": job_type}},
        "inputs": list(inputs),
        "outputs": list(outputs),
    }
    return json.dumps(event, separators=(",", ":"))


def _facet(name: str, /, **fields: object) -> Json:
    schema = f"{_SPEC}/facets/{_FACET_VERSIONS[name]}/{name}.json#/$defs/{name}"
    return {"_producer": PRODUCER, "_schemaURL": schema, **fields}


def _dataset(run: Run, asset: Asset, **facets: Json) -> Json:
    fields = [_given(name=c.name, type=c.type, description=c.description) for c in asset.columns]
    facets["schema"] = _facet("SchemaDatasetFacet", fields=fields)
    if asset.description:
        facets["documentation"] = _facet("DocumentationDatasetFacet", description=asset.description)
    if asset.owner:
        facets["ownership"] = _facet("OwnershipDatasetFacet", owners=[{"name": asset.owner}])
    return {"namespace": run.namespace, "name": asset.name, "facets": facets}


def _column_lineage(run: Run, asset: Asset) -> Json:
    def input_field(origin: ColumnId, transformation: Json) -> Json:
        return {"namespace": run.namespace, "name": origin[0], "field": origin[1], "transformations": [transformation]}

    def direct(edge: Edge) -> Json:
        return input_field(edge.origin, _given(type="DIRECT", subtype=_DIRECT[edge.kind], description=edge.function))

    def field(column: CatalogColumn) -> Json:
        doubt = "unknown: it may read more than these" if column.status == "unknown" else None
        inputs = [direct(edge) for edge in column.edges if edge.origin[0] != asset.name]
        return _given(inputFields=inputs, transformationDescription=doubt)

    return _facet(
        "ColumnLineageDatasetFacet",
        fields={column.name: field(column) for column in asset.columns if column.edges or column.status == "unknown"},
        dataset=[
            input_field(origin, {"type": "INDIRECT", "subtype": _INDIRECT[role]}) for origin, role in asset.filters
        ],
    )


def _given(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def post(url: str, event: str, api_key: str | None) -> str | None:
    """Sends an event, and returns a warning if that fails: an endpoint that is down must not fail a run."""
    import http.client  # with ssl, too slow to load in runs that post nothing

    failed = "The OpenLineage event was not sent"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        return f"{failed}: openlineage.url is not an http:// or https:// address."
    headers = {"Content-Type": "application/json"}
    if key := (api_key or "").strip():
        if not (key.isascii() and key.isprintable()):
            return f"{failed}: the API key holds a character that a header cannot."
        headers["Authorization"] = f"Bearer {key}"
    path = (parts.path if parts.path.strip("/") else "/api/v1/lineage") + (f"?{parts.query}" if parts.query else "")
    # http.client follows no redirect, so the key goes to this host alone.
    connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(connect(host, port, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request("POST", path, event.encode(), headers)
            status = connection.getresponse().status
    except TimeoutError:
        return f"{failed}: {host} did not answer within {TIMEOUT_SECONDS:g} seconds."
    except (OSError, ValueError, http.client.HTTPException) as error:
        # The text of other errors can repeat what was sent or received.
        return f"{failed} to {host}: {getattr(error, 'strerror', None) or type(error).__name__}."
    return None if 200 <= status < 300 else f"{failed}: {host} answered with HTTP {status}."
